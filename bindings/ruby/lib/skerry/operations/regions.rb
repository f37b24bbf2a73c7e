# frozen_string_literal: true

module Skerry
  # The labels from 1 to +count+ of an array. Each measure is an array with label 1 at index 0.
  class Regions
    # In the order of skr_measure.
    MEASURES = %i[area sum mean min max centroid bounding_box].freeze
    private_constant :MEASURES

    attr_reader :labels, :count

    # Without a count, it takes the greatest label.
    def initialize(labels, count = nil)
      @labels = labels.is_a?(NArray) ? labels : NArray.cast(labels)
      if [SFloat, DFloat, SComplex, DComplex].include?(@labels.class)
        raise TypeError, "labels must be integers or bits, not #{@labels.class}"
      end

      @count = count || greatest_label
      return if @count.is_a?(Integer) && !@count.negative?

      raise ArgumentError, "the count of labels can't be #{count.inspect}"
    end

    def area = measure(:area)
    def sum(values) = measure(:sum, values)
    def mean(values) = measure(:mean, values)
    def min(values) = measure(:min, values)
    def max(values) = measure(:max, values)

    # Of shape [count, ndim].
    def centroid(weights = nil) = measure(:centroid, weights)

    # Of shape [count, 2, ndim]: the least index along each axis, and one past the greatest.
    def bounding_box = measure(:bounding_box)

    # Each label's box as a Range for each axis, or nil if no element has that label.
    def ranges
      bounding_box.to_a.map do |firsts, ends|
        firsts.zip(ends).map { |first, stop| first...stop } unless ends[0].zero?
      end
    end

    def inspect = "#<#{self.class} count=#{count} shape=#{labels.shape}>"

    private

    def greatest_label
      return 0 if labels.empty?

      [(labels.is_a?(Bit) ? UInt8.cast(labels) : labels).max, 0].max
    end

    def measure(name, values = nil)
      values = NArray.cast(values) unless values.nil? || values.is_a?(NArray)
      Native.measure_labels(MEASURES.index(name), labels, count, values)
    end
  end

  # The connected regions of a mask, in which every element but zero is foreground.
  class NArray
    # The Int32 labels, with 0 for the background, and their count.
    def label(connectivity: 1) = Native.label(self, connectivity)

    # The foreground, and all background that can't reach an edge.
    def fill_holes(connectivity: 1) = Native.fill_holes(self, connectivity)

    # The distance to the nearest background. +sampling+ is a spacing, or one for each axis.
    def distance_transform(sampling: nil, type: DFloat)
      Native.distance_transform(type, self, Array(sampling))
    end

    # The regions that these labels mark, to be measured.
    def regions(count = nil) = Regions.new(self, count)
  end
end
