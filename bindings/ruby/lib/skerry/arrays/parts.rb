# frozen_string_literal: true

module Skerry
  # The real and imaginary parts, as any array has them. ComplexArray has the complex types' own.
  class NArray
    # Complex numbers from their parts, which broadcast. The class gives the precision, or on NArray
    # the operands do.
    def self.complex(real, imag)
      type = type_for(real, imag)
      Native.apply(:complex, type <= SFloat || type <= SComplex ? SFloat : DFloat, real, imag)
    end

    # These three give new arrays of a real type.
    def real = dup
    def imag = new_zeros
    def arg = Native.apply(:angle, float_class, self)
    def angle = arg

    def real=(values)
      store(values)
    end

    def imag=(_values)
      raise TypeError, "a #{self.class} of shape #{shape} has no imaginary parts to set"
    end

    # rubocop:disable Naming/AccessorMethodName
    def set_real(values) = (self.real = values)
    def set_imag(values) = (self.imag = values)
    # rubocop:enable Naming/AccessorMethodName

    def conj = view
    def conjugate = conj

    # The product with i. As in Numo, a real array gives itself.
    def im = view

    protected

    # For reading only.
    def parts = is_a?(ComplexArray) ? [real, imag] : [unmarked]

    private

    def real_class = self.class
  end
end
