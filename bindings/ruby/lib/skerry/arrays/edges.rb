# frozen_string_literal: true

module Skerry
  # Rolling and padding, as NumPy has them.
  class NArray
    # Moves each element +shift+ places towards the end of +axis+, and round to its start. Without
    # an axis it rolls all the elements in a row. Either argument may be an Array.
    def roll(shift, axis: nil)
      return Axes.reshaped(self, [size]).roll(shift, axis: 0).reshape!(shape) if axis.nil?

      rolled = shifts_by_axis(shift, axis).inject(nil) do |array, (index, places)|
        Native.roll(array || self, places % [shape[index], 1].max, index)
      end
      rolled || dup
    end

    # +widths+ is an Integer for every side, [before, after] for every axis, or a pair for each.
    def pad(widths, boundary: :fill, fill: 0)
      pairs = width_pairs(widths)
      Native.pad(self, pairs.map(&:first), pairs.map(&:last), boundary, fill)
    end

    private

    def shifts_by_axis(shift, axis)
      shifts, axes = [shift, axis].map { |item| item.is_a?(Array) ? item : [item] }
      raise TypeError, "a shift is an Integer or an Array of them, not #{shift.inspect}" unless
        shifts.all?(Integer)

      paired(shifts, axes).each_with_object(Hash.new(0)) do |(places, index), totals|
        totals[Axes.one(self, index)] += places
      end
    end

    def paired(shifts, axes)
      return shifts.product(axes) if shifts.size == 1 || axes.size == 1
      return shifts.zip(axes) if shifts.size == axes.size

      raise ArgumentError, "#{shifts.size} shifts were given for #{axes.size} axes"
    end

    def width_pairs(widths)
      pairs = case widths
              in [] | [Array, *] then widths
              in Array then [widths]
              else [[widths]]
              end
      pairs.each { |pair| check_widths(pair, widths) }
      return pairs * ndim if pairs.size == 1
      return pairs if pairs.size == ndim

      raise ArgumentError, "#{pairs.size} pairs of widths were given for shape #{shape}"
    end

    def check_widths(pair, widths)
      raise ArgumentError, "widths come in pairs of before and after, unlike #{widths}" unless
        pair in [_] | [_, _]
      raise TypeError, "widths are Integers, unlike #{widths.inspect}" unless pair.all?(Integer)
      raise ArgumentError, "widths can't be negative, as in #{widths}" if pair.any?(&:negative?)
    end
  end
end
