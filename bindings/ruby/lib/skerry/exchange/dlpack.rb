# frozen_string_literal: true

module Skerry
  # Sharing memory with other libraries. A +stream+ is a cudaStream_t as an Integer, or by default
  # Skerry's current stream.
  class NArray
    CURRENT_STREAM = -1
    private_constant :CURRENT_STREAM

    # An array over the memory of a DLPackTensor, or of the DLManagedTensorVersioned at an address.
    # Unless this raises, Skerry owns the tensor from then on.
    def self.from_dlpack(tensor, stream: nil)
      unless tensor in DLPackTensor | Integer
        raise TypeError, "expected a DLPackTensor, a pointer or an address, not #{tensor.class}" if
          !tensor.respond_to?(:null?) || !tensor.respond_to?(:to_i)

        tensor = tensor.to_i
      end
      raise TypeError, "a tensor has its own type: use NArray.from_dlpack" unless equal?(NArray)

      Native.from_dlpack(tensor, stream || CURRENT_STREAM)
    end

    def to_dlpack(writable: false, stream: nil)
      if Native.selection_of(self)
        raise ArgumentError, "a selection has no memory of its own to write to" if writable

        return dup.to_dlpack(stream:)
      end
      Native.to_dlpack(self, writable, stream || CURRENT_STREAM)
    end
  end
end
