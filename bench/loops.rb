# frozen_string_literal: true

require "json"
require "open3"
require_relative "measure"

# Ruby loops over the rows and columns of a matrix that a whole pass has just made, under `auto` and
# with the device set to cpu. Each gives a number, on which the two must agree.
loops = {
  "read rows" => ->(a, n) { (0...n).sum { |i| a[i, true].to_binary.unpack1("d") } },
  "read columns" => ->(a, n) { (0...n).sum { |j| a[true, j].to_binary.unpack1("d") } },
  "sum rows" => ->(a, n) { (0...n).sum { |i| a[i, true].sum } },
  "sum columns" => ->(a, n) { (0...n).sum { |j| a[true, j].sum } },
  "rows dot a vector" => lambda { |a, n|
    means = a.mean(axis: 0)
    (0...n).sum { |i| a[i, true].dot(means) }
  },
  "recur down rows" => lambda { |a, n|
    (1...n).each { |i| a[i, true] += a[i - 1, true] * 0.5 }
    a[-1, -1]
  },
  "recur along columns" => lambda { |a, n|
    (1...n).each { |j| a[true, j] += a[true, j - 1] * 0.5 }
    a[-1, -1]
  },
  "normalise rows" => lambda { |a, n|
    n.times { |i| a[i, true].inplace / a[i, true].sum }
    a[-1, -1]
  },
  "normalise columns" => lambda { |a, n|
    n.times { |j| a[true, j].inplace / a[true, j].sum }
    a[-1, -1]
  }
}

if ARGV == ["time"]
  results = [300, 1000, 2000].product(loops.to_a).filter_map do |n, (title, work)|
    name = "#{title}, #{n} x #{n}"
    next unless name.match?(ENV.fetch("BENCH_CASES", ""))

    start = Measure::Data.new(Skerry::DFloat, [n, n], 1).array
    value = nil
    times = Array.new(12) do
      GC.start
      a = (start + 1).eval
      Measure.batch(1) { value = work.call(a, n) }
    end
    [name, value, times.last(7).sort[3] * 1e3]
  end
  puts JSON.generate(results)
else
  ruby = [File.readlink("/proc/self/exe"), *$LOAD_PATH.map { |folder| "-I#{folder}" }]
  auto, cpu = %w[auto cpu].map do |device|
    output, status = Open3.capture2({ "SKERRY_DEVICE" => device }, *ruby, __FILE__, "time")
    status.success? ? JSON.parse(output) : abort("the loops failed under #{device}")
  end
  auto.zip(cpu) do |(name, value, time), (_, expected, cpu_time)|
    abort "#{name} gives #{value}, not #{expected}" if (value - expected).abs > 1e-9 * expected.abs
    { "auto" => time, "cpu" => cpu_time, "auto/cpu" => time / cpu_time }.each do |column, figure|
      Measure.report("loops (ms)", name, figure, column)
    end
  end
end
