# frozen_string_literal: true

module Skerry
  # Splitting, turning, repeating, and adding or removing elements.
  class NArray
    def fliplr = reverse(1)
    def flipud = reverse(0)

    # Quarter turns from the first of +axes+ towards the second.
    def rot90(turns = 1, axes = [0, 1])
      return (turns % 4).zero? ? view : reverse(*axes) if turns.even?

      swapaxes(*axes).reverse(axes[turns % 4 / 2])
    end

    # Views: a number of near-equal parts, or those between the given indices.
    def split(parts, axis: 0)
      axis = Axes.one(self, axis)
      extent = shape[axis]
      [0, *cuts(parts, extent), extent].each_cons(2).map do |first, last|
        self[*[true] * axis, [first, extent].min...[last, extent].min, false]
      end
    end

    def vsplit(parts) = split(parts, axis: 0)
    def hsplit(parts) = split(parts, axis: 1)
    def dsplit(parts) = split(parts, axis: 2)

    # Repeats the whole array along its last axes.
    def tile(*counts)
      check_counts(counts, 1)
      source = Axes.lifted(self, counts.size)
      pairs = (([1] * (source.ndim - counts.size)) + counts).zip(source.shape)
      Axes.interleaved(source, :new, true).broadcast_to(pairs).reshape(pairs.map { _1 * _2 })
    end

    # Repeats each element, all alike or each by its own count.
    def repeat(counts, axis: nil)
      along(axis) { |array, index| Axes.pick(array, index, repeats(counts, array.shape[index])).dup }
    end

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

    # The difference between neighbours, taken +order+ times.
    def diff(order = 1, axis: -1)
      axis = Axes.one(self, axis)
      raise ShapeError, "can't take #{order} differences along axis #{axis} of shape #{shape}" unless
        (0...shape[axis]).cover?(order)

      order.times.inject(dup) { |last, _| Axes.pick(last, axis, 1..) - Axes.pick(last, axis, ...-1) }
    end

    protected

    def with_inserted(axis, indices, values)
      if indices.is_a?(Numeric) && values.ndim < ndim
        values = Axes.lifted(values, ndim - 1).expand_dims(axis)
      end
      places = insertion_places(indices, shape[axis], Axes.lifted(values, ndim).shape[axis])
      added = values.broadcast_to(shape.tap { |extents| extents[axis] = places.size })
      Axes.pick(concatenate(added, axis:), axis, merging_order(shape[axis], places)).dup
    end

    private

    # Without an axis, these methods work on all the elements in a row.
    def along(axis) = axis ? yield(self, Axes.one(self, axis)) : yield(flatten, 0)

    def cuts(parts, extent)
      case parts
      when Array, NArray then parts.to_a
      when Integer
        check_counts([parts], 1)
        least, longer = extent.divmod(parts)
        (1...parts).map { |part| (part * least) + [part, longer].min }
      else raise TypeError, "expected a number of parts or a list of indices, not #{parts.class}"
      end
    end

    def check_counts(counts, least)
      bad = counts.reject { |count| count.is_a?(Integer) && count >= least }
      raise ArgumentError, "a count is an Integer from #{least} up, not #{bad[0].inspect}" if bad[0]
    end

    def repeats(counts, extent)
      check_counts([counts], 1) if counts.is_a?(Numeric)
      return Int64.new(extent * counts).seq / counts if counts.is_a?(Numeric)

      check_counts(counts = counts.to_a, 0)
      raise ArgumentError, "#{counts.size} counts were given for #{extent} elements" unless
        counts.size == extent

      counts.each_with_index.flat_map { |count, index| [index] * count }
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
