# frozen_string_literal: true

module Skerry
  # Statistics that are built from the reductions.
  class NArray
    def ptp(*axes, axis: nil, keepdims: false, nan: false)
      axes = reduced_axes(axes, axis)
      most, least = (nan ? %i[max min] : %i[fmax fmin]).map do |reduction|
        Native.reduce(reduction, self.class, self, axes, keepdims)
      end
      (most - least).extract
    end

    def rms(*axes, axis: nil, keepdims: false, nan: false)
      axes = reduced_axes(axes, axis)
      roots = root_mean_square(parts, axes, nan)
      roots = rescaled_rms(roots, axes, nan) if real_class <= DFloat
      roots = (inexact? ? real_class : DFloat).cast(roots).dup
      Native.reshape(roots, Axes.reduced_shape(shape, axes, keepdims)).extract
    end

    # The sum of products, in the type of the products.
    def mulsum(other, *axes, axis: nil, keepdims: false, nan: false)
      Native.apply(:multiply, Native.promote([self, other]), self, other)
            .sum_in_type(axes, axis, keepdims, nan)
    end

    # A DFloat's sum is always compensated for rounding.
    def kahan_sum(*axes, axis: nil, keepdims: false, nan: false)
      values = nan ? without_nan(0) : self
      type = inexact? ? wide_class : total_class
      total = Native.reduce(:sum, type, values, reduced_axes(axes, axis), keepdims)
      total_class.cast(total).extract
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

    def sum_of_squares(parts) = parts.map { |part| Native.apply(:square, DFloat, part) }.inject(:+)

    def root_mean_square(parts, axes, nan)
      NMath.sqrt(DFloat.cast(sum_of_squares(parts).mean(axis: axes, keepdims: true, nan:)))
    end

    # Where squares may have overflowed or underflowed, they are taken again at another scale.
    def rescaled_rms(roots, axes, nan)
      suspect = roots.isinf | (roots < 2.0**-450)
      return roots unless suspect.any?

      scale = DFloat.select(roots.isinf, 2.0**-600, DFloat.select(suspect, 2.0**600, 1))
      root_mean_square(parts.map { |part| part * scale }, axes, nan) / scale
    end

    def gram(left, right) = left.dot((right.ndim < 2 ? right : right.swapaxes(-2, -1)).conj)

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
