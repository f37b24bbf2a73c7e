# frozen_string_literal: true

module Skerry
  # The elementwise methods that aren't a single operator.
  class NArray
    class << self
      # These three compute in the class they are called on. On NArray, the operands decide.
      def minimum(a, b, nan: false) = Native.apply(nan ? :minimum : :fmin, type_for(a, b), a, b)
      def maximum(a, b, nan: false) = Native.apply(nan ? :maximum : :fmax, type_for(a, b), a, b)

      def select(condition, a, b)
        condition = Bit.cast(condition) if !condition.is_a?(NArray) || (condition in ComplexArray)
        Native.apply(:select, type_for(a, b), condition, a, b)
      end

      private

      def type_for(*operands) = equal?(NArray) ? Native.promote(operands) : self
    end

    alias pow **
    alias lt <
    alias le <=
    alias gt >
    alias ge >=

    # Division that doesn't truncate integers. Complex#/ calls this on what +coerce+ gives.
    def quo(other) = (inexact? ? self : DFloat.cast(self)) / other

    def reciprocal = 1 / self
    def rad2deg = self * (180 / Math::PI)
    def deg2rad = self * (Math::PI / 180)

    # As in Numo, a float quotient isn't rounded.
    def divmod(other)
      other = other.view if other.is_a?(NArray)
      [unmarked / other, unmarked % other]
    end

    # The fractional and the whole parts.
    def modf
      # Were the whole part an operand of the other, it would be left for a second pass.
      [self.class.select(isinf, 0, unmarked - unmarked.trunc).copysign(unmarked), unmarked.trunc]
    end

    def nearly_eq(other)
      type = Native.promote([self, other])
      return eq(other) unless type.const_defined?(:EPSILON, false)

      a, b = [self, other].map { |operand| type.cast(operand).view }
      (a - b).abs <= (a.abs + b.abs) * (2 * type::EPSILON)
    end
    alias close_to nearly_eq

    # The polynomial with these coefficients, from the constant up.
    def poly(*coefficients)
      return dup if coefficients.empty?

      terms = coefficients.reverse.map { |coefficient| self.class.cast(coefficient).view }
      deliver { terms.drop(1).inject(new_zeros + terms[0]) { |sum, term| (sum * unmarked) + term } }
    end

    def isposinf = isinf & (self > 0) # rubocop:disable Style/NumericPredicate
    def isneginf = isinf & (self < 0) # rubocop:disable Style/NumericPredicate

    # Either bound may be nil. The result has this array's type.
    def clip(least, most)
      raise ArgumentError, "clip needs at least one bound" unless least || most

      deliver { clipped(least, most) }
    end

    private

    def clipped(least, most)
      return self.class.maximum(self, least, nan: true) unless most
      return self.class.minimum(self, most, nan: true) unless least

      Native.apply(:clip, self.class, self, least, most).tap { check_bounds(least, most) }
    end

    def check_bounds(least, most)
      if least.is_a?(Numeric) && most.is_a?(Numeric)
        low, high = inexact? ? [least, most] : self.class[least, most].to_a
        raise OperationError, "as #{self.class}, bound #{least} is above #{most}" if low > high
      elsif Native.apply(:greater, self.class, least, most).any?
        raise OperationError, "an element of the lower bound is above the upper"
      end
    end
  end
end
