# frozen_string_literal: true

module Skerry
  # Numo fills in whatever a Ruby Array lacks, and libraries count on it to read sparse rows. Under
  # skerry/numo the extension calls this where it would otherwise raise or broadcast.
  module Padding
    DEPTH = 64

    # Numo reads what it needs from the front of a String.
    module Binary
      def from_binary(bytes, shape = nil)
        return super unless bytes.is_a?(String)

        count = shape ? zeros(shape).size : (bytes.bytesize / byte_size).floor
        super(bytes.byteslice(0, (count * byte_size).ceil), shape)
      end
    end

    module_function

    # Nested Arrays, each as long as the longest at its depth.
    def rectangular(list, type)
      extents = []
      tree = measure(list, extents, 0) { |item| number(item, type) }
      pad(tree, extents, type.const_defined?(:EPSILON) ? Float::NAN : nil)
    end

    # +list+ as an array of +target+'s shape: aligned with its first axes, and cut or padded.
    def fit(list, target)
      source = target.class.cast(list)
      return source if source.shape == target.shape || source.ndim > target.ndim

      resized(source[false, *[:new] * (target.ndim - source.ndim)], target.shape)
    end

    def resized(source, shape)
      corner = source.shape.zip(shape).map { |extents| 0...extents.min }
      source.class.zeros(shape).tap { |whole| whole[*corner, false].store(source[*corner, false]) }
    end

    # Widens +extents+ to hold +item+, and returns it as plain Arrays of what the block makes of the
    # elements.
    def measure(item, extents, depth, &)
      item = item.extract if item.is_a?(NArray)
      return yield(item) unless item in Array | NArray
      raise ArgumentError, "the Array contains itself, or is nested too deep" if depth > DEPTH

      items = item.to_a.flat_map { |part| written_out(part) }
      extents[depth] = [extents.fetch(depth, 0), items.size].max
      items.map! { |part| measure(part, extents, depth + 1, &) }
    end

    def written_out(part)
      (part in Range | Enumerator::ArithmeticSequence) ? NArray.cast(part).to_a : [part]
    end

    def number(item, type)
      return item if item in nil | true | false | Numeric

      raise TypeError, "an element of a #{type} must be a number, not a #{item.class}"
    end

    # nil stands for +missing+ as an element, and for zeros as a row.
    def pad(item, extents, missing = nil)
      return item.nil? ? missing : item if extents.empty?

      items = item.is_a?(Array) ? item : [item].compact
      Array.new(extents[0]) { |index| pad(items.fetch(index, 0), extents.drop(1), missing) }
    end

    Native.pad_with(self)
    [NArray, Bit].each { |type| type.singleton_class.prepend(Binary) }
  end
  private_constant :Padding
end
