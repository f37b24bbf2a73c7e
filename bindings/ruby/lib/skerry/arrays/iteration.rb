# frozen_string_literal: true

module Skerry
  # Running a block over the elements, in row-major order. They are fetched all at once, and one at
  # a time only after the block has written to the array.
  class NArray
    def each
      return to_enum(:each) { size } unless block_given?

      writes = Native.writes(self)
      elements.each_with_index do |element, position|
        yield Native.writes(self) == writes ? element : self[position]
      end
      self
    end

    # Yields each element followed by its index on every axis.
    def each_with_index
      return to_enum(:each_with_index) { size } unless block_given?

      extents = ndim.zero? ? [1] : shape
      index = [0] * extents.size
      each do |element|
        yield [element, *index]
        advance(index, extents)
      end
    end

    # The block's values are cast to this array's type.
    def map(&) = block_given? ? collected(:each, &) : to_enum(:map) { size }

    def map_with_index(&)
      block_given? ? collected(:each_with_index, &) : to_enum(:map_with_index) { size }
    end

    def each_over_axis(axis = 0)
      return to_enum(:each_over_axis, axis) unless block_given?

      array = NArray.asarray(self)
      axis = Axes.one(array, axis)
      array.shape[axis].times { |index| yield Axes.pick(array, axis, index) }
      self
    end

    private

    def elements = Axes.reshaped(self, [size]).to_a

    def advance(index, extents)
      axis = index.size - 1
      while (index[axis] += 1) == extents[axis] && axis.positive?
        index[axis] = 0
        axis -= 1
      end
    end

    def collected(iterator)
      values = []
      public_send(iterator) { |item| values << yield(item) }
      deliver { self.class.cast(values).reshape!(shape) }
    end
  end
end
