# frozen_string_literal: true

module Skerry
  # Triangles, diagonals and products. A matrix is the last two axes.
  class NArray
    class << self
      # These three give row-major positions in a matrix.
      def triu_indices(rows, columns, offset = 0) = (diagonals(rows, columns) >= offset).where
      def tril_indices(rows, columns, offset = 0) = (diagonals(rows, columns) <= offset).where

      def diag_indices(rows, columns, offset = 0)
        top = [-offset, 0].max
        count = [rows, columns - offset].min - top
        type = Bit.new(rows, columns).size < 2**31 ? Int32 : Int64
        count.positive? ? type.new(count).seq((top * (columns + 1)) + offset, columns + 1) : type[]
      end

      private

      # The offset of the diagonal that each element is on.
      def diagonals(rows, columns) = Int64.new(columns).seq - Int64.new(rows, 1).seq
    end

    def triu_indices(offset = 0) = NArray.triu_indices(*matrix_shape, offset)
    def tril_indices(offset = 0) = NArray.tril_indices(*matrix_shape, offset)
    def diag_indices(offset = 0) = NArray.diag_indices(*matrix_shape, offset)

    def triu(offset = 0) = keeping(diagonals >= offset)
    def tril(offset = 0) = keeping(diagonals <= offset)
    def triu!(offset = 0) = Native.exclusively(self) { store(triu(offset)) }
    def tril!(offset = 0) = Native.exclusively(self) { store(tril(offset)) }

    # Square matrices with the last axis on a diagonal.
    def diag(offset = 0)
      side = shape.fetch(-1, 1) + offset.abs
      self.class.zeros(*shape[...-1], side, side).tap { _1.diagonal(offset).store(self) }
    end

    def trace(offset = nil, axes = nil, nan: false) = diagonal(offset, axes).sum(axis: -1, nan:)

    def inner(other, axis: -1) = mulsum(other, axis:)

    # Pairs every element along one axis with every element of +other+ along the same one.
    def outer(other, axis: nil)
      other = NArray.cast(other)
      return Axes.lifted(self, 0).expand_dims(-1) * other.view if other.ndim.zero?

      back = axis ? Axes.one(self, axis) - [ndim, other.ndim].max : -1
      expand_dims(back) * other.expand_dims(back - 1)
    end

    def kron(other)
      other = NArray.cast(other)
      rank = [ndim, other.ndim].max
      left, right = [self, other].map { |array| Axes.lifted(array, rank) }
      blocks = Axes.interleaved(left, true, :new) * Axes.interleaved(right, :new, true)
      blocks.reshape(left.shape.zip(right.shape).map { |pair| pair.inject(:*) })
    end

    private

    def matrix_shape
      return shape.last(2) if ndim >= 2

      raise ShapeError, "a matrix needs two axes, but the shape is #{shape}"
    end

    # A batch shares one mask.
    def keeping(mask) = self.class.select(ndim > 2 ? mask.eval : mask, self, 0)
    def diagonals = NArray.send(:diagonals, *matrix_shape)
  end
end
