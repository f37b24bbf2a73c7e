# frozen_string_literal: true

module Skerry
  # Arithmetic on row-major positions, which Numo's methods give and selections keep.
  module Positions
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
      all = Native.sequence(Int64, [shape[axis]], 0, stride(shape, axis))
      indices ? Native.gather(all, indices, 0) : all
    end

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
