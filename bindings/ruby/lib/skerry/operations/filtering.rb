# frozen_string_literal: true

module Skerry
  # Reads the arguments that all filters share.
  module Filtering
    MOST_CHANNELS = 4

    module_function

    # As +axes+, for the method +name+, which won't guess whether a short last axis holds colours.
    def filter_axes(name, array, given, count = nil)
      if given.nil? && array.ndim > 2 && array.shape[-1] <= MOST_CHANNELS
        raise ArgumentError,
              "#{name} needs axes: for shape #{array.shape}, whose last axis may hold colours. " \
              "Give axes: #{[array.ndim - 3, array.ndim - 2]} for rows, columns and channels, " \
              "or axes: [-2, -1] for the last two"
      end
      axes(array, given, count)
    end

    # The axes that +given+ names, counted from the first and in its order. For nil they are the
    # last +count+, or else the last two, or a signal's one.
    def axes(array, given, count = nil)
      return last_axes(array, count || array.ndim.clamp(1, 2)) if given.nil?

      axes = given.is_a?(Array) ? given.map { Axes.one(array, _1) } : Axes.expand(array, given)
      raise ArgumentError, "axes: #{given.inspect} names no axis" if axes.empty?
      raise ArgumentError, "axes: #{given.inspect} names an axis twice" if axes.uniq != axes

      axes
    end

    def last_axes(array, count)
      return Array((array.ndim - count)...array.ndim) if count.between?(1, array.ndim)

      raise NArray::ShapeError, "can't filter #{count} axes of shape #{array.shape}, " \
                                "which has rank #{array.ndim}"
    end

    # +value+ as a Float. +what+ names it in errors.
    def real(what, value)
      return value.to_f if value.is_a?(Numeric) && value.real?

      raise TypeError, "#{what} must be a real number, not #{value.inspect}"
    end

    # How many axes a size or a sigma is for, if it says.
    def count(value) = (value.size if value.is_a?(Array))

    # One value for each axis, from one for all or an Array. +what+ names it in errors.
    def per_axis(what, value, axes)
      return Array.new(axes.size, value) unless value.is_a?(Array)
      return value if value.size == axes.size

      raise ArgumentError, "#{what} #{value.inspect} needs one value for each of axes #{axes}"
    end

    # The same for Integers of at least +least+.
    def sizes(what, value, axes, least = 1)
      per_axis(what, value, axes).each do |size|
        raise TypeError, "#{what} must be an Integer, not #{size.inspect}" unless size in Integer
        raise ArgumentError, "#{what} must be at least #{least}, not #{size}" if size < least
      end
    end
  end
  private_constant :Filtering
end
