# frozen_string_literal: true

module Skerry
  # What follows from the order of the elements.
  class NArray
    def median(*axes, axis: nil, keepdims: false, nan: false)
      axes = reduced_axes(axes, axis)
      Native.median(self.class, self, axes, keepdims, nan ? :spreads : :skipped).extract
    end

    # Interpolates between the two nearest ranks. A list of percents adds a first axis. NaN ranks
    # last, unless +nan: true+ skips it.
    def percentile(percent, axis: nil, keepdims: false, nan: false)
      axes = reduced_axes([], axis)
      rule = nan ? :skipped : :last
      return one_percentile(percent, axes, keepdims, rule) unless percent in Array | NArray

      Native.percentile(float_class, self, checked_percents(percent.to_a), axes, keepdims, rule)
    end

    # The distinct elements in order. Each keyword adds an array to the result, in this order: where
    # each value first occurs, which value each element has, and how often each value occurs.
    def unique(index: false, inverse: false, counts: false)
      values, *others = Native.unique(self, index, inverse, counts).compact
      others.empty? ? values : [values, *others.map { |found| Positions.narrowed(self, found) }]
    end

    # Where each of +values+ would go in this sorted row: to the :left or :right of its equals.
    def searchsorted(values, side: :left)
      unless side in :left | :right
        raise ArgumentError, "side is :left or :right, not #{side.inspect}"
      end

      Positions.result(self, Native.search_sorted(self, comparable(values), side == :right))
    end

    private

    def checked_percents(percents)
      bad = percents.reject { |percent| (0..100).cover?(percent) }
      raise ArgumentError, "a percentile is from 0 to 100, not #{bad[0].inspect}" unless bad.empty?

      percents
    end

    # As in Numo, the last rank of integers keeps their type, and a lone result isn't rounded.
    def one_percentile(percent, axes, keepdims, rule)
      percents = checked_percents([percent])
      return max(axis: axes, keepdims:) if !inexact? && (percent == 100 || run_length(axes) == 1)

      type = axes || keepdims ? float_class : DFloat
      found = Native.percentile(type, self, percents, axes, keepdims, rule)
      Native.reshape(found, found.shape.drop(1)).extract
    end

    def run_length(axes) = axes ? shape.values_at(*axes).inject(1, :*) : size

    # Ruby's numbers take this array's type, unless they are fractions or too large for it.
    def comparable(values)
      return values if values.is_a?(NArray)
      return self.class.cast(values) if inexact?

      numbers = values.is_a?(Numeric) ? [values] : values.to_a.flatten
      type_that_holds(numbers).cast(values)
    end

    def type_that_holds(numbers)
      return DFloat unless numbers.all?(Integer)

      [number_class, Int64].find { |type| numbers.all?(type::MIN..type::MAX) } || DFloat
    end
  end
end
