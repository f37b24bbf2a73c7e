# frozen_string_literal: true

# Makes Skerry's classes stand in for Numo's, under Numo's names.

if defined?(Numo::NArray)
  raise LoadError, "skerry/numo replaces Numo, but the real Numo is already loaded. Start " \
                   'with ruby -r skerry/numo, or use require "skerry", which works beside Numo.'
end

require_relative "../skerry"

# Each constant is the class of the same name in Skerry.
module Numo
  native = Skerry.const_get(:Native)
  exchange = Skerry.const_get(:Exchange)
  exchange.stop_waiting

  # Marshal and +inspect+ write a class's own name, so an alias wouldn't be enough.
  [*exchange::TYPES, :NArray, :NMath].each do |name|
    native.rename(const_set(name, Skerry.const_get(name)), self, name.to_s)
  end
  %w[CastError DimensionError OperationError ShapeError ValueError].each do |name|
    native.rename(NArray.const_get(name), NArray, name)
  end

  Float32 = SFloat
  Float64 = DFloat
  Complex32 = SComplex
  Complex64 = DComplex

  # The release of numo-narray-alt whose API this follows.
  NArray::VERSION = "0.11.2"
  NArray::ALTERNATIVE = true
  def NArray.alternative? = true

  # DFloat::Math and its kin compute in their own type.
  [DFloat, SFloat, DComplex, SComplex].each do |type|
    math = type.const_set(:Math, Module.new)
    NMath.singleton_methods.each do |name|
      function = ->(*operands) { NMath.public_send(name, *operands.map { type.cast(_1) }) }
      math.define_singleton_method(name, Ractor.make_shareable(function))
    end
  end
end

require_relative "numo/c_api"
require_relative "numo/lacking"
require_relative "numo/objects"
require_relative "numo/omissions"
require_relative "numo/padding"

# What numo-narray and numo-narray-alt would load. The other gems that Skerry stands in for are
# loaded on demand, since libraries take their constants as a sign that the user wants them.
$LOADED_FEATURES.push("numo/narray.rb", "numo/narray.so", "numo/narray/narray.so",
                      "numo/narray/extra.rb", "numo/narray/alt.rb")
$LOAD_PATH.unshift(File.expand_path("numo/features", __dir__))
