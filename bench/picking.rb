# frozen_string_literal: true

require_relative "measure"

# Sorting, running sums, picking and batches of tiny products. peers/contest.py has the same cases.
count = Measure::GPU ? 2**26 : 2**20
data = Measure::Data.new(Skerry::SFloat, [count], 1)
a = data.array
ascending = a.sort.eval
equal = a.new_ones.eval
indices = Skerry::Int64.new(count).rand(count).eval
short, long = [8, 1024].map { |length| a.reshape(count / length, length).eval }
batch = Measure::GPU ? 10**6 : 10**5
left, right = [1, 2].map { |seed| Measure::Data.new(Skerry::DFloat, [batch, 4, 4], seed).array }

sorts = lambda do |input|
  lambda do |result|
    is_ascending = (result[false, 1..] >= result[false, 0..-2]).all?
    is_ascending && (result.sum - input.sum).abs <= 1e-6 * count
  end
end
# The work, and a check of its result.
{
  "sort" => [-> { a.sort }, sorts[a]],
  "sort of sorted keys" => [-> { ascending.sort }, sorts[ascending]],
  "sort of equal keys" => [-> { equal.sort }, sorts[equal]],
  "sort of rows of 8" => [-> { short.sort(axis: 1) }, sorts[short]],
  "sort of rows of 1024" => [-> { long.sort(axis: 1) }, sorts[long]],
  "sort indices" => [-> { a.sort_index }, ->(order) { a[order] == ascending }],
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
