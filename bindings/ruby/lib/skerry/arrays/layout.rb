# frozen_string_literal: true

module Skerry
  # How the elements lie in storage. An array that isn't a view always counts as row-major.
  class NArray
    def row_major? = true
    def column_major? = false

    def fortran_contiguous? = transpose.contiguous?

    # Changes this array's own shape, and copies nothing.
    def reshape!(*extents)
      extents = new_shape(extents)
      raise OperationError, "reshape! needs a contiguous array; use reshape" unless contiguous?

      Native.take_shape(self, Axes.reshaped(self, extents))
    end
  end
end
