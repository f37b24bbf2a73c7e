# frozen_string_literal: true

# The constants that describe each element type.
module Skerry
  bits = { Bit => 1, Int8 => 8, Int16 => 16, Int32 => 32, Int64 => 64, UInt8 => 8, UInt16 => 16,
           UInt32 => 32, UInt64 => 64, SFloat => 32, DFloat => 64, SComplex => 64, DComplex => 128 }
  limits = { SFloat => [2.0**-126, (2 - (2.0**-23)) * (2.0**127), 2.0**-23],
             DFloat => [Float::MIN, Float::MAX, Float::EPSILON] }
  limits.update(SComplex => limits[SFloat], DComplex => limits[DFloat])
  [Int8, Int16, Int32, Int64].each { limits[_1] = [-(2**(bits[_1] - 1)), (2**(bits[_1] - 1)) - 1] }
  [UInt8, UInt16, UInt32, UInt64].each { limits[_1] = [0, (2**bits[_1]) - 1] }

  bits.each do |type, width|
    type.const_set(:ELEMENT_BIT_SIZE, width)
    type.const_set(:ELEMENT_BYTE_SIZE, width == 1 ? 0.125 : width / 8)
    type.const_set(:CONTIGUOUS_STRIDE, [width / 8, 1].max)
    limits[type]&.zip(%i[MIN MAX EPSILON]) { |value, name| type.const_set(name, value) }
    upcasts = bits.keys.to_h { |other| [other, Native.promote_types(type, other)] }
    inexact = type.const_defined?(:EPSILON) ? type : DFloat
    upcasts.update(Array => type, Integer => type, Float => inexact,
                   Complex => Native.promote_types(inexact, SComplex))
    type.const_set(:UPCAST, upcasts.freeze)
  end
end
