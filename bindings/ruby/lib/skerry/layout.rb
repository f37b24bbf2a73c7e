# frozen_string_literal: true

module Skerry
  # How the elements lie in storage. An array that isn't a view always counts as row-major.
  class NArray
    def row_major? = true
    def column_major? = false

    def contiguous? = !Native.view?(self) || packed?(Array(0...ndim).reverse)
    def fortran_contiguous? = packed?(Array(0...ndim))

    # Changes this array's own shape, and copies nothing.
    def reshape!(*extents)
      extents = new_shape(extents)
      raise OperationError, "reshape! needs a contiguous array; use reshape" unless contiguous?

      Native.take_shape(self, Axes.reshaped(self, extents))
    end

    private

    # Whether there are no gaps, when +axes+ are listed from the fastest.
    def packed?(axes)
      strides = Native.strides(self)
      return false unless strides

      step = 1
      empty? || axes.all? do |axis|
        (shape[axis] == 1 || strides[axis] == step).tap { step *= shape[axis] }
      end
    end
  end
end
