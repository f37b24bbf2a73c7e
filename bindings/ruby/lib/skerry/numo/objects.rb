# frozen_string_literal: true

require_relative "objects/arithmetic"
require_relative "objects/elements"
require_relative "objects/making"
require_relative "objects/reductions"
require_relative "objects/views"

module Skerry
  # The methods of Numo::RObject, an array of any Ruby objects. It stays on the host, and computes
  # by calling the elements' own methods.
  module Objects
    # NArray's methods that need nothing but the ones that RObject defines. It lacks the others.
    GENERAL = %i[allocate append byte_swapped? cast_to coerce_cast column_major? copy cov debug_info
                 deg2rad diag diag_indices dsplit each_over_axis each_with_index empty? expand_dims
                 fliplr flipud format format_to_a host_order? hsplit inner inplace kron
                 little_endian? map map_with_index minmax network_order? new_fill new_narray
                 new_ones new_zeros outer rad2deg reverse rot90 row_major? slice split swapaxes to_c
                 to_f to_i trace tril! tril_indices triu! triu_indices vacs_order? vsplit].freeze

    type = Numo::RObject
    parts = [Arithmetic, Elements, Reductions, Views]
    type.include(*parts).extend(Making)
    own = [type, *parts].flat_map { |part| part.public_instance_methods(false) }
    type.undef_method(*(NArray.public_instance_methods(false) - own - GENERAL))
    type.singleton_class.undef_method(:complex, :from_binary, :from_string, :load_npy, :select)

    numeric = Exchange::TYPES.map { |name| Skerry.const_get(name) }
    numeric.each { |other| Exchange.add_upcasts(other, { type => type }) }
    { ELEMENT_BIT_SIZE: 64, ELEMENT_BYTE_SIZE: 8, CONTIGUOUS_STRIDE: 8,
      UPCAST: [*numeric, type, Array, Integer, Float, Complex].to_h { [_1, type] }.freeze }
      .each { |name, value| type.const_set(name, value) }

    # NArray.cast chooses RObject for an Array that holds anything but numbers.
    module Inference
      private

      def class_for(value)
        objects = value.is_a?(Array) && !value.flatten.all? { |item| Objects.numeric?(item) }
        objects ? Numo::RObject : super
      end
    end
    NArray.singleton_class.prepend(Inference)

    # Without RObject it gives nested Arrays.
    module Formatting
      def format(pattern = nil)
        texts = elements.map { |element| text_of(element, pattern) }
        Numo::RObject.cast(texts).reshape!(shape)
      end
    end
    NArray.prepend(Formatting)

    def self.numeric?(item)
      item in nil | true | false | Numeric | Range | Enumerator::ArithmeticSequence | NArray
    end
  end
  private_constant :Objects
end
