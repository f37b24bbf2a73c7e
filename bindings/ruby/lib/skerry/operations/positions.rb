# frozen_string_literal: true

module Skerry
  # Arithmetic on row-major positions, which Numo's methods give and selections keep.
  module Positions
    # Ruby works out this many sooner than a pass does.
    FEW = 64

    module_function

    # How far apart the neighbours along an axis are.
    def stride(shape, axis) = shape.drop(axis + 1).inject(1, :*)

    # Makes a list run along one of +rank+ axes.
    def orient(list, axis, rank)
      Axes.reshaped(list, Array.new(rank) { |other| other == axis ? list.size : 1 })
    end

    # What the index along an axis adds to a position: for each index, or for those given, which
    # this checks.
    def offsets(shape, axis, indices = nil)
      few = listed_offsets(shape, axis, indices) if indices && indices.size <= FEW
      return Int64.cast(few) if few

      all = Native.sequence(Int64, [shape[axis]], 0, stride(shape, axis))
      indices ? Native.gather(all, indices, 0) : all
    end

    # The same as a Ruby Array, or nil if an index is out of range.
    def listed_offsets(shape, axis, indices)
      extent = shape[axis]
      step = stride(shape, axis)
      return Array.new(extent) { |index| index * step } unless indices

      list = indices.to_a
      list.map { |index| index % extent * step } if list.all?(-extent...extent)
    end

    # The outer product of +lists+, a Hash from some axes to their indices, which this checks.
    def outer(shape, lists)
      few_outer(shape, lists) ||
        shape.each_index.map { orient(offsets(shape, _1, lists[_1]), _1, shape.size) }.inject(:+)
    end

    def few_outer(shape, lists)
      extents = Array.new(shape.size) { |axis| lists[axis]&.size || shape[axis] }
      return unless extents.inject(:*).between?(1, FEW)

      rows = Array.new(shape.size) { listed_offsets(shape, _1, lists[_1]) }
      Native.reshape(Int64.cast(sums(rows)), extents) if rows.all?
    end

    def sums(rows) = [0].product(*rows).map(&:sum)

    # Makes positions in the whole array of +inner+, which counts through +axes+ alone.
    def from_inner(shape, axes, inner)
      return inner unless axes

      kept = Array(0...shape.size) - axes
      kept.sum(unravel(shape, axes, inner)) do |axis|
        orient(offsets(shape, axis), axis, shape.size)
      end
    end

    def unravel(shape, axes, inner)
      total = 0
      axes.drop(1).reverse_each do |axis|
        total += inner % shape[axis] * stride(shape, axis)
        inner /= shape[axis]
      end
      (inner * stride(shape, axes[0])) + total
    end

    # As Numo gives indices into +array+: in Int32 if that holds them all, or as an Integer.
    def result(array, indices) = indices.ndim.zero? ? indices.extract : narrowed(array, indices)
    def narrowed(array, indices) = index_class(array).cast(indices)
    def index_class(array) = array.size < 2**31 ? Int32 : Int64
  end
  private_constant :Positions
end
