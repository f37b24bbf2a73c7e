# frozen_string_literal: true

module Skerry
  # Libraries ask +respond_to?+ whether a type has an operation, so each type loses the methods that
  # could only raise. Calling one is still a TypeError.
  module Lacking
    OF_FLOATS = %i[copysign isfinite isinf isnan isneginf isposinf modf rand_norm signbit].freeze
    OF_INTEGERS = %i[& | ^ ~ << >> bincount].freeze
    OF_REALS =
      (%i[% < <= > >= ge gt le lt divmod min modf signbit] + ComplexArray::ORDERED).freeze
    OF_NUMBERS = %i[+ - * / % ** -@ << >> abs ceil clip divmod floor mulsum poly pow ptp reciprocal
                    rint round sign square trunc].freeze

    def method_missing(name, ...) # rubocop:disable Style/MissingRespondToMissing
      return super unless NArray.public_method_defined?(name) && !respond_to?(name)

      advice = ", which has no order; use real, imag or abs" if
        is_a?(ComplexArray) && !(OF_INTEGERS + %i[% divmod modf signbit]).include?(name)
      raise TypeError, "`#{name}` isn't defined for #{self.class}#{advice}"
    end

    { [Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64] => OF_FLOATS,
      [SFloat, DFloat] => OF_INTEGERS, [SComplex, DComplex] => OF_INTEGERS | OF_REALS,
      [Bit] => OF_FLOATS | OF_NUMBERS }.each do |types, names|
      types.each { |type| type.include(self).undef_method(*names) }
    end
  end
  private_constant :Lacking
end
