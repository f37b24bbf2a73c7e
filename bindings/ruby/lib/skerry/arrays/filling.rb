# frozen_string_literal: true

module Skerry
  # Methods that fill an array by a rule. All of them are lazy.
  class NArray
    class << self
      def linspace(first, last, count = 100) = Native.linspace(self, first, last, count)

      # One extent makes a square.
      def eye(first, *more)
        more.size > 1 ? new(first, *more).eye : Native.eye(self, first, more.fetch(0, first), 0)
      end

      def logspace(first, last, count = 100, base = 10)
        cast(base**DFloat.linspace(first, last, count))
      end
    end

    def new_zeros = self.class.zeros(shape)
    alias new_narray new_zeros
    def new_ones = self.class.ones(shape)
    def new_fill(value) = new_zeros.fill(value)
    def copy = dup

    # An array always has elements, but zeros take no memory until they are read.
    def allocate = self
    def free = view? ? self : fill(0)

    def fill(value)
      case value
      when Numeric, true, false then store(value)
      when NArray then store(value.send(:only_element, Numeric))
      else raise TypeError, "fill takes a number, not #{value.class}"
      end
    end

    # An integer array takes the whole parts of a sequence that has fractions.
    def seq(start = 0, step = 1)
      start ||= 0
      step ||= 1
      exact = inexact? || (start.is_a?(Integer) && step.is_a?(Integer))
      store(Native.sequence(exact ? number_class : DFloat, shape, start, step))
    end
    alias indgen seq

    def logseq(start, step, base = 10) = store(base**DFloat.new(shape).seq(start, step))

    # Puts +element+ on a diagonal of the last two axes, and 0 elsewhere.
    def eye(element = 1, offset = 0)
      raise DimensionError, "eye needs two axes, but the shape is #{shape}" if ndim < 2

      store(self.class.select(Native.eye(Bit, *shape.last(2), offset), element, 0))
    end

    private

    def inexact? = is_a?(DFloat) || is_a?(SFloat) || is_a?(ComplexArray)

    # The class in which to do arithmetic on the elements.
    def number_class = is_a?(Bit) ? Int64 : self.class
  end
end
