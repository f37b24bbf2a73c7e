# frozen_string_literal: true

module Skerry
  # Statistics that are read off the sorted elements.
  class NArray
    def median(*axes, axis: nil, keepdims: false, nan: false)
      Axes.by_rows(self, reduced_axes(axes, axis), keepdims) do |rows|
        sorted = Native.sort(rows, 1)
        floats? && sorted[true, -1].isnan.any? ? middle_with_nan(sorted, nan) : middle(sorted)
      end
    end

    # Interpolates between the two nearest ranks.
    def percentile(percent, axis: nil)
      raise ArgumentError, "a percentile is from 0 to 100, not #{percent.inspect}" unless
        (0..100).cover?(percent)

      sorted = axis ? unmarked.sort(axis:) : flatten.sort
      axis = Axes.one(sorted, axis || 0)
      interpolate(sorted, axis, percent / 100.0 * (sorted.shape[axis] - 1))
    end

    private

    def middle(sorted)
      count = sorted.shape[1]
      upper = sorted[true, count / 2]
      count.odd? ? upper : midway(sorted[true, ~count / 2], upper)
    end

    def middle_with_nan(sorted, spread)
      return self.class.select(sorted[true, -1].isnan, Float::NAN, middle(sorted)) if spread

      middle_of_first(sorted, sorted.isnan.count_false(axis: 1).clip(1, nil))
    end

    def middle_of_first(sorted, counts)
      starts = Positions.offsets(sorted.shape, 0)
      midway(*[counts - 1, counts].map { |count| sorted[starts + (count / 2)] })
    end

    def midway(lower, upper)
      return self.class.cast(whole_midway(total_class.cast(lower), upper)) unless floats?

      # Halving first can't overflow, but would round the smallest numbers.
      sum = lower + upper
      self.class.select(sum.isinf, (lower / 2) + (upper / 2), sum / 2)
    end

    # Rounds toward zero, without the sum, which may not fit.
    def whole_midway(lower, upper)
      differing = lower ^ upper
      floor = (lower & upper) + (differing >> 1)
      floor + ((differing & 1) * floor.lt(0))
    end

    # Gives no view of +sorted+, which would keep all of it alive.
    def interpolate(sorted, axis, position)
      lower = Axes.pick(sorted, axis, position.floor)
      return lower.dup if position.floor == sorted.shape[axis] - 1
      return lower * 1.0 if position == position.floor

      between(lower, Axes.pick(sorted, axis, position.floor + 1), position % 1)
    end

    # The ends are Ruby numbers or arrays. Their gap may overflow, or be NaN beside an infinity.
    def between(lower, upper, part)
      gap = gap_between(lower, upper)
      near = lower + (gap * part)
      return near unless floats?

      weighed = (lower * (1 - part)) + (upper * part)
      return gap.finite? ? near : weighed if gap.is_a?(Numeric)

      self.class.select(gap.isfinite, near, weighed)
    end

    def gap_between(lower, upper)
      return upper - lower if floats? || lower.is_a?(Numeric)

      Native.apply(:subtract, UInt64, upper, lower)
    end
  end
end
