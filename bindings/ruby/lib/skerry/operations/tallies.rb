# frozen_string_literal: true

module Skerry
  # Counting elements into bins, and adding values at indices.
  class NArray
    # How often each number from 0 up occurs along the last axis, or the sum of its weights.
    def bincount(weights = nil, minlength: 0)
      raise TypeError, "`bincount` isn't defined for #{self.class}" if inexact?
      raise ShapeError, "can't count an empty array, of shape #{shape}" if empty?
      raise ArgumentError, "minlength #{minlength} is negative" if minlength&.negative?

      Native.bincount(totals_class(weights), self, as_weights(weights), minlength || 0)
    end

    # The totals of the bins, and their edges. +bins+ is a number of equal ones over +range+, which
    # is by default the elements' own, or a list of edges.
    def histogram(bins = 10, range: nil, weights: nil)
      given = [totals_class(weights), self, as_weights(weights)]
      return Native.histogram(*given, bins, *range_ends(range)) if bins.is_a?(Integer)
      raise ArgumentError, "a histogram takes edges or a range, but not both" if range

      edges = bins.is_a?(NArray) ? bins.dup : comparable(bins)
      [Native.histogram_by_edges(*given, edges), edges]
    end

    # Adds +values+ to the elements at +indices+, as often as each is named. Without an axis they
    # are row-major positions.
    def scatter_add(indices, values, axis: nil)
      indices = Int64.cast(indices) unless indices.is_a?(NArray)
      axis &&= Axes.one(self, axis)
      return Native.scatter_add(self, indices, axis, values) unless Native.selection_of(self)

      Native.exclusively(self) { store(Native.scatter_add(dup, indices, axis, values)) }
    end

    private

    def as_weights(weights) = weights.nil? || weights.is_a?(NArray) ? weights : DFloat.cast(weights)

    def totals_class(weights)
      return size < 2**32 ? UInt32 : UInt64 unless weights

      weights.is_a?(SFloat) ? SFloat : DFloat
    end

    def range_ends(range)
      case range
      in nil then [nil, nil]
      in [Numeric, Numeric] then range
      in Range if range.begin && range.end && !range.exclude_end? then [range.begin, range.end]
      else raise ArgumentError, "a range is first..last or [first, last], not #{range.inspect}"
      end
    end
  end
end
