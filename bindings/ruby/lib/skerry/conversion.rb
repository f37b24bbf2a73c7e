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

      private

      # The class that NArray.cast chooses. The extension calls this.
      def class_for(value)
        return value.class if value.is_a?(NArray)

        arrays, items = [value].flatten.partition { |item| item.is_a?(NArray) }
        arrays << class_for_items(items).zeros if arrays.empty? || !items.empty?
        Native.promote(arrays)
      end

      def class_for_items(items)
        return Bit if !items.empty? && (items - [true, false]).empty?

        numbers = items.flat_map { |item| outline(item) }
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

    def to_f = only_element(Float).to_f
    def to_i = only_element(Integer).to_i

    # Whether the shapes and all the elements are equal. +eq+ compares element by element.
    def ==(other)
      other = NArray.cast(other) if other.is_a?(Array) || other.is_a?(Numeric)
      other.is_a?(NArray) && shape == other.shape && (empty? || eq(other).all?)
    rescue TypeError, ShapeError, CastError, RangeError
      false
    end

    private

    def only_element(wanted)
      raise TypeError, "can't convert an array of shape #{shape} to #{wanted}" unless size == 1

      self[0]
    end
  end
end
