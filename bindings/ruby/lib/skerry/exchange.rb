# frozen_string_literal: true

module Skerry
  # Copies arrays to and from the real Numo, when a program has loaded both.
  module Exchange
    TYPES = %i[Bit Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 SFloat DFloat
               SComplex DComplex].freeze

    module_function

    # What +cast+ makes of a value that is none of its own kinds. The extension calls this.
    def import(value)
      return from_numo(value) if defined?(::Numo::NArray) && value.is_a?(::Numo::NArray)

      value.respond_to?(:to_a) && !value.nil? && !value.is_a?(Hash) ? value.to_a : value
    end

    # Numo's +to_binary+ misreads some views, so it is given a copy.
    def from_numo(array)
      name = TYPES.find { |type| array.is_a?(::Numo.const_get(type)) }
      raise NotSupportedError, "Skerry has no type like #{array.class}" unless name

      type = Skerry.const_get(name)
      array.empty? ? type.zeros(array.shape) : type.from_binary(array.dup.to_binary, array.shape)
    end

    def to_numo(array)
      raise Error, 'to_numo needs Numo: require "numo/narray" first' unless defined?(::Numo::NArray)

      type = ::Numo.const_get(TYPES.find { |name| array.is_a?(Skerry.const_get(name)) })
      array.empty? ? type.new(array.shape) : type.from_binary(array.to_binary, array.shape)
    end
  end
  private_constant :Exchange

  # The way out. +cast+ is the way in.
  class NArray
    def to_numo = Exchange.to_numo(self)
  end
end
