# frozen_string_literal: true

module Skerry
  # Copies with elements added or removed.
  class NArray
    def append(other, axis: nil)
      other = self.class.cast(other)
      return flatten.concatenate(other.flatten) unless axis
      return concatenate(other, axis:) if other.ndim == ndim

      raise DimensionError, "can't append shape #{other.shape} to #{shape} along an axis"
    end

    def delete(indices, axis = nil)
      along(axis) do |array, index|
        kept = Bit.ones(array.shape[index])
        kept[indices] = 0
        Axes.pick(array, index, kept).dup
      end
    end

    # Puts +values+ before the given indices. As in Array#insert, -1 is after the last element.
    def insert(indices, values, axis: nil)
      along(axis) do |array, index|
        values = self.class.cast(values)
        values = values.flatten unless axis
        array.with_inserted(index, indices, values)
      end
    end

    protected

    def with_inserted(axis, indices, values)
      extents = shape
      values = insertion_block(axis, indices, values)
      places = insertion_places(indices, extents[axis], values.shape[axis])
      order = merging_order(extents[axis], places)
      extents[axis] = places.size
      Axes.pick(concatenate(values.broadcast_to(extents), axis:), axis, order).dup
    end

    private

    # At a single index, values with fewer axes than the array make one layer across +axis+.
    def insertion_block(axis, indices, values)
      return Axes.lifted(values, ndim) unless indices.is_a?(Numeric) && values.ndim < ndim

      Axes.lifted(values, ndim - 1).expand_dims(axis)
    end

    def insertion_places(indices, extent, count)
      places = Int64.asarray(indices).flatten.to_a.map do |index|
        next index % (extent + 1) if index.between?(-extent - 1, extent)

        raise IndexError, "can't insert at #{index} in an axis of extent #{extent}"
      end
      places.size == 1 ? places * count : places
    end

    # The sort is stable, so values for one place keep their order.
    def merging_order(extent, places)
      Native.sort_indices(Int64.new(extent).seq(1, 2).concatenate(Int64.cast(places) * 2), 0)
    end
  end
end
