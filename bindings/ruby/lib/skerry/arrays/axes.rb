# frozen_string_literal: true

module Skerry
  # Reads the axes that a method is given, and runs operations that take one axis over several.
  module Axes
    module_function

    # The axis, counted from the first, among +rank+.
    def one(array, axis, rank = array.ndim)
      return axis % rank if axis.is_a?(Integer) && axis >= -rank && axis < rank

      raise NArray::DimensionError, "#{axis.inspect} is not an axis for shape #{array.shape}"
    end

    # The axes given as arguments or by keyword, in order; nil for all of them.
    def several(array, arguments, keyword)
      if keyword
        raise ArgumentError, "axes were given both as arguments and as axis:" if arguments[0]
      elsif arguments.empty?
        return
      end
      axes = expand(array, keyword || arguments)
      axes unless axes.empty? || axes.size == array.ndim
    end

    def expand(array, item)
      case item
      when Array then union(array, item)
      when Range then within(array, item)
      when Enumerator::ArithmeticSequence then expand(array, Array(0...array.ndim)[item])
      else [one(array, item)]
      end
    end

    def union(array, items)
      return expand(array, items[0]) if items.size == 1

      items.flat_map { |item| expand(array, item) }.uniq.sort
    end

    def within(array, range)
      last = range.end || -1
      last -= 1 if range.end && range.exclude_end?
      (one(array, range.begin || 0)..one(array, last)).to_a
    end

    # Yields an array and one axis of it, which runs through +axes+ in row-major order. The block's
    # result has that array's shape, and is returned in the original one.
    def merged(array, axes, &)
      all = Array(0...array.ndim)
      axes ||= all
      return yield(array, axes[0]) if axes.size == 1

      order = all - axes + axes
      result = over_last(array.transpose(*order), axes.size, &)
      result.transpose(*all.map { |axis| order.index(axis) }).dup
    end

    def over_last(array, count)
      shape = array.shape
      joined = [*shape[0, shape.size - count], shape.last(count).inject(1, :*)]
      Native.reshape(yield(reshaped(array, joined), joined.size - 1), shape)
    end

    def reduced_shape(shape, axes, keepdims)
      shape.filter_map.with_index do |extent, axis|
        axes.nil? || axes.include?(axis) ? keepdims && 1 : extent
      end
    end

    # Indexes one axis.
    def pick(array, axis, index) = array[*[true] * axis, index, *[true] * (array.ndim - axis - 1)]

    # A view of a range along one axis. Unlike +pick+, it takes an empty array.
    def part(array, axis, range) = array[*[true] * axis, range, false]

    # A view with at least +rank+ axes, the new ones in front.
    def lifted(array, rank) = array[*[:new] * [rank - array.ndim, 0].max, false]

    # A view in which each axis has a new one beside it, as +pair+ says.
    def interleaved(array, *pair) = array[*pair * array.ndim, false]

    # For reading only: an array with strides, whose views needn't work out positions and gather.
    def strided(array)
      selection = Native.selection_of(array)
      selection ? array.class.cast(selection.read) : array
    end

    # For reading only: it may or may not be a view.
    def reshaped(array, shape)
      (Native.reshape(array, shape) unless Native.selection_of(array)) ||
        Native.reshape(array.dup, shape)
    end
  end
  private_constant :Axes
end
