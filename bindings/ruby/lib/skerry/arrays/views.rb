# frozen_string_literal: true

module Skerry
  # Views, which share their elements with the array, and +reshape+, which copies them.
  class NArray
    alias length size
    alias total size
    alias rank ndim

    def empty? = size.zero?

    # As +[]+, but an Integer keeps its axis.
    def slice(*indices) = self[*indices.map { |index| index.is_a?(Integer) ? index..index : index }]

    # Fewer axes than the array has are reordered among themselves.
    def transpose(*axes)
      return Native.transpose(self, nil) if axes.empty?

      order = axes.map { |axis| Axes.one(self, axis) }
      raise ArgumentError, "axes #{axes} name one axis twice" if order.uniq.size < order.size

      moved = order.dup
      Native.transpose(self, Array.new(ndim) { |axis| order.include?(axis) ? moved.shift : axis })
    end

    def swapaxes(first, second)
      transpose(*[first, second].map { |axis| Axes.one(self, axis) }.uniq.sort.reverse)
    end

    def reverse(*axes, axis: nil)
      axes = Axes.several(self, axes, axis)
      self[*Array.new(ndim) { |index| axes.nil? || axes.include?(index) ? :reverse : true }, false]
    end

    def expand_dims(axis) = self[*[true] * Axes.one(self, axis, ndim + 1), :new, false]

    def diagonal(offset = 0, axes = nil)
      offset, axes = axes, offset if offset.is_a?(Array)
      offset ||= 0
      first, second = diagonal_axes(axes || [-2, -1])
      check_offset(offset, shape[first], shape[second])
      Native.diagonal(self, first, second, offset)
    end

    # As in Numo, an array without axes stays so.
    def flatten = ndim.zero? ? view : in_a_row

    def broadcast_to(*shape) = Native.broadcast(self, shape.flatten)

    # Runs of +length+ elements that start +step+ apart. The axis then counts them, and a new last
    # axis runs along each. They are read-only if they overlap.
    def windows(length, step: 1, axis: -1)
      raise TypeError, "a window's length and step are Integers, not #{[length, step]}" unless
        [length, step].all?(Integer)

      Native.windows(self, length, step, Axes.one(self, axis))
    end

    # One extent may be +true+ or +nil+, and is then worked out.
    def reshape(*extents) = Axes.reshaped(self, new_shape(extents)).dup

    # The elements at one index from each list.
    def at(*lists)
      raise ArgumentError, "#{lists.size} lists were given for shape #{shape}" unless
        lists.size == ndim && ndim.positive?

      offsets = lists.each_with_index.map { |list, axis| offsets_at(axis, list) }
      self[sum_of_lists(offsets)]
    end

    private

    # Where strides can't step through the elements in order, it is a selection.
    def in_a_row = Native.reshape(self, [size]) || Selection.whole(self)

    def diagonal_axes(axes)
      pair = Array(axes).map { |axis| Axes.one(self, axis) }
      return pair if pair.size == 2 && pair[0] != pair[1]

      raise ArgumentError, "a diagonal takes two different axes, not #{axes.inspect}"
    end

    def check_offset(offset, rows, columns)
      return if offset.is_a?(Integer) && (offset.zero? || (offset > -rows && offset < columns))

      raise ArgumentError, "shape #{shape} has no diagonal at offset #{offset.inspect}"
    end

    def new_shape(extents)
      return extents if extents.all?(Integer) && fills?(extents)

      extents = extents.flatten
      known = extents - [true, nil]
      raise ArgumentError, "shape #{extents} must be Integers, and one true at most" unless
        known.all?(Integer) && extents.size - known.size <= 1

      complete_shape(extents, known.inject(1, :*))
    end

    def complete_shape(extents, product)
      rest = product.zero? ? 0 : size / product
      completed = extents.map { |extent| extent.is_a?(Integer) ? extent : rest }
      return completed if fills?(completed)

      raise ArgumentError, "can't reshape #{shape} to #{extents}"
    end

    def fills?(extents) = extents.inject(1, :*) == size && extents.none?(&:negative?)

    def sum_of_lists(lists)
      sizes = lists.map(&:size)
      raise ShapeError, "the lists' lengths differ: #{sizes}" unless sizes.uniq.one?

      lists.inject(:+)
    end

    def offsets_at(axis, list)
      case list
      when Range, Enumerator then Positions.offsets(shape, axis)[list]
      when Array, NArray then Positions.offsets(shape, axis, Selection.along(self, axis, list))
      else raise IndexError, "#{list.inspect} is not a list of indices"
      end
    end
  end
end
