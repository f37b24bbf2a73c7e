# frozen_string_literal: true

module Skerry
  # Discrete Fourier transforms, with the names, options and values of numpy.fft. Each takes an
  # array, or anything that NArray.cast does.
  module FFT
    class << self
      # The array is cropped or padded with zeros to +n+ along the axis. +norm+ names the direction
      # that is divided by n: :backward, :forward, or :ortho for both by its root.
      def fft(a, n: nil, axis: -1, norm: nil) = along(:fft, a, n, axis, norm)
      def ifft(a, n: nil, axis: -1, norm: nil) = along(:ifft, a, n, axis, norm)

      # The first n / 2 + 1 frequencies of real samples, and the +n+ samples that have them.
      def rfft(a, n: nil, axis: -1, norm: nil) = along(:rfft, a, n, axis, norm)
      def irfft(a, n: nil, axis: -1, norm: nil) = along(:irfft, a, n, axis, norm)

      # +s+ has a length for each axis, or -1 for its extent. The real forms halve the last axis.
      def fft2(a, s: nil, axes: [-2, -1], norm: nil) = transform(:fft, a, s, axes, norm)
      def ifft2(a, s: nil, axes: [-2, -1], norm: nil) = transform(:ifft, a, s, axes, norm)
      def rfft2(a, s: nil, axes: [-2, -1], norm: nil) = transform(:rfft, a, s, axes, norm)
      def irfft2(a, s: nil, axes: [-2, -1], norm: nil) = transform(:irfft, a, s, axes, norm)

      # Without +axes+ they take all of them, or as many of the last as +s+ has lengths.
      def fftn(a, s: nil, axes: nil, norm: nil) = transform(:fft, a, s, axes, norm)
      def ifftn(a, s: nil, axes: nil, norm: nil) = transform(:ifft, a, s, axes, norm)
      def rfftn(a, s: nil, axes: nil, norm: nil) = transform(:rfft, a, s, axes, norm)
      def irfftn(a, s: nil, axes: nil, norm: nil) = transform(:irfft, a, s, axes, norm)

      # The frequency of each element of a transform of +n+ samples. Their spacing may also be given
      # as +d:+.
      def fftfreq(n, spacing = 1, d: spacing, type: DFloat)
        Native.frequencies(type, whole(n), d, false)
      end

      def rfftfreq(n, spacing = 1, d: spacing, type: DFloat)
        Native.frequencies(type, whole(n), d, true)
      end

      # Rolls frequency 0 to the middle of each axis, and back.
      def fftshift(a, axes: nil) = shift(a, axes, false)
      def ifftshift(a, axes: nil) = shift(a, axes, true)

      private

      def along(kind, a, n, axis, norm) = transform(kind, a, n && [whole(n)], [axis], norm)

      def transform(kind, a, lengths, axes, norm)
        a = NArray.cast(a)
        lengths &&= Array(lengths)
        axes = axes_of(a, axes || (lengths && Array(-lengths.size..-1)))
        lengths &&= lengths_along(a, axes, lengths)
        Native.fft(kind, a, axes, lengths, norm.is_a?(String) ? norm.to_sym : norm || :backward)
      end

      # In the order given, which decides the axis that a real transform halves.
      def axes_of(a, axes)
        case axes
        when nil then Array(0...a.ndim)
        when Array then axes.map { |axis| Axes.one(a, axis) }
        else Axes.expand(a, axes)
        end
      end

      def lengths_along(a, axes, lengths)
        raise ArgumentError, "#{lengths.size} lengths were given for #{axes.size} axes" if
          lengths.size != axes.size

        lengths.zip(axes).map { |length, axis| length == -1 ? a.shape[axis] : whole(length) }
      end

      def whole(length)
        raise TypeError, "a length is an Integer, not #{length.inspect}" unless length in Integer
        raise ArgumentError, "a length must be at least 1, not #{length}" if length < 1

        length
      end

      def shift(a, axes, inverse)
        a = NArray.cast(a)
        Native.fft_shift(a, axes_of(a, axes), inverse)
      end
    end
  end
end
