# frozen_string_literal: true

module Skerry
  # Between an array's values and a picture's.
  module Pictures
    FORMATS = { UInt8 => :uchar, Int8 => :char, UInt16 => :ushort, Int16 => :short,
                UInt32 => :uint, Int32 => :int, SFloat => :float, DFloat => :double,
                SComplex => :complex, DComplex => :dpcomplex }.freeze
    INEXACT = [SFloat, DFloat, SComplex, DComplex].freeze
    # The value of white in each type that a file can hold.
    WHITES = { UInt8 => 255, UInt16 => 65_535, SFloat => 1 }.freeze
    # libvips's limit on a side.
    LONGEST_SIDE = 10_000_000

    module_function

    def array_of(image)
      raise TypeError, "expected a Vips::Image, not #{image.class}" unless image in ^(vips::Image)

      shape = [image.height, image.width, *(image.bands if image.bands > 1)]
      FORMATS.key(image.format).from_binary(bytes_of(image), shape)
    end

    # Older versions of the gem miss that libvips failed to decode, and read from a null pointer.
    def bytes_of(image)
      image.write_to_memory
    rescue FFI::NullPointerError
      raise vips::Error
    end

    # As +type+, unless that would change values.
    def widened(array, type)
      return type.cast(array) if type.equal?(NArray) || holds?(type, array.class)

      raise NArray::CastError, "the picture is of #{array.class}, which #{type} can't hold: " \
                               "ask NArray for it, and then scale it"
    end

    def holds?(type, stored)
      return true if INEXACT.any? { type <= _1 }
      return false if type <= Bit || INEXACT.include?(stored)

      (type::MIN..type::MAX).cover?(stored::MIN..stored::MAX)
    end

    def image_of(array)
      rows, columns, channels = picture_shape(array)
      array = UInt8.cast(array) * 255 if array.is_a?(Bit)
      format = FORMATS.find { |type, _| array.is_a?(type) }&.last
      raise TypeError, "libvips has no type like #{array.class}: cast it first" unless format

      vips::Image.new_from_memory_copy(array.to_binary, columns, rows, channels, format)
                 .copy(interpretation: colour_space(format, channels))
    end

    def picture_shape(array)
      unless array.ndim.between?(2, 3) && array.shape.all? { _1.between?(1, LONGEST_SIDE) }
        raise NArray::ShapeError, "a picture is rows by columns, or those by channels, with 1 to " \
                                  "#{LONGEST_SIDE} of each, not shape #{array.shape}"
      end
      [*array.shape, 1].first(3)
    end

    def colour_space(format, channels)
      return :multiband if channels > 4

      (format == :ushort ? %i[grey16 rgb16] : %i[b-w srgb])[channels > 2 ? 1 : 0]
    end

    # From black to white, if the array's type says what those are.
    def own_range(array)
      case array
      when Bit then 0..1
      when UInt8, UInt16 then 0..array.class::MAX
      end
    end

    # What a file gets, as docs/pictures.md says.
    def pixels(array, range, type)
      check_savable(array, type)
      type ||= array.is_a?(UInt16) ? UInt16 : UInt8
      return array if range.nil? && array.is_a?(type)

      range ||= own_range(array) unless type == SFloat
      converted(DFloat.cast(array), range, type)
    end

    def converted(values, range, type)
      values = scaled(values, range) * WHITES[type] if range
      type.cast(type == SFloat ? values : values.clip(0, WHITES[type]).rint)
    end

    def check_savable(array, type)
      if picture_shape(array).last > 4
        raise NArray::ShapeError, "a picture has at most 4 channels, along its last axis, " \
                                  "so shape #{array.shape} isn't one"
      end
      raise TypeError, "a complex array isn't a picture: take its abs, real or imag" if
        array in SComplex | DComplex
      raise ArgumentError, "type: must be UInt8, UInt16 or SFloat, not #{type.inspect}" unless
        type.nil? || WHITES.key?(type)
    end

    # From 0 for black to 1 for white. Halves keep a range as wide as a Float's from overflowing.
    def scaled(values, range)
      black, white = (range == :auto ? finite_extremes(values) : ends_of(range)).map { _1 / 2.0 }
      ((values / 2) - black) / (white == black ? 1 : white - black)
    end

    def finite_extremes(values)
      finite = values[values.isfinite]
      finite.empty? ? [0, 1] : finite.minmax
    end

    def ends_of(range)
      ends = range.is_a?(Range) ? [range.begin, range.end] : []
      return ends if (ends in [Numeric, Numeric]) && ends.all?(&:finite?) && ends[0] != ends[1]

      raise ArgumentError, "range: must be :auto, or black..white with two different finite " \
                           "numbers, not #{range.inspect}"
    end
  end
end
