# frozen_string_literal: true

module Skerry
  # Copies with elements added or removed.
  class NArray
    def append(other, axis: nil)
      other = self.class.cast(other)
      return in_a_row.concatenate(other.flatten) unless axis
      return concatenate(other, axis:) if other.ndim == ndim

      raise DimensionError, "can't append shape #{other.shape} to #{shape} along an axis"
    end

    def delete(indices, axis = nil)
      along(axis) do |array, index|
        gap = run_of(indices, array.shape[index])
        next array.spliced(index, gap) if gap

        kept = Bit.ones(array.shape[index])
        kept[indices] = 0
        Axes.pick(array, index, kept).dup
      end
    end

    # Puts +values+ before the given indices. As in Array#insert, -1 is after the last element.
    def insert(indices, values, axis: nil)
      along(axis) do |array, index|
        values = self.class.cast(values)
        values = values.send(:in_a_row) unless axis
        array.with_inserted(index, indices, values)
      end
    end

    protected

    def with_inserted(axis, indices, values)
      places = Int64.asarray(indices).flatten
      values = stretched(insertion_block(axis, indices, values), axis, places.size)
      ends = outermost_places(places, shape[axis])
      ends.one? ? spliced(axis, ends[0]...ends[0], values) : merged(axis, places, values)
    end

    # A copy with +parts+ in place of +gap+, a range of positions that excludes its end.
    def spliced(axis, gap, *parts)
      head = Axes.part(self, axis, 0...gap.begin)
      tail = Axes.part(self, axis, gap.end...shape[axis])
      Native.concatenate(self.class, [head, *parts, tail], axis)
    end

    private

    # Without an axis, these methods work on all the elements in a row.
    def along(axis)
      return yield(Axes.reshaped(self, [size]), 0) unless axis

      yield(Axes.strided(self), Axes.one(self, axis))
    end

    # The positions of an Integer or a Range that plainly lies inside the axis; otherwise nil.
    def run_of(indices, extent)
      return run_of(indices..indices, extent) if indices.is_a?(Integer)
      return unless indices.is_a?(Range)

      first = position_of(indices.begin || 0, extent)
      stop = stop_of(indices, extent)
      first...stop if first && stop && first < stop
    end

    def stop_of(range, extent)
      return extent unless range.end

      last = position_of(range.end, extent)
      range.exclude_end? ? last : last&.succ
    end

    def position_of(index, extent)
      index % extent if index.is_a?(Integer) && index >= -extent && index < extent
    end

    # At a single index, values with fewer axes than the array make one layer across +axis+.
    def insertion_block(axis, indices, values)
      return Axes.lifted(values, ndim) unless indices.is_a?(Numeric) && values.ndim < ndim

      Axes.lifted(values, ndim - 1).expand_dims(axis)
    end

    # One index takes any number of layers, and several take one each.
    def stretched(values, axis, count)
      values.broadcast_to(shape.tap { _1[axis] = count == 1 ? values.shape[axis] : count })
    end

    def outermost_places(places, extent)
      (places.size > 1 ? places.minmax.uniq : places.to_a).map do |index|
        next index % (extent + 1) if index.between?(-extent - 1, extent)

        raise IndexError, "can't insert at #{index} in an axis of extent #{extent}"
      end
    end

    # The sort is stable, so values for one place keep their order.
    def merged(axis, places, values)
      places = Int64.select(places.lt(0), places + shape[axis] + 1, places)
      keys = Int64.new(shape[axis]).seq(1, 2).concatenate(places * 2)
      Axes.pick(concatenate(values, axis:), axis, Native.sort_indices(keys, 0)).dup
    end
  end
end
