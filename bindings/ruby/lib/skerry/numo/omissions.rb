# frozen_string_literal: true

module Skerry
  # The parts of Numo that Skerry leaves out, each of which says so when it is used.
  module Omissions
    TYPES = { RObject: "arrays of Ruby objects", Struct: "arrays of records" }.freeze
    MAKERS = %i[new allocate [] cast asarray zeros ones eye linspace logspace from_binary
                from_string new_like parse concatenate vstack hstack dstack column_stack
                minimum maximum].freeze

    # Explains why an extension that was compiled against Numo doesn't load. It comes before Kernel
    # among Object's ancestors, and so leaves Kernel#require for other gems to replace.
    module Require
      private

      def require(feature)
        super
      rescue LoadError => e
        symbol = e.message[/undefined symbol: ((?:numo|na|nary)_\w+)/, 1]
        raise unless symbol

        raise LoadError, "#{feature} needs Numo's C API (#{symbol}), which Skerry leaves out"
      end
    end

    module_function

    # The classes exist, since libraries name them in +case+ and in tables.
    def install(numo)
      TYPES.each do |name, what|
        type = numo.const_set(name, Class.new(NArray))
        refuse(type.singleton_class, MAKERS, "#{what} (#{type})")
      end
      refuse(NArray.singleton_class, %i[debug= profile profile=], "Numo's debugging switches")
      refuse(NArray, %i[debug_info], "Numo's debug_info; try explain")
      Object.include(Require)
    end

    def refuse(owner, names, what)
      names.each do |name|
        owner.define_method(name) { |*| raise NotSupportedError, "Skerry leaves out #{what}" }
      end
    end
  end
  private_constant :Omissions
end
