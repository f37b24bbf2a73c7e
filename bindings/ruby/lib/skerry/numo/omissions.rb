# frozen_string_literal: true

module Skerry
  # The parts of Numo that Skerry leaves out, each of which says so when it is used.
  module Omissions
    MAKERS = %i[new allocate [] cast asarray zeros ones eye linspace logspace from_binary
                from_string new_like parse concatenate vstack hstack dstack column_stack
                minimum maximum].freeze

    def self.refuse(owner, names, what)
      refusal = ->(*) { raise NotSupportedError, "Skerry leaves out #{what}" }
      names.each { |name| owner.define_method(name, Ractor.make_shareable(refusal)) }
    end

    # The class exists, since libraries name it in +case+ and in tables.
    records = Numo.const_set(:Struct, Class.new(NArray))
    refuse(records.singleton_class, MAKERS, "arrays of records (Numo::Struct)")
    refuse(NArray.singleton_class, %i[debug= profile profile=], "Numo's debugging switches")
    refuse(NArray, %i[debug_info], "Numo's debug_info; try explain")
  end
  private_constant :Omissions
end
