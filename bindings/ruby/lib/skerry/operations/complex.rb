# frozen_string_literal: true

module Skerry
  # What SComplex and DComplex do otherwise than the real types.
  module ComplexArray
    ORDERED = %i[max minmax ptp argmin argmax min_index max_index cummin cummax sort sort_index
                 argsort median percentile unique searchsorted histogram clip].freeze

    # The classes' own methods.
    module Makers
      def linspace(first, last, count = 100)
        parts = ComplexArray.by_part(first, last) { |*ends| DFloat.linspace(*ends, count) }
        cast(complex(*parts))
      end

      def logspace(first, last, count = 100, base = 10)
        return super if ComplexArray.real_powers?(base, first, last)

        cast(base**DComplex.linspace(first, last, count))
      end
    end

    # The block's results for the numbers' real parts, and for their imaginary parts.
    def self.by_part(*numbers)
      raise TypeError, "expected numbers, not #{numbers.inspect}" unless numbers.all?(Numeric)

      [yield(*numbers.map(&:real)), yield(*numbers.map(&:imag))]
    end

    # Real arithmetic gives such powers more exactly.
    def self.real_powers?(base, *exponents) = [base, *exponents].none?(Complex) && base.positive?

    def min(*)
      raise TypeError, "`#{__callee__}` isn't defined for #{self.class}, which has no order; " \
                       "use real, imag or abs"
    end
    ORDERED.each { |name| alias_method name, :min }

    def divmod(*) = raise(TypeError, "`#{__callee__}` isn't defined for #{self.class}")
    alias modf divmod
    alias bincount divmod

    def real = Native.apply(:real, self.class, self)
    def imag = Native.apply(:imag, self.class, self)
    def arg = Native.apply(:angle, self.class, self)

    def real=(values)
      Native.exclusively(self) { store(self.class.complex(values, imag)) }
    end

    def imag=(values)
      Native.exclusively(self) { store(self.class.complex(real, values)) }
    end

    def conj = deliver { Native.apply(:conj, self.class, self) }
    def im = deliver { self.class.complex(-imag, real) }

    # As in Numo, these four take each part by itself.
    def sign = deliver { self.class.complex(real.sign, imag.sign) }
    def isposinf = real.isposinf | imag.isposinf
    def isneginf = real.isneginf | imag.isneginf

    def copysign(other)
      signs = Native.promote([self, other]).cast(other)
      deliver { NArray.complex(real.copysign(signs.real), imag.copysign(signs.imag)) }
    end

    def seq(start = 0, step = 1)
      store_parts(start || 0, step || 1) { |part, *rule| part.seq(*rule) }
    end
    alias indgen seq

    def logseq(start, step, base = 10)
      return super if ComplexArray.real_powers?(base, start, step)

      store(base**DComplex.new(shape).seq(start, step))
    end

    # Each part lies between those of the bounds.
    def rand(*bounds)
      store_parts(*bounds) { |part, *limits| part.rand(*limits) }
    end

    # Each part has the deviation.
    def rand_norm(mean = 0, deviation = 1)
      store_parts(mean) { |part, centre| part.rand_norm(centre, deviation) }
    end

    private

    def real_class = is_a?(SComplex) ? SFloat : DFloat

    # The block fills an array for each part, given that part of each number.
    def store_parts(*numbers)
      filled = ComplexArray.by_part(*numbers) { |*values| yield(real_class.new(shape), *values) }
      store(self.class.complex(*filled))
    end

    [SComplex, DComplex].each { |type| type.include(self).extend(Makers) }
  end
  private_constant :ComplexArray
end
