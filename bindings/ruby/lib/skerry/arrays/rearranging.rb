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
      Native.tile(self, counts)
    end

    # Repeats each element, all alike or each by its own count.
    def repeat(counts, axis: nil)
      axis &&= Axes.one(self, axis)
      return Native.repeat(self, each_count(counts, axis), axis) unless counts.is_a?(Numeric)

      check_counts([counts], 1)
      Native.repeat(self, counts, axis)
    end

    # The difference between neighbours, taken +order+ times.
    def diff(order = 1, axis: -1)
      axis = Axes.one(self, axis)
      raise ShapeError, "axis #{axis} of shape #{shape} has no difference #{order}" unless
        (0...shape[axis]).cover?(order)

      order.zero? ? dup : Native.diff(number_class, self, order, axis)
    end

    private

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

    def each_count(counts, axis)
      unless counts.is_a?(NArray) && counts.ndim == 1 && !(counts in DFloat | SFloat | Bit)
        counts = Int64.cast(counts.to_a.tap { |list| check_counts(list, 0) })
      end
      extent = axis ? shape[axis] : size
      return counts if counts.size == extent

      raise ArgumentError, "#{counts.size} counts were given for #{extent} elements"
    end
  end
end
