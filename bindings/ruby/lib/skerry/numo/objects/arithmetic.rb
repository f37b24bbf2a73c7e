# frozen_string_literal: true

module Skerry
  module Objects
    # An RObject's elementwise methods.
    module Arithmetic
      TESTS = { eq: :==, ne: :!=, lt: :<, le: :<=, gt: :>, ge: :>= }.freeze
      SYNONYMS = { pow: :**, trunc: :truncate }.freeze

      # Each of these three is defined under many names, and calls the elements' method of its own.
      def +(other) = combined(other, &SYNONYMS.fetch(__callee__, __callee__))
      def abs = combined(&SYNONYMS.fetch(__callee__, __callee__))
      def eq(other) = tested(other, &TESTS.fetch(__callee__, __callee__))
      %i[- * / % ** pow & | ^ << >>].each { |name| alias_method name, :+ }
      %i[-@ ~ floor ceil round trunc].each { |name| alias_method name, :abs }
      %i[ne lt le gt ge < <= > >=].each { |name| alias_method name, :eq }

      def coerce(other) = [self.class.cast(other), self]
      def reciprocal = combined { |element| 1 / element }
      def square = combined { |element| element * element }
      def sign = combined { |element| element <=> 0 }
      def conj = view
      alias conjugate conj
      alias im conj

      def divmod(other)
        extents, pairs = paired([other], &:divmod)
        [like(pairs.map(&:first), extents), like(pairs.map(&:last), extents)]
      end

      def nearly_eq(other)
        tested(other) do |a, b|
          a == b || ([a, b].all?(Numeric) && (a - b).abs <= (a.abs + b.abs) * 2 * Float::EPSILON)
        end
      end
      alias close_to nearly_eq

      def isnan = tested { |element| nan?(element) }
      def isinf = tested { |element| infinity_of(element) }
      def isposinf = tested { |element| infinity_of(element) == 1 }
      def isneginf = tested { |element| infinity_of(element) == -1 }
      def isfinite = tested { |element| element.respond_to?(:finite?) && element.finite? }

      def clip(least, most)
        raise ArgumentError, "clip needs at least one bound" unless least || most

        combined(least, most) do |element, low, high|
          raise NArray::OperationError, "bound #{low} is above #{high}" if low && high && low > high

          element.clamp(low..high)
        end
      end

      def poly(*coefficients)
        return dup if coefficients.empty?

        combined(*coefficients) do |x, *terms|
          terms.reverse.inject { |sum, term| (sum * x) + term }
        end
      end

      def diff(order = 1, axis: -1)
        axis = Axes.one(self, axis)
        Bit.new(shape).diff(order, axis:) # which checks the order
        order.times.inject(dup) do |last, _|
          Axes.part(last, axis, 1..) - Axes.part(last, axis, ...-1)
        end
      end

      private

      def nan?(element) = element.respond_to?(:nan?) && element.nan?
      def infinity_of(element) = element.respond_to?(:infinite?) && element.infinite?

      def extreme_with(other, order, nan)
        combined(other) do |a, b|
          next (nan?(a) ^ nan ? b : a) if nan?(a) || nan?(b)

          b.public_send(order, a) ? b : a
        end
      end

      def combined(*others, &)
        deliver { paired(others, &).then { |extents, values| like(values, extents) } }
      end

      def tested(*others, &)
        extents, values = paired(others, &)
        Bit.cast(values.map! { |value| value ? 1 : 0 }).reshape!(extents)
      end

      def common_shape(arrays) = arrays.map { Native.host_positions(_1.shape) }.inject(:+).shape

      # The operands' common shape, and the block's result for each set of their elements.
      def paired(others, &block)
        return [shape, elements.map! { |element| block.call(element) }] if others.empty?

        operands = [self, *others.map { |other| self.class.cast(other) }]
        extents = common_shape(operands)
        columns = operands.map { |operand| operand.elements_as(extents) }
        [extents, columns.transpose.map! { |set| block.call(*set) }]
      end
    end
  end
end
