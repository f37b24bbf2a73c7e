# frozen_string_literal: true

module Skerry
  # The functions that aren't in the library's table.
  module NMath
    class << self
      def sinc(x)
        type = Native.promote([x])
        x = type < ComplexArray ? type.cast(x) : as_floats(x)
        x.send(:deliver) { x.class.select(x.eq(0), 1, sin(x.view) / x.view) }
      end

      # The logarithm gives the exponent to within one.
      def frexp(x)
        x = as_floats(x).view
        ordinary = x.isfinite & x.ne(0)
        guess = x.class.select(ordinary, log2(x.abs).floor + 1, 0)
        normalized(scaled_down(x, guess), Int32.cast(guess), ordinary)
      end

      def ldexp(x, exponent)
        x = as_floats(x)
        x.send(:deliver) do
          x.class.cast(powers_of_two(exponent, x.class).inject(DFloat.cast(x).view, :*))
        end
      end

      private

      # In two steps, since the whole power of two may be out of range.
      def scaled_down(x, exponent)
        half = (exponent / 2).floor
        x * exp2(-half) * exp2(half - exponent)
      end

      def normalized(near, exponent, ordinary)
        over = ordinary & (near.abs >= 1)
        under = ordinary & (near.abs < 0.5)
        type = near.class
        [near * type.select(over, 0.5, type.select(under, 2, 1)), exponent + over - under]
      end

      # DFloats that multiply to 2**exponent, or to a number that is as far out of reach for +type+.
      # The largest step is the last, so that no other rounds a result that isn't lost anyway.
      def powers_of_two(exponent, type)
        rest = DFloat.cast(Int32.cast(exponent))
        steps = Array.new(type == SFloat ? 1 : 3) { rest.clip(-1022, 1023).tap { rest -= _1 } }
        steps.reverse.map { |step| exp2(step).then { _1.size == 1 ? _1.eval : _1 } }
      end

      def as_floats(x) = x.is_a?(SFloat) ? x : DFloat.cast(x)
    end
  end
end
