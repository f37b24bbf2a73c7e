# frozen_string_literal: true

module Skerry
  # Reads the arguments of the methods that resample.
  module Resampling
    module_function

    # The axes for the method +name+, of which its other arguments ask for +count+ unless it is nil.
    def axes(name, array, given, count)
      axes = Filtering.filter_axes(name, array, given, count)
      return axes if count.nil? || axes.size == count

      raise ArgumentError, "#{name} needs #{count} axes here, not axes: #{given.inspect}"
    end

    # What the extension takes.
    def rules(axes, type:, interpolation: :cubic, boundary: :fill, fill: 0)
      raise TypeError, "type: #{type.inspect} is not an array class" unless
        type.is_a?(Class) && type < NArray

      [axes, interpolation, boundary, fill, type]
    end

    def scaled(array, scale, axes)
      Filtering.per_axis("scale", scale, axes).zip(axes).map do |given, axis|
        factor = Filtering.real("scale", given)
        raise ArgumentError, "scale must be finite and above 0, not #{given}" unless
          factor.positive? && factor.finite?

        extent = array.shape[axis]
        [(extent * factor).round(half: :even), extent.clamp(0, 1)].max
      end
    end

    # The square matrix and the offsets in any form that SciPy takes, for +count+ axes.
    def affine(matrix, offset, count)
      return [matrix.diag, offset || 0] if matrix.shape == [count]
      return [matrix, offset || 0] if matrix.shape == [count, count]

      check_homogeneous(matrix, count)
      raise ArgumentError, "the matrix's last column is the offset, so offset: can't be" if offset

      [matrix[0...count, 0...count], matrix[0...count, count]]
    end

    def check_homogeneous(matrix, count)
      unless [[count, count + 1], [count + 1, count + 1]].include?(matrix.shape)
        raise NArray::ShapeError, "a matrix of shape #{matrix.shape} can't warp #{count} axes"
      end

      last = matrix.to_a[count]
      return if last.nil? || last == [*[0] * count, 1]

      raise ArgumentError, "an affine matrix's last row is zeros and a one, not #{last}"
    end

    # A square matrix with more rows than the array has axes is a homogeneous one.
    def axes_of_matrix(array, matrix)
      rows = matrix.shape.fetch(0, 1)
      matrix.shape == [array.ndim + 1] * 2 ? rows - 1 : rows
    end

    def offsets(offset, axes)
      offset = offset.to_a if offset.is_a?(NArray)
      Filtering.per_axis("offset", offset, axes).map { Filtering.real("an offset", _1) }
    end
  end
  private_constant :Resampling

  # Reading an image between its elements, as docs/resampling.md describes. Each method also takes
  # +interpolation:+, +boundary:+, +fill:+ and +type:+.
  class NArray
    # To the given extents, or by +scale+.
    def resize(*extents, scale: nil, axes: nil, antialias: true, **options)
      extents = extents.flatten
      raise ArgumentError, "resize takes either extents or scale:" if extents.empty? == scale.nil?

      axes = Resampling.axes(:resize, self, axes, Filtering.count(scale || extents))
      extents = Resampling.scaled(self, scale, axes) if scale
      Native.resize(self, Filtering.sizes("an extent", extents, axes, 0), antialias,
                    Resampling.rules(axes, type: self.class, boundary: :symmetric, **options))
    end

    def rotate(degrees, axes: nil, reshape: true, **options)
      axes = Resampling.axes(:rotate, self, axes, 2)
      Native.rotate(self, Filtering.real("an angle", degrees), reshape,
                    Resampling.rules(axes, type: self.class, **options))
    end

    def affine_transform(matrix, offset: nil, extents: nil, axes: nil, **options)
      matrix = DFloat.cast(matrix)
      count = Resampling.axes_of_matrix(self, matrix) unless axes
      axes = Resampling.axes(:affine_transform, self, axes, count)
      matrix, offset = Resampling.affine(matrix, offset, axes.size)
      extents = Filtering.sizes("an extent", extents || shape.values_at(*axes), axes, 0)
      Native.affine_transform(self, matrix.to_a.flatten, Resampling.offsets(offset, axes), extents,
                              Resampling.rules(axes, type: self.class, **options))
    end

    def map_coordinates(coordinates, axes: nil, **options)
      coordinates = NArray.cast(coordinates)
      unless coordinates.shape.first&.between?(1, ndim)
        raise ShapeError, "coordinates need a row for each axis to sample of shape #{shape}, " \
                          "but have shape #{coordinates.shape}"
      end

      axes = Resampling.axes(:map_coordinates, self, axes, coordinates.shape.first)
      Native.map_coordinates(self, coordinates, Resampling.rules(axes, type: self.class, **options))
    end
  end
end
