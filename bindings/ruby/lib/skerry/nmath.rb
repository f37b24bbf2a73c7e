# frozen_string_literal: true

module Skerry
  # The functions that aren't in the library's table.
  module NMath
    class << self
      def sinc(x)
        x = as_floats(x)
        x.send(:deliver, x.class.select(x.eq(0), 1, sin(x.view) / x.view))
      end

      # These two run on the host, an element at a time.
      def frexp(x)
        x = as_floats(x)
        pairs = x.flatten.to_a.map { |value| value.finite? ? Math.frexp(value) : [value, 0] }
        [x.class.cast(pairs.map(&:first)), Int32.cast(pairs.map(&:last))].map { _1.reshape(x.shape) }
      end

      def ldexp(x, exponent)
        x = as_floats(x)
        result = Native.apply(:add, x.class, x, exponent)
        lists = [x, Int32.cast(exponent)].map { _1.broadcast_to(result.shape).flatten.to_a }
        values = lists.transpose.map { |value, power| Math.ldexp(value, power) }
        x.send(:deliver, x.class.cast(values).reshape(result.shape))
      end

      private

      def as_floats(x) = x.is_a?(SFloat) ? x : DFloat.cast(x)
    end
  end
end
