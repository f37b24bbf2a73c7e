# frozen_string_literal: true

module Skerry
  # One call of a filter that picks by rank, or of morphology.
  class Morphology
    def initialize(name, image, size, options)
      @name = name
      @image = image
      @size = size
      @mask = mask_of(options[:footprint])
      @axes = options[:axes]
      @rules = options.except(:footprint, :axes)
    end

    # +operation+ and +amount+ are as Native.pick takes them.
    def filter(operation, amount = 1)
      raise ArgumentError, "#{@name} needs a size or a footprint:" if @size.nil? && @mask.nil?

      pick(operation, amount, **@rules)
    end

    def morph(iterations)
      Filtering.sizes("iterations", [iterations], [0])
      @axes ||= Filtering.last_axes(@image, @image.ndim) if axis_count == @image.ndim
      pick(@name, iterations, boundary: @image.is_a?(Bit) ? :fill : :symmetric, **@rules)
    end

    private

    def axis_count = @mask&.ndim || Filtering.count(@size)

    def mask_of(footprint)
      return if footprint.nil?
      raise ArgumentError, "give a size or a footprint:, not both" unless @size.nil?
      return footprint if footprint.is_a?(NArray)
      return NArray.cast(footprint) if footprint.is_a?(Array)

      raise TypeError, "a footprint must be an NArray or an Array, not #{footprint.inspect}"
    end

    def pick(operation, amount, boundary: :symmetric, fill: 0, type: nil)
      axes = Filtering.filter_axes(@name, @image, @axes, axis_count)
      sides = Filtering.sizes("a size", @size, axes) unless @size.nil?
      fill = fill ? 1 : 0 if @image.is_a?(Bit) && (fill in true | false)
      Native.pick(operation, amount, @image, axes, sides, @mask, boundary, fill,
                  type || @image.class)
    end
  end
  private_constant :Morphology

  # Filters that pick one element of each window, and morphology. See docs/morphology.md.
  class NArray
    def median_filter(size = nil, **options)
      Morphology.new(:median_filter, self, size, options).filter(:percentile, 50)
    end

    def percentile_filter(percent, size = nil, **options)
      percent = Filtering.real("the percentile", percent)
      Morphology.new(:percentile_filter, self, size, options).filter(:percentile, percent)
    end

    def minimum_filter(size = nil, **options)
      Morphology.new(:minimum_filter, self, size, options).filter(:erode)
    end

    def maximum_filter(size = nil, **options)
      Morphology.new(:maximum_filter, self, size, options).filter(:maximum)
    end

    def erode(size = nil, iterations: 1, **options)
      Morphology.new(__callee__, self, size, options).morph(iterations)
    end
    alias dilate erode
    alias opening erode
    alias closing erode
  end
end
