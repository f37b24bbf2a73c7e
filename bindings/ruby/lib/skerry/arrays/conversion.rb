# frozen_string_literal: true

module Skerry
  # Conversion between types, and to and from Ruby's values.
  class NArray
    class << self
      # As +cast+, but a number gives an array of one element.
      def asarray(value)
        array = cast(value)
        array.ndim.zero? ? array.expand_dims(0) : array
      end

      def array_type(value) = class_for(value)
      def array_shape(value) = NArray.cast(value).shape
      def new_like(value) = (equal?(NArray) ? class_for(value) : self).new(array_shape(value))

      # The class of a result, given the other operand's.
      def upcast(other) = self::UPCAST[other]

      private

      # The extension calls these three, for a value, an operand and an index that it doesn't know.
      def import(value) = Exchange.import(value)
      def adopt(value) = Exchange.numo?(value) ? Exchange.from_numo(value) : value

      # Only +inspect+ tells what <tt>(0..-1).each</tt> enumerates.
      def range_behind(index)
        return unless index.is_a?(Enumerator)

        match = /\A#<Enumerator: (-?\d+)(\.{2,3})(-?\d+)?:each>\z/.match(index.inspect)
        Range.new(match[1].to_i, match[3]&.to_i, match[2].size == 3) if match
      end

      # The class that NArray.cast chooses. The extension calls this.
      def class_for(value)
        return value.class if value.is_a?(NArray)

        arrays, items = [value].flatten.map { adopt(_1) }.partition { |item| item.is_a?(NArray) }
        arrays << class_for_items(items).zeros if arrays.empty? || !items.empty?
        Native.promote(arrays)
      end

      def class_for_items(items)
        return Bit if !items.empty? && (items - [true, false]).empty?

        class_for_numbers(items.flat_map { |item| outline(item) })
      end

      def class_for_numbers(numbers)
        return DComplex if numbers.any?(Complex)
        return DFloat unless numbers.all?(Integer)

        numbers.all? { |number| number.bit_length < 32 } ? Int32 : Int64
      end

      # The values that decide which type an item needs.
      def outline(item)
        case item
        when Range then [item.begin, item.end]
        when Enumerator::ArithmeticSequence then [item.begin, item.end, item.step]
        else [item]
        end
      end
    end

    def cast_to(type)
      raise TypeError, "#{type.inspect} is not an array class" unless
        type.is_a?(Class) && type <= NArray

      type.cast(self)
    end

    def coerce_cast(_type) = nil

    def to_c = only_element(Complex).to_c
    def to_f = only_element(Float).to_f
    def to_i = only_element(Integer).to_i

    # Whether the shapes and all the elements are equal. +eq+ compares element by element.
    def ==(other)
      other = (other in Array | Numeric) ? as_operand(other) : NArray.send(:adopt, other)
      other.is_a?(NArray) && shape == other.shape && (empty? || unmarked.eq(other.view).all?)
    rescue TypeError, ShapeError, CastError, RangeError, NotSupportedError
      false
    end

    private

    # Ruby's numbers take this array's type, or its complex form if they need that.
    def as_operand(value)
      ((value in Array | Complex) ? Native.promote([self, value]) : self.class).cast(value)
    end

    def only_element(wanted)
      raise TypeError, "can't convert an array of shape #{shape} to #{wanted}" unless size == 1

      self[0]
    end
  end
end
