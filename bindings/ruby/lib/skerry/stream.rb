# frozen_string_literal: true

module Skerry
  # A queue of work on one device. Several objects may stand for the same queue, and are equal.
  class Stream
    def ==(other) = other.is_a?(Stream) && id == other.id && device == other.device
    alias eql? ==

    def hash = [Stream, device, id].hash

    def inspect = "#<#{self.class} #{id.zero? ? "default" : id} on #{device}>"
  end
end
