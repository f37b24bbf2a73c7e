# frozen_string_literal: true

require_relative "measure"

# What new work costs on a GPU whose cache has only the general kernel. bench/run gives it an empty
# cache, and runs it once for each side.
side = Integer(ARGV.fetch(0))
a = Measure::Data.new(Skerry::SFloat, [side, side], 1).array
mask = Skerry::SFloat.cast([[1, 2, 3, 2, 1]] * 5)
# The first starts the general kernel's compile, and the second loads it.
[a + 1, a * a].each do |first|
  first.eval
  Skerry.finish_tuning
end

math = Skerry::NMath
{
  "(a + a * 3)**2" => -> { (a + (a * 3))**2 },
  "nine operations" => -> { (math.exp(-((a - 0.3)**2) / 2) * math.sqrt(a)) + (math.sin(a) * 0.5) },
  "variance of columns" => -> { a.var(axis: 0) },
  "running sum" => -> { a.cumsum },
  "softmax" => lambda {
    math.exp(a - a.max(axis: 1, keepdims: true)).then { _1 / _1.sum(axis: 1, keepdims: true) }
  },
  "Gaussian of sigma 2.3" => -> { a.gaussian_filter(2.3) },
  "Gaussian of sigma 6" => -> { a.gaussian_filter(6) },
  "5 x 5 correlation" => -> { a.correlate2d(mask) },
  "two steps of a stencil" => lambda {
    2.times.inject(a) { |u, _| [1, -1].sum { u.roll(_1, axis: 0) + u.roll(_1, axis: 1) } / 4 }
  }
}.each do |name, work|
  Measure.report("first runs (ms)", name, Measure.batch(1) { work.call.eval } * 1e3, "#{side}^2")
end
