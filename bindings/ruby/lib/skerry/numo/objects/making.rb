# frozen_string_literal: true

module Skerry
  module Objects
    # RObject's class methods.
    module Making
      def [](*items) = cast(items)
      def zeros(*shape) = new(*shape).fill(0)
      def ones(*shape) = new(*shape).fill(1)
      def eye(*shape) = new(shape.one? ? shape * 2 : shape).eye

      def cast(value)
        case value
        when self then value
        when NArray then made(value.shape, value.send(:elements))
        when Array then from_list(value)
        when Range, Enumerator::ArithmeticSequence then cast(NArray.cast(value))
        else made([], [value])
        end
      end

      def asarray(value) = (value in Numeric | NArray) ? super : cast(value)
      def linspace(first, last, count = 100) = cast(DFloat.linspace(first, last, count))
      def minimum(a, b, nan: false) = cast(a).send(:extreme_with, b, :<, nan)
      def maximum(a, b, nan: false) = cast(a).send(:extreme_with, b, :>, nan)

      private

      def made(shape, elements) = new(shape).send(:fill_slots, nil, elements)

      def from_list(list)
        return made([list.size], list) if
          list.none? { |item| item in Array | NArray | Range | Enumerator::ArithmeticSequence }

        shape = []
        tree = Padding.measure(list, shape, 0, &:itself)
        made(shape, Padding.pad(tree, shape).flatten(shape.size - 1))
      end

      def join(parts, axis) = rearranged(parts) { |numbers| NArray.concatenate(numbers, axis:) }

      # Gives each element of +arrays+ a number, and puts it where the block puts that.
      def rearranged(arrays)
        elements = []
        numbers = arrays.map do |array|
          (Native.host_positions(array.shape) + elements.size).tap do
            elements.concat(array.send(:elements))
          end
        end
        placed = yield numbers
        made(placed.shape, placed.send(:elements).map! { |number| elements[number] })
      end
    end
  end
end
