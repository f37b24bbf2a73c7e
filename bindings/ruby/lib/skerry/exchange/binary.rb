# frozen_string_literal: true

module Skerry
  # Bytes: their order, and Marshal in Numo's format. As in Numo, swapping changes the elements'
  # values, and the array only remembers that it was done.
  class NArray
    MARSHAL_VERSION = 1
    SWAPPED_FLAG = 1
    private_constant :MARSHAL_VERSION, :SWAPPED_FLAG

    class << self
      def byte_size = self::ELEMENT_BYTE_SIZE
      def from_string(...) = from_binary(...)
    end

    def byte_size = (size * self.class.byte_size).ceil
    def to_string = to_binary

    # Reads the elements from +bytes+, and returns how many bytes that took.
    def store_binary(bytes, offset = 0)
      raise TypeError, "expected a String, not #{bytes.class}" unless bytes.is_a?(String)
      raise ArgumentError, "offset #{offset} is outside the String" unless
        offset.between?(0, bytes.bytesize)

      store(self.class.from_binary(bytes.byteslice(offset, byte_size), shape))
      byte_size
    end

    def byte_swapped? = @swapped || false
    def host_order? = !byte_swapped?
    alias little_endian? host_order?
    alias vacs_order? host_order?
    alias network_order? byte_swapped?

    # The parts of a complex number stay in their places.
    def swap_byte
      swapped = deliver do
        next unmarked.reversed_bytes unless inexact?

        words = (real_class <= SFloat ? UInt32 : UInt64).from_binary(to_binary)
        self.class.from_binary(words.reversed_bytes.to_binary, shape)
      end
      swapped.mark_swapped(host_order?)
    end

    def to_host = host_order? ? self : swap_byte
    alias to_vacs to_host

    def to_swapped = host_order? ? swap_byte : self
    alias to_network to_swapped
    alias hton to_swapped

    def marshal_dump = [MARSHAL_VERSION, shape, byte_swapped? ? SWAPPED_FLAG : 0, to_binary]

    def marshal_load(data)
      raise ArgumentError, "this isn't an array's Marshal data, version #{MARSHAL_VERSION}" unless
        data in [MARSHAL_VERSION, Array, Integer, String]

      _, extents, flags, bytes = data
      initialize_copy(self.class.from_binary(bytes, extents))
      mark_swapped(flags.anybits?(SWAPPED_FLAG))
    end

    protected

    def reversed_bytes
      last = 8 * (self.class.byte_size.ceil - 1)
      return dup if last.zero?

      0.step(last, 8).map { |place| ((self >> place) & 0xff) << (last - place) }.inject(:|)
    end

    def mark_swapped(swapped)
      @swapped = swapped if swapped != byte_swapped?
      self
    end
  end
end
