# frozen_string_literal: true

# Makes Skerry's classes stand in for Numo's, under Numo's names.

if defined?(Numo::NArray)
  raise LoadError, "skerry/numo replaces Numo, but the real Numo is already loaded. Start " \
                   'with ruby -r skerry/numo, or use require "skerry", which works beside Numo.'
end

require_relative "../skerry"
require_relative "numo/omissions"
require_relative "numo/padding"

# Each constant is the class of the same name in Skerry.
module Numo
  native = Skerry.const_get(:Native)

  # Marshal and +inspect+ write a class's own name, so an alias wouldn't be enough.
  [*Skerry.const_get(:Exchange)::TYPES, :NArray, :NMath].each do |name|
    native.rename(const_set(name, Skerry.const_get(name)), self, name.to_s)
  end
  %w[CastError DimensionError OperationError ShapeError ValueError].each do |name|
    native.rename(NArray.const_get(name), NArray, name)
  end

  Float32 = SFloat
  Float64 = DFloat
  Complex32 = SComplex
  Complex64 = DComplex

  # The release whose API this follows.
  NArray::VERSION = "0.9.2.1"

  # DFloat::Math and its kin compute in their own type.
  [DFloat, SFloat, DComplex, SComplex].each do |type|
    math = type.const_set(:Math, Module.new)
    NMath.singleton_methods.each do |name|
      math.define_singleton_method(name) do |*operands|
        NMath.public_send(name, *operands.map { |operand| type.cast(operand) })
      end
    end
  end

  Skerry.const_get(:Omissions).install(self)
  Skerry.const_get(:Padding).install
end

# The last is the entry point of the numo-narray-alt fork.
$LOADED_FEATURES.push("numo/narray.rb", "numo/narray.so", "numo/narray/extra.rb",
                      "numo/narray/alt.rb")
