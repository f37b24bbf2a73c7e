# frozen_string_literal: true

require_relative "measure"

# Sorting, counting, running sums, picking and batches of tiny products.
# peers/contest.py has the same cases.
count = Measure::GPU ? 2**26 : 2**20
data = Measure::Data.new(Skerry::SFloat, [count], 1)
a = data.array
ascending = a.sort.eval
equal = a.new_ones.eval
indices = Skerry::Int64.new(count).rand(count).eval
numbers = Skerry::Int32.new(count).rand(256).eval
edges = Skerry::SFloat.linspace(0, 1, 1000).eval
short, long = [8, 1024].map { |length| a.reshape(count / length, length).eval }
batch = Measure::GPU ? 10**6 : 10**5
left, right = [1, 2].map { |seed| Measure::Data.new(Skerry::DFloat, [batch, 4, 4], seed).array }

sorts = lambda do |input|
  lambda do |result|
    is_ascending = (result[false, 1..] >= result[false, 0..-2]).all?
    is_ascending && (result.sum - input.sum).abs <= 1e-6 * count
  end
end
splits = ->(value, part) { ((a < value).count..(a <= value).count).cover?(part * count) }
adds_up = ->(totals) { (totals.sum - a.sum).abs <= 1e-6 * count }
# The work, and a check of its result.
{
  "sort" => [-> { a.sort }, sorts[a]],
  "sort of sorted keys" => [-> { ascending.sort }, sorts[ascending]],
  "sort of equal keys" => [-> { equal.sort }, sorts[equal]],
  "sort of rows of 8" => [-> { short.sort(axis: 1) }, sorts[short]],
  "sort of rows of 1024" => [-> { long.sort(axis: 1) }, sorts[long]],
  "sort indices" => [-> { a.sort_index }, ->(order) { a[order] == ascending }],
  "median" => [-> { Skerry::SFloat.cast(a.median) }, ->(middle) { splits[middle.extract, 0.5] }],
  "median of rows of 1024" => [
    -> { long.median(axis: 1) }, ->(middles) { middles[-1] == long[-1, true].sort.median }
  ],
  "quartiles" => [-> { a.percentile([25, 50, 75]) }, ->(found) { splits[found[2], 0.75] }],
  "bincount, 256 bins" => [-> { numbers.bincount }, ->(bins) { bins[7] == numbers.eq(7).count }],
  "weighted bincount, 256 bins" => [-> { numbers.bincount(a) }, adds_up],
  "histogram, 256 bins" => [
    -> { a.histogram(256, range: 0..1)[0] }, ->(bins) { bins[0] == (a < 1.0 / 256).count }
  ],
  "random scatter-add" => [-> { a.new_zeros.scatter_add(indices, a) }, adds_up],
  "unique of 256 values" => [-> { numbers.unique }, ->(values) { values.to_a == [*0..255] }],
  "searchsorted in 1000" => [
    -> { edges.searchsorted(a) }, ->(places) { places[-1] == (edges < a[-1]).count }
  ],
  "running maximum" => [-> { a.cummax }, ->(maxima) { maxima[-1] == a.max }],
  "running sum" => [-> { a.cumsum }, ->(sums) { (sums[-1] - a.sum).abs <= 1e-6 * count }],
  "where" => [-> { (a > 0.5).where }, ->(at) { a[at].min > 0.5 && at.size == (a > 0.5).count }],
  "random gather" => [-> { a[indices] }, ->(picked) { picked[-1] == data[indices[-1]] }],
  "products of 4 x 4 f64" => [
    -> { left.dot(right) },
    ->(all) { (all[-1, 1, 2] - (left[-1, 1, true] * right[-1, true, 2]).sum).abs < 1e-14 }
  ]
}.each do |name, (work, check)|
  next unless name.match?(ENV.fetch("BENCH_CASES", ""))

  abort "#{name} gives a wrong result" unless check.call(work.call)
  Measure.report("picking (ms)", name, Measure.milliseconds { work.call.eval })
end
