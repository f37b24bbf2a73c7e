# frozen_string_literal: true

module Skerry
  # The functions that aren't in the library's table.
  module NMath
    class << self
      def sinc(x)
        x = as_floats(x)
        x.send(:deliver) { x.class.select(x.eq(0), 1, sin(x.view) / x.view) }
      end

      # These two run on the host, an element at a time.
      def frexp(x)
        x = as_floats(x)
        pairs = x.flatten.to_a.map { |value| value.finite? ? Math.frexp(value) : [value, 0] }
        [x.class, Int32].zip(%i[first last]).map do |type, part|
          type.cast(pairs.map(&part)).reshape(x.shape)
        end
      end

      def ldexp(x, exponent)
        x = as_floats(x)
        shape = Native.apply(:add, x.class, x, exponent).shape
        x.send(:deliver) do
          values = paired(shape, x, Int32.cast(exponent)).map { |pair| Math.ldexp(*pair) }
          x.class.cast(values).reshape(shape)
        end
      end

      private

      def paired(shape, *arrays) = arrays.map { _1.broadcast_to(shape).flatten.to_a }.transpose
      def as_floats(x) = x.is_a?(SFloat) ? x : DFloat.cast(x)
    end
  end
end
