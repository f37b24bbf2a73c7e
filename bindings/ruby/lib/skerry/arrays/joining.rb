# frozen_string_literal: true

module Skerry
  # Concatenation and products of arrays.
  class NArray
    class << self
      # An array with fewer axes than the others gains leading ones.
      def concatenate(arrays, axis: 0)
        parts = parts_of(arrays, 1)
        axis = Axes.one(parts[0], axis)
        type_for(*parts).send(:join, parts, axis)
      end

      def vstack(arrays) = concatenate(parts_of(arrays, 2))

      def hstack(arrays)
        parts = parts_of(arrays, 1)
        concatenate(parts, axis: parts[0].ndim == 1 ? 0 : 1)
      end

      def dstack(arrays)
        parts = as_arrays(arrays).map { _1.ndim < 3 ? Axes.lifted(_1, 2)[false, :new] : _1 }
        concatenate(parts, axis: 2)
      end

      def column_stack(arrays)
        parts = as_arrays(arrays).map { _1.ndim < 2 ? Axes.lifted(_1, 2).transpose : _1 }
        concatenate(parts, axis: 1)
      end

      private

      def join(parts, axis) = Native.concatenate(self, parts, axis)

      def as_arrays(arrays)
        raise TypeError, "expected an Array of arrays, not #{arrays.class}" unless arrays in Array
        raise ArgumentError, "there are no arrays to join" if arrays.empty?

        arrays.map { |part| part.is_a?(NArray) ? Axes.strided(part) : cast(part) }
      end

      def parts_of(arrays, least_rank)
        parts = as_arrays(arrays)
        rank = [least_rank, *parts.map(&:ndim)].max
        parts.map { |part| part.ndim < rank ? Axes.lifted(part, rank) : part }
      end
    end

    # The result has this array's type and rank.
    def concatenate(*arrays, axis: 0)
      return Native.concatenate(self.class, arrays.unshift(self), Axes.one(self, axis)) if
        same_rank?(arrays)

      joined = self.class.concatenate([self, *arrays], axis:)
      return joined if joined.ndim == [ndim, 1].max

      raise ShapeError, "can't join an array of #{joined.ndim} axes to shape #{shape}"
    end

    # The matrix product over the last two axes, where a vector is a row or a column as needed.
    def dot(other)
      other = other.is_a?(Array) ? as_operand(other) : NArray.cast(other)
      return scaled_sum(other) if ndim.zero? || other.ndim.zero?

      Native.matmul(Native.promote([self, other]), self, other).extract
    end

    private

    def same_rank?(arrays) = ndim.positive? && arrays.all? { _1.is_a?(NArray) && _1.ndim == ndim }

    def scaled_sum(other)
      product = NArray.asarray(unmarked * other.view)
      Native.reduce(:sum, product.class, product, [-1], false).extract
    end
  end
end
