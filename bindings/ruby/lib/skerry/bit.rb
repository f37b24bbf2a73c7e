# frozen_string_literal: true

module Skerry
  # An array of 0s and 1s, such as a comparison gives. Each takes a byte, but binary Strings hold
  # eight to the byte, lowest bit first.
  class Bit
    def self.from_binary(bytes, shape = nil)
      raise TypeError, "expected a String, not #{bytes.class}" unless bytes.is_a?(String)

      count = shape ? zeros(shape).size : 8 * bytes.bytesize
      needed = (count + 7) / 8
      unless bytes.bytesize == needed
        raise ArgumentError, "a #{self} of shape #{shape} takes #{needed} bytes, but " \
                             "the String has #{bytes.bytesize}"
      end
      cast(UInt8.from_binary(bytes.unpack1("b#{count}").tr("01", "\0\1"), shape))
    end

    def to_binary = [super.tr("\0\1", "01")].pack("b*")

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
