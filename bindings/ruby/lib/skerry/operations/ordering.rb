# frozen_string_literal: true

module Skerry
  # Sorting, and finding the extremes. The +_index+ methods give positions in the whole array, and
  # the +arg+ methods count along the reduced axes.
  class NArray
    # NaN sorts last, whatever +nan:+ says.
    def sort(*axes, axis: nil, nan: false) # rubocop:disable Lint/UnusedMethodArgument
      axes = reduced_axes(axes, axis)
      deliver { Axes.merged(self, axes) { |values, along| Native.sort(values, along) } }
    end

    def sort_index(*axes, axis: nil, nan: false) # rubocop:disable Lint/UnusedMethodArgument
      axes = reduced_axes(axes, axis)
      return Positions.narrowed(self, Native.sort_indices(self, 0)) if ndim == 1

      inner = Axes.merged(self, axes) { |values, along| Native.sort_indices(values, along) }
      Positions.result(self, Positions.from_inner(shape, axes, inner))
    end

    # The indices along one axis that would sort it, or for nil the positions that would sort all.
    def argsort(along = -1, axis: along)
      return in_a_row.argsort unless axis

      Positions.narrowed(self, Native.sort_indices(self, Axes.one(self, axis)))
    end

    def argmin(*axes, axis: nil, keepdims: false, nan: false)
      find_along(nan ? :argmin : :argfmin, reduced_axes(axes, axis), keepdims)
    end

    def argmax(*axes, axis: nil, keepdims: false, nan: false)
      find_along(nan ? :argmax : :argfmax, reduced_axes(axes, axis), keepdims)
    end

    def min_index(*axes, axis: nil, keepdims: false, nan: false)
      find_position(nan ? :argmin : :argfmin, reduced_axes(axes, axis), keepdims)
    end

    def max_index(*axes, axis: nil, keepdims: false, nan: false)
      find_position(nan ? :argmax : :argfmax, reduced_axes(axes, axis), keepdims)
    end

    private

    def find_along(reduction, axes, keepdims)
      Positions.result(self, Native.reduce(reduction, self.class, self, axes, keepdims))
    end

    def find_position(reduction, axes, keepdims)
      return find_along(reduction, nil, keepdims) unless axes

      inner = Native.reduce(reduction, self.class, self, axes, true)
      found = Positions.result(self, Positions.from_inner(shape, axes, inner))
      keepdims ? found : found.reshape(shape.reject.with_index { |_, axis| axes.include?(axis) })
    end
  end
end
