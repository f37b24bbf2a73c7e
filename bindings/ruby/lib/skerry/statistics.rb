# frozen_string_literal: true

module Skerry
  # Statistics that are built from the reductions and from sorting.
  class NArray
    def ptp(*axes, axis: nil, keepdims: false, nan: false)
      axes = reduced_axes(axes, axis)
      most, least = (nan ? %i[max min] : %i[fmax fmin]).map do |reduction|
        Native.reduce(reduction, self.class, self, axes, keepdims)
      end
      (most - least).extract
    end

    def rms(*axes, axis: nil, keepdims: false, nan: false)
      squares = Native.apply(:square, float_class, self)
      NMath.sqrt(float_class.cast(squares.mean(*axes, axis:, keepdims:, nan:))).extract
    end

    # The sum of products, in the type of the products.
    def mulsum(other, *axes, axis: nil, keepdims: false, nan: false)
      Native.apply(:multiply, Native.promote([self, other]), self, other)
            .sum_in_type(axes, axis, keepdims, nan)
    end

    # Array#sum compensates for rounding.
    def kahan_sum(*axes, axis: nil, keepdims: false, nan: false)
      Axes.by_rows(nan ? without_nan(0) : self, reduced_axes(axes, axis), keepdims) do |rows|
        total_class.cast(rows.to_a.map(&:sum))
      end
    end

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

    # How often each number from 0 up occurs along the last axis, or the sum of its weights.
    def bincount(weights = nil, minlength: 0)
      raise TypeError, "`bincount` isn't defined for #{self.class}" if floats?

      bins = bin_count(minlength || 0)
      totals = DFloat.from_binary(tally_rows(weights, bins), [*shape[...-1], bins])
      return (size < 2**32 ? UInt32 : UInt64).cast(totals) unless weights

      weights.is_a?(SFloat) ? SFloat.cast(totals) : totals
    end

    # Each row is a variable, and each column an observation.
    def cov(other = nil, ddof: 1, fweights: nil, aweights: nil)
      rows = other ? NArray.vstack([self, other]) : unmarked
      return weighted_cov(rows, ddof, fweights, aweights) if fweights || aweights

      centered = rows - rows.mean(axis: -1, keepdims: true)
      gram(centered, centered) / (rows.shape[-1] - ddof)
    end

    protected

    def sum_in_type(arguments, keyword, keepdims, nan)
      axes = reduced_axes(arguments, keyword)
      Native.reduce(:sum, number_class, nan ? without_nan(0) : self, axes, keepdims).extract
    end

    private

    def middle(sorted)
      count = sorted.shape[1]
      upper = sorted[true, count / 2]
      count.odd? ? upper : self.class.cast((total_class.cast(upper) + sorted[true, ~count / 2]) / 2)
    end

    def middle_with_nan(sorted, spread)
      return self.class.select(sorted[true, -1].isnan, Float::NAN, middle(sorted)) if spread

      middle_of_first(sorted, sorted.isnan.count_false(axis: 1).clip(1, nil))
    end

    def middle_of_first(sorted, counts)
      starts = Positions.offsets(sorted.shape, 0)
      lower, upper = [counts - 1, counts].map { |count| sorted[starts + (count / 2)] }
      self.class.select(counts & 1, upper, (lower + upper) / 2)
    end

    def interpolate(sorted, axis, position)
      lower = Axes.pick(sorted, axis, position.floor)
      return lower if position.floor == sorted.shape[axis] - 1

      lower + ((Axes.pick(sorted, axis, position.floor + 1) - lower) * (position % 1))
    end

    def bin_count(least_count)
      least, most = minmax
      raise ArgumentError, "bincount can't count the negative number #{least}" if least.negative?
      raise ArgumentError, "minlength #{least_count} is negative" if least_count.negative?

      [most + 1, least_count].max
    end

    def tally_rows(weights, bins)
      weights &&= DFloat.cast(weights).broadcast_to(shape).to_binary
      Native.tally(Int64.cast(self).to_binary, weights, shape.last || 1, bins)
    end

    def gram(left, right) = left.dot(right.ndim < 2 ? right : right.swapaxes(-2, -1))

    def weighted_cov(rows, ddof, frequencies, importances)
      weights = NArray.cast(frequencies || 1).view * (importances ? NArray.cast(importances) : 1)
      centered = rows - ((rows * weights).sum(axis: -1, keepdims: true) / weights.sum.to_f)
      sums = gram(centered * weights, centered)
      centered.class.asarray(sums) / degrees_of_freedom(weights, ddof, importances)
    end

    def degrees_of_freedom(weights, ddof, importances)
      total = weights.sum.to_f
      degrees = total - (importances ? ddof * weights.mulsum(importances) / total : ddof)
      return degrees if degrees.positive?

      raise ArgumentError, "the weights and ddof leave #{degrees} degrees of freedom"
    end
  end
end
