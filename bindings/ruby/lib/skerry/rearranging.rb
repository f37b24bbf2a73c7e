# frozen_string_literal: true

module Skerry
  # Turning, splitting and repeating, and differences.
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
        Axes.part(self, axis, [first, extent].min...[last, extent].min)
      end
    end

    def vsplit(parts) = split(parts, axis: 0)
    def hsplit(parts) = split(parts, axis: 1)
    def dsplit(parts) = split(parts, axis: 2)

    # Repeats the whole array along its last axes.
    def tile(*counts)
      check_counts(counts, 1)
      source = Axes.lifted(Axes.strided(self), counts.size)
      pairs = (([1] * (source.ndim - counts.size)) + counts).zip(source.shape)
      copies = Axes.interleaved(source, :new, true).broadcast_to(pairs)
      copies.reshape(pairs.map { |count, extent| count * extent })
    end

    # Repeats each element, all alike or each by its own count.
    def repeat(counts, axis: nil)
      along(axis) do |array, index|
        next repeat_evenly(array, index, counts) if counts.is_a?(Numeric)

        Axes.pick(array, index, repeats(counts.to_a, array.shape[index])).dup
      end
    end

    # The difference between neighbours, taken +order+ times.
    def diff(order = 1, axis: -1)
      axis = Axes.one(self, axis)
      raise ShapeError, "axis #{axis} of shape #{shape} has no difference #{order}" unless
        (0...shape[axis]).cover?(order)

      order.zero? ? dup : order.times.inject(Axes.strided(self)) { |a, _| steps_along(a, axis) }
    end

    private

    # Without an axis, these methods work on all the elements in a row.
    def along(axis)
      return yield(Axes.reshaped(self, [size]), 0) unless axis

      yield(Axes.strided(self), Axes.one(self, axis))
    end

    def steps_along(array, axis) = Axes.pick(array, axis, 1..) - Axes.pick(array, axis, ...-1)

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
      raise ArgumentError, "counts are Integers from #{least} up, unlike #{bad}" unless bad.empty?
    end

    def repeat_evenly(array, axis, count)
      check_counts([count], 1)
      return repeat_by_picking(array, axis, count) if array.ndim == Axes::MOST

      extents = array.shape
      copies = array.expand_dims(axis + 1).broadcast_to(extents.dup.insert(axis + 1, count))
      extents[axis] *= count
      copies.reshape(extents)
    end

    # For an array with no axis to spare for a broadcast.
    def repeat_by_picking(array, axis, count)
      Axes.pick(array, axis, Int64.new(array.shape[axis] * count).seq / count).dup
    end

    def repeats(counts, extent)
      check_counts(counts, 0)
      raise ArgumentError, "#{counts.size} counts were given for #{extent} elements" unless
        counts.size == extent

      counts.each_with_index.flat_map { |count, index| [index] * count }
    end
  end
end
