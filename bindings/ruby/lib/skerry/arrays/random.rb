# frozen_string_literal: true

module Skerry
  # Random numbers, from one generator for the whole process.
  class NArray
    def self.srand(seed = Random.new_seed)
      raise TypeError, "a seed is an Integer, not #{seed.class}" unless seed.is_a?(Integer)

      Native.seed(seed % (2**64))
    end

    # Uniform values from +low+ up to but not including +high+. A lone bound is the upper one.
    def rand(*bounds)
      return store(draw(:uniform)) if bounds.empty? && (inexact? || is_a?(Bit))
      raise ArgumentError, "rand on #{self.class} takes one or two bounds, not #{bounds}" unless
        bounds in [Numeric] | [Numeric, Numeric]

      low, high = [0, *bounds].last(2)
      store(inexact? ? random_floats(low, high) : random_integers(low.to_i, high.to_i))
    end

    def rand_norm(mean = 0, deviation = 1)
      raise TypeError, "`rand_norm` isn't defined for #{self.class}" unless inexact?

      values = draw(:normal)
      store([mean, deviation] == [0, 1] ? values : (values * deviation) + mean)
    end

    private

    def draw(distribution, type = self.class) = Native.random(type, shape, distribution)

    # Rounding could otherwise give the upper bound itself.
    def random_floats(low, high)
      values = (draw(:uniform) * (high - low)) + low
      self.class.select(values.eq(high), low, values)
    end

    def random_integers(low, high)
      raise ArgumentError, "the upper bound #{high} must be above the lower, #{low}" if high <= low
      raise RangeError, "#{low}...#{high} is out of range for #{self.class}" unless
        self.class[low, high - 1].to_a == [low, high - 1]

      random_below(high - low) + low
    end

    # Over a wide range, one draw would make some numbers up to twice as likely as others. So two
    # draws make a fraction of 128 bits, and the whole part of the range times that is taken.
    def random_below(range)
      upper = draw(:uniform, UInt64)
      return range == 2**64 ? upper : upper % range if range <= 2**32 || ((2**64) % range).zero?

      fraction = upper * range
      carries = (fraction + product_above64(draw(:uniform, UInt64), range)) < fraction
      product_above64(upper, range) + carries
    end

    # The upper 64 bits of each product.
    def product_above64(words, factor)
      upper, lower = halves(words)
      high, low = halves(factor)
      carried, middle = halves((upper * low) + ((lower * low) >> 32))
      (upper * high) + carried + ((middle + (lower * high)) >> 32)
    end

    def halves(words) = [words >> 32, words & 0xffff_ffff]
  end
end
