# frozen_string_literal: true

module Skerry
  module Objects
    # Reading and writing an RObject's elements.
    module Elements
      def initialize(*shape)
        take_shape(Native.host_positions(shape.flatten))
      end

      def length = size
      def total = size
      def rank = ndim
      def device = "cpu"
      def byte_size = size * self.class.byte_size
      def inplace! = mark_inplace(true)
      def out_of_place! = mark_inplace(false)
      alias not_inplace! out_of_place!

      def extract = ndim.zero? ? self[0] : self
      def to_a = ndim < 2 ? elements : nested(elements, shape)

      def each
        return to_enum(:each) { size } unless block_given?

        (listed_positions || size.times).each { |position| yield owner.slot(position) }
        self
      end

      def store(value)
        source = value.is_a?(Array) ? Padding.fit(value, self) : self.class.cast(value)
        assign(source.without_leading_ones(ndim).elements_as(shape))
      end

      def fill(value) = assign(Array.new(size, value))
      def free = view? ? self : fill(nil)
      def seq(start = 0, step = 1) = assign(Array.new(size) { (start || 0) + ((step || 1) * _1) })
      alias indgen seq

      def logseq(start, step, base = 10) = assign(Array.new(size) { base**(start + (step * _1)) })
      def eye(element = 1, offset = 0) = tap { fill(0).diagonal(offset).store(element) }

      def rand(*bounds)
        store((bounds.any? && bounds.all?(Integer) ? Int64 : DFloat).new(shape).rand(*bounds))
      end

      def ==(other)
        other = self.class.cast(other)
        shape == other.shape && elements == other.elements
      end

      def inspect
        empty? ? "#{heading}(empty)" : "#{heading}\n#{Inspection.new(self, &:inspect)}"
      end

      def marshal_dump = [1, shape, 0, elements]

      def marshal_load(data)
        raise ArgumentError, "this isn't an RObject's Marshal data, version 1" unless
          data in [1, Array, Integer, Array]

        initialize(data[1])
        raise ArgumentError, "shape #{shape} has no room for #{data[3].size} elements" unless
          data[3].size == size

        assign(data[3])
      end

      protected

      def elements = owner.slots(listed_positions)

      # The same, after broadcasting.
      def elements_as(extents)
        return elements if shape == extents
        return Array.new(extents.inject(1, :*), self[0]) if ndim.zero?

        broadcast_to(extents).elements
      end

      def without_leading_ones(rank)
        extra = shape.first([ndim - rank, 0].max)
        extra.any? && extra.all?(1) ? reshape(*shape.last(rank)) : self
      end

      def assign(values)
        check_writable
        owner.fill_slots(listed_positions, values)
        self
      end

      private

      def initialize_copy(original) = take_shape(original).fill_slots(nil, original.elements)
      def view? = !view_positions.nil?
      def listed_positions = view_positions&.send(:elements)
      def like(values, extents = shape) = self.class.send(:made, extents, values)
      def text_of(element, pattern) = pattern ? Kernel.format(pattern, element) : element.to_s

      def check_writable
        raise FrozenError.new("can't write to a frozen #{self.class}", receiver: self) if
          frozen? || owner.frozen?
      end

      def nested(values, extents)
        return values if extents.one?

        step = extents.drop(1).inject(:*)
        Array.new(extents[0]) { |index| nested(values[index * step, step], extents.drop(1)) }
      end

      def collected(iterator)
        values = []
        public_send(iterator) { |item| values << yield(item) }
        deliver { like(values) }
      end
    end
  end
end
