# frozen_string_literal: true

module Skerry
  # The elementwise methods that aren't a single operator.
  class NArray
    class << self
      # These three compute in the class they are called on. On NArray, the operands decide.
      def minimum(a, b, nan: false) = Native.apply(nan ? :minimum : :fmin, type_for(a, b), a, b)
      def maximum(a, b, nan: false) = Native.apply(nan ? :maximum : :fmax, type_for(a, b), a, b)

      def select(condition, a, b)
        condition = Bit.cast(condition) unless condition.is_a?(NArray)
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

    def reciprocal = 1 / self

    def isposinf = isinf & (self > 0) # rubocop:disable Style/NumericPredicate
    def isneginf = isinf & (self < 0) # rubocop:disable Style/NumericPredicate

    # Either bound may be nil. The result has this array's type.
    def clip(least, most)
      raise ArgumentError, "clip needs at least one bound" unless least || most
      return self.class.maximum(self, least, nan: true) unless most
      return self.class.minimum(self, most, nan: true) unless least

      Native.apply(:clip, self.class, self, least, most).tap { check_bounds(least, most) }
    end

    private

    def check_bounds(least, most)
      if least.is_a?(Numeric) && most.is_a?(Numeric)
        low, high = floats? ? [least, most] : self.class[least, most].to_a
        raise OperationError, "as #{self.class}, bound #{least} is above #{most}" if low > high
      elsif Native.apply(:greater, self.class, least, most).any?
        raise OperationError, "an element of the lower bound is above the upper"
      end
    end
  end
end
