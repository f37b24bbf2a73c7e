# frozen_string_literal: true

module Skerry
  # Hands out consecutive stretches of the sequence that a seed names.
  class Generator
    def initialize(seed)
      @seed = seed % (2**64)
      @used = 0
      @mutex = Mutex.new
    end

    def draw(distribution, type, shape)
      count = shape.inject(1, :*)
      skip = @mutex.synchronize { (@used += count) - count }
      Native.random(type, shape, distribution, @seed, skip % (2**64))
    end

    @current = new(0)
    singleton_class.attr_accessor :current
  end
  private_constant :Generator

  # Random numbers, from one generator for the whole process.
  class NArray
    def self.srand(seed = Random.new_seed)
      raise TypeError, "a seed is an Integer, not #{seed.class}" unless seed.is_a?(Integer)

      Generator.current = Generator.new(seed)
      nil
    end

    # Uniform values from +low+ up to but not including +high+. A lone bound is the upper one.
    def rand(*bounds)
      return store(draw(:uniform)) if bounds.empty? && (floats? || is_a?(Bit))
      raise ArgumentError, "rand on #{self.class} takes one or two bounds, not #{bounds}" unless
        bounds in [Numeric] | [Numeric, Numeric]

      low, high = [0, *bounds].last(2)
      store(floats? ? random_floats(low, high) : random_integers(low.to_i, high.to_i))
    end

    def rand_norm(mean = 0, deviation = 1)
      raise TypeError, "`rand_norm` isn't defined for #{self.class}" unless floats?

      values = draw(:normal)
      store([mean, deviation] == [0, 1] ? values : (values * deviation) + mean)
    end

    private

    def draw(distribution, type = self.class) = Generator.current.draw(distribution, type, shape)

    # Rounding could otherwise give the upper bound itself.
    def random_floats(low, high)
      values = (draw(:uniform) * (high - low)) + low
      self.class.select(values.eq(high), low, values)
    end

    def random_integers(low, high)
      raise ArgumentError, "the upper bound #{high} must be above the lower, #{low}" if high <= low
      raise RangeError, "#{low}...#{high} is out of range for #{self.class}" unless
        self.class[low, high - 1].to_a == [low, high - 1]

      bits = draw(:uniform, UInt64)
      (high - low == 2**64 ? bits : bits % (high - low)) + low
    end
  end
end
