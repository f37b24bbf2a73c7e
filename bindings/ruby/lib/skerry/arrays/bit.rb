# frozen_string_literal: true

module Skerry
  # An array of 0s and 1s, such as a comparison gives. Each takes a byte, but binary Strings hold
  # eight to the byte, lowest bit first.
  class Bit
    PLACES = Array.new(8) { |place| 1 << place }.pack("C*").freeze
    private_constant :PLACES

    def self.from_binary(bytes, shape = nil)
      raise TypeError, "expected a String, not #{bytes.class}" unless bytes.is_a?(String)

      count = shape ? zeros(shape).size : 8 * bytes.bytesize
      needed = (count + 7) / 8
      unless bytes.bytesize == needed
        raise ArgumentError, "a #{self} of shape #{shape} takes #{needed} bytes, but " \
                             "the String has #{bytes.bytesize}"
      end
      unpacked(bytes, count).reshape(*shape || count)
    end

    def self.unpacked(bytes, count)
      bits = cast(UInt8.from_binary(bytes).expand_dims(1) & UInt8.from_binary(PLACES))
      Axes.part(Axes.reshaped(bits, [bits.size]), 0, 0...count)
    end
    private_class_method :unpacked

    def to_binary
      return String.new if empty?

      rows = UInt8.cast(Axes.reshaped(self, [size])).pad([0, -size % 8]).reshape(true, 8)
      rows.mulsum(UInt8.from_binary(PLACES), axis: 1).to_binary
    end

    def count_true(*axes, axis: nil, keepdims: false) = tally(:count, axes, axis, keepdims).extract
    alias count count_true
    alias count_1 count_true # rubocop:disable Naming/VariableNumber

    def count_false(...) = (~unmarked).count_true(...)
    alias count_0 count_false # rubocop:disable Naming/VariableNumber

    def any?(*axes, axis: nil, keepdims: false) = truth(tally(:any, axes, axis, keepdims))
    def none?(*axes, axis: nil, keepdims: false) = truth(~tally(:any, axes, axis, keepdims))

    # As in Numo, it is false for an empty array.
    def all?(*axes, axis: nil, keepdims: false)
      truth(tally(empty? ? :any : :all, axes, axis, keepdims))
    end

    # The row-major positions of the 1s.
    def where = Native.where(Positions.index_class(self), self)

    def where2 = [where, (~unmarked).where]

    def mask(array) = NArray.cast(array)[self]

    private

    def tally(reduction, arguments, keyword, keepdims)
      Native.reduce(reduction, Bit, self, Axes.several(self, arguments, keyword), keepdims)
    end

    def truth(result) = result.ndim.zero? ? result.extract == 1 : result
  end
end
