# frozen_string_literal: true

module Skerry
  # Correlations and linear filters over any axes. All take +boundary:+ and +fill:+.
  class NArray
    # The mask's rank says how many axes there are, and +axes+ has one for each of its own. They
    # also take +mode:+ and +method:+.
    def correlate(mask, axes: nil, **options)
      Native.correlate(self, mask, axes && Filtering.axes(self, axes), false, options)
    end

    def convolve(mask, axes: nil, **options)
      Native.correlate(self, mask, axes && Filtering.axes(self, axes), true, options)
    end

    # The filters also take +type:+, the class of the result, to which it is rounded and clipped.
    def gaussian_filter(sigma, radius: nil, axes: nil, **options)
      count = Filtering.count(sigma) || Filtering.count(radius)
      axes = Filtering.filter_axes(:gaussian_filter, self, axes, count)
      radii = radius.nil? ? axes.map { -1 } : Filtering.sizes("the radius", radius, axes, 0)
      Native.gaussian_filter(self, axes, Filtering.per_axis("sigma", sigma, axes), radii, options)
    end

    def box_filter(size, columns = nil, axes: nil, **options)
      sides = columns.nil? ? size : [size, columns]
      axes = Filtering.filter_axes(:box_filter, self, axes, Filtering.count(sides))
      Native.box_filter(self, axes, Filtering.sizes("a box's side", sides, axes), options)
    end

    # The difference along +axis+, by default the last of +axes+, smoothed along the others.
    def sobel_filter(axis = nil, axes: nil, **options)
      axes = Filtering.filter_axes(:sobel_filter, self, axes, 2)
      axis = axes.fetch(-1) if axis.nil?
      raise TypeError, "the axis must be an Integer, not #{axis.inspect}" unless axis in Integer

      Native.sobel_filter(self, axes, axis, options)
    end
  end
end
