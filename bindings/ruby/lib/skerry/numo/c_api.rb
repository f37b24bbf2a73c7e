# frozen_string_literal: true

require "skerry/numo_api"
require_relative "pointer_scope"

module Skerry
  # The parts of Numo's C API that are written in Ruby. The extension calls these.
  module NumoApi
    # Gems expect eight Bits to the byte, and read them 32 at a time.
    class PackedLoan < CopiedLoan
      private

      def contents = UInt8.from_binary(@array.to_binary << ("\0" * 4))
      def write_back = @array.store_binary(@copy.to_binary)
    end

    # An RObject's slots never move.
    class ObjectsLoan
      def initialize(array) = (@array = array)
      def address = @array.send(:address)
      def tie = self
      def release = nil
    end

    # For a view of an RObject.
    class CopiedObjectsLoan < CopiedLoan
      private

      def lend = ObjectsLoan.new(@copy)
    end

    module_function

    # An object that has the address of the elements, in row-major order, until it is released.
    def loan(array, writes)
      case array
      when Bit then PackedLoan.new(array, writes)
      when Numo::RObject then objects_loan(array, writes)
      else Native.lend(array, writes, true) || CopiedLoan.new(array, writes)
      end
    end

    def objects_loan(array, writes)
      return CopiedObjectsLoan.new(array, writes) if array.send(:view?)

      array.send(:check_writable) if writes
      ObjectsLoan.new(array)
    end

    def pointer_loan(array, writes) = PointerScope.current.loan(array, writes)

    # A loop that only reads gets a String, unless it can have the memory where it lies. The GPU
    # then keeps its copy, and a part of a large array moves alone.
    def loop_loan(array, writes)
      return loan(array, writes) if writes || (array in Bit | Numo::RObject)

      (Native.lend(array, false, true) if array.device == "cpu") || array.to_binary
    end

    # A view whose first axes are in +order+, after it is broadcast to +shape+ if that is given.
    def reordered(array, shape, order)
      array = array.broadcast_to(shape) if shape && array.shape != shape
      order == order.sort ? array : array.transpose(*order)
    end

    def axis_bits(arrays, arguments, keyword)
      empty = arrays.find(&:empty?)
      raise NArray::ShapeError, "can't reduce an empty array, of shape #{empty.shape}" if empty

      Array(Axes.several(arrays.max_by(&:ndim), arguments, keyword)).sum { |axis| 1 << axis }
    end

    def native?(owner, name) = !@is_quieting && owner.instance_method(name).source_location.nil?

    # Makes the pointers that a native method takes last until it returns.
    def scope_pointers(owner, name)
      original = owner.instance_method(name)
      visibility = %w[private protected].find { owner.send("#{_1}_method_defined?", name) }
      allow_redefinition(owner, name)
      owner.define_method(name) do |*arguments, &block|
        PointerScope.open { original.bind_call(self, *arguments, &block) }
      end
      owner.send(:ruby2_keywords, name)
      owner.send(visibility, name) if visibility
    end

    # Ruby doesn't warn when a method that has an alias is redefined.
    def allow_redefinition(owner, name)
      @is_quieting = true
      owner.alias_method(name, name)
    ensure
      @is_quieting = false
    end
  end
  private_constant :NumoApi
end
