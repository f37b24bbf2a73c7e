# frozen_string_literal: true

module Skerry
  # Reductions. Each takes axes as arguments or as +axis:+, and gives a Ruby number when none is
  # left. +nan: true+ makes the sums skip NaN, and makes the extremes heed it.
  class NArray
    def sum(*axes, axis: nil, keepdims: false, nan: false)
      axes = reduced_axes(axes, axis)
      Native.reduce(:sum, total_class, nan ? without_nan(0) : self, axes, keepdims).extract
    end

    def prod(*axes, axis: nil, keepdims: false, nan: false)
      axes = reduced_axes(axes, axis)
      Native.reduce(:product, total_class, nan ? without_nan(1) : self, axes, keepdims).extract
    end

    def mean(*axes, axis: nil, keepdims: false, nan: false)
      axes = reduced_axes(axes, axis)
      return self.class.cast(mean_without_nan(axes, keepdims)).extract if nan && inexact?

      Native.reduce(:mean, float_class, self, axes, keepdims).extract
    end

    def var(*axes, axis: nil, keepdims: false, nan: false)
      axes = reduced_axes(axes, axis)
      return real_class.cast(variance_without_nan(axes, keepdims)).extract if nan && inexact?

      Native.reduce(:variance, float_class, self, axes, keepdims).extract
    end

    def stddev(*axes, axis: nil, keepdims: false, nan: false)
      axes = reduced_axes(axes, axis)
      if nan && inexact?
        return real_class.cast(NMath.sqrt(variance_without_nan(axes, keepdims))).extract
      end

      Native.reduce(:stddev, float_class, self, axes, keepdims).extract
    end

    def min(*axes, axis: nil, keepdims: false, nan: false)
      axes = reduced_axes(axes, axis)
      Native.reduce(nan ? :min : :fmin, self.class, self, axes, keepdims).extract
    end

    def max(*axes, axis: nil, keepdims: false, nan: false)
      axes = reduced_axes(axes, axis)
      Native.reduce(nan ? :max : :fmax, self.class, self, axes, keepdims).extract
    end

    def minmax(...) = [min(...), max(...)]

    def cumsum(*axes, axis: nil, nan: false)
      deliver { cumulate(:sum, reduced_axes(axes, axis), nan && 0) }
    end

    def cumprod(*axes, axis: nil, nan: false)
      deliver { cumulate(:product, reduced_axes(axes, axis), nan && 1) }
    end

    def cummin(*axes, axis: nil, nan: false)
      deliver { running(nan ? :min : :fmin, self, reduced_axes(axes, axis), self.class) }
    end

    def cummax(*axes, axis: nil, nan: false)
      deliver { running(nan ? :max : :fmax, self, reduced_axes(axes, axis), self.class) }
    end

    private

    def reduced_axes(arguments, keyword)
      raise ShapeError, "can't reduce an empty array, of shape #{shape}" if empty?

      Axes.several(self, arguments, keyword)
    end

    def float_class = inexact? ? self.class : DFloat

    def wide_class = is_a?(ComplexArray) ? DComplex : DFloat

    def total_class
      case self
      when DFloat, SFloat, ComplexArray then self.class
      when UInt8, UInt16, UInt32, UInt64 then UInt64
      else Int64
      end
    end

    def without_nan(filler) = inexact? ? self.class.select(isnan, filler, self) : self

    def count_without_nan(axes, keepdims) = Native.reduce(:count, Bit, ~isnan, axes, keepdims)

    # These two work in double precision, in which an SFloat's sums can't overflow.
    def mean_without_nan(axes, keepdims)
      total = Native.reduce(:sum, wide_class, without_nan(0), axes, keepdims)
      total / count_without_nan(axes, keepdims)
    end

    def variance_without_nan(axes, keepdims)
      deviations = unmarked - mean_without_nan(axes, true)
      squares = DFloat.select(isnan, 0, sum_of_squares(deviations.parts))
      total = Native.reduce(:sum, DFloat, squares, axes, keepdims)
      total / Int64.maximum(count_without_nan(axes, keepdims) - 1, 0)
    end

    # With a +filler+ for NaN, the result is still NaN until the first number.
    def cumulate(reduction, axes, filler)
      return running(reduction, self, axes) unless filler && inexact?

      has_begun = running(:max, ~isnan, axes, Bit)
      self.class.select(has_begun, running(reduction, without_nan(filler), axes), Float::NAN)
    end

    def running(reduction, array, axes, type = array.is_a?(Bit) ? Int64 : array.class)
      Axes.merged(array, axes) { |values, axis| Native.cumulate(reduction, type, values, axis) }
    end
  end
end
