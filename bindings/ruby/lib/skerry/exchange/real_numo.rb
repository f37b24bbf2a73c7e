# frozen_string_literal: true

module Skerry
  # Copies arrays to and from the real Numo, when a program has loaded both.
  module Exchange
    TYPES = %i[Bit Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 SFloat DFloat
               SComplex DComplex].freeze

    module_function

    def numo_class = (::Numo::NArray if Object.const_defined?(:Numo) && defined?(::Numo::NArray))
    def numo?(value) = !value.is_a?(NArray) && numo_class&.then { value.is_a?(_1) }

    # What +cast+ makes of a value that is none of its own kinds.
    def import(value)
      return from_numo(value) if numo?(value)
      return value.extract if value.is_a?(NArray) && value.ndim.zero?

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
      raise Error, 'to_numo needs Numo: require "numo/narray" first' unless numo_class

      type = ::Numo.const_get(TYPES.find { |name| array.is_a?(Skerry.const_get(name)) })
      array.empty? ? type.new(array.shape) : type.from_binary(array.to_binary, array.shape)
    end

    # Numo's Ruby file reopens NArray once its extension has defined the types.
    def await_numo
      @arrival = TracePoint.new(:class) do |event|
        meet_numo if ::Module.instance_method(:name).bind_call(event.self) == "Numo::NArray"
      end
      @arrival.enable
    end

    def stop_waiting = @arrival&.disable

    # Numo's operators cast an operand whose class they find in their type's UPCAST.
    def meet_numo
      types = TYPES.filter_map { |name| ::Numo.const_get(name) if ::Numo.const_defined?(name) }
      return unless types.size == TYPES.size

      stop_waiting
      types.each do |type|
        results = types.map { |other| type.upcast(other) }
        add_upcasts(type, TYPES.map { |name| Skerry.const_get(name) }.zip(results).to_h)
      end
    end

    def add_upcasts(type, more)
      type.const_set(:UPCAST, type.send(:remove_const, :UPCAST).merge(more).freeze)
    end

    numo_class ? meet_numo : await_numo
  end
  private_constant :Exchange

  # The way out. +cast+ is the way in.
  class NArray
    def to_numo = Exchange.to_numo(self)
  end
end
