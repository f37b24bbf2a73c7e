# frozen_string_literal: true

module Skerry
  class Module
    # The arrays behind a module's symbols. The library keeps their memory alive; this keeps the
    # Ruby objects, whose selections must learn of each launch that may write to them.
    class Bindings
      # The arrays that are bound writable. The Array is replaced, and never changed.
      attr_reader :written

      def initialize(handle)
        @handle = handle
        @arrays = {}
        @writable = {}
        @written = [].freeze
      end

      def [](name) = @arrays[name]

      def allocate(name, type, shape)
        Native.exclusively(self) do
          keep(name, Native.symbol_allocate(@handle, name, type, shape), true)
        end
      end

      def bind(name, array)
        Native.exclusively(self) { keep(name, array, Native.symbol_bind(@handle, name, array)) }
      end

      def resize(name, extent)
        Native.exclusively(self) do
          array = Native.symbol_resize(@handle, name, @arrays[name], extent)
          keep(name, array, @writable.key?(name))
        end
      end

      def unbind(name)
        Native.exclusively(self) { keep(name, Native.symbol_unbind(@handle, name), false) }
      end

      private

      def keep(name, array, writable)
        writable ? @writable.store(name, array) : @writable.delete(name)
        @written = @writable.values.freeze
        @arrays[name] = array
      end
    end
    private_constant :Bindings

    # A <tt>__device__</tt> pointer or span, through which a module's kernels reach an array.
    class DeviceSymbol
      private_class_method :new

      attr_reader :name

      def initialize(owner, name, bindings)
        Native.variable_size(owner, name) # raises if there is none
        @name = name
        @bindings = bindings
      end

      # These three return the array that they bind.
      def allocate(type, *shape) = @bindings.allocate(@name, type, shape)
      def bind(array) = @bindings.bind(@name, array)
      def resize(extent) = @bindings.resize(@name, extent)

      def array = @bindings[@name]
      def unbind = @bindings.unbind(@name)
      def inspect = "#<#{self.class} #{name}>"
    end

    # A <tt>__device__</tt> or <tt>__constant__</tt> variable, which is copied whole.
    class Variable
      private_class_method :new

      attr_reader :name, :bytesize

      def initialize(owner, name)
        @bytesize = Native.variable_size(owner, name)
        @owner = owner
        @name = name
      end

      # Its bytes, or its elements if it is given an array class.
      def read(type = nil)
        raise TypeError, "#{type.inspect} is not an array class" unless
          type.nil? || (type.is_a?(Class) && type < NArray)

        bytes = Native.variable_read(@owner, @name, @bytesize)
        type ? type.from_binary(bytes) : bytes
      end

      # Takes an array or a String of exactly its size.
      def write(value)
        Native.variable_write(@owner, @name, value.is_a?(NArray) ? value.to_binary : value)
      end

      def inspect = "#<#{self.class} #{name}, #{bytesize} bytes>"
    end
  end
end
