# frozen_string_literal: true

require "tmpdir"
require_relative "measure"

# Each is written once, for arrays and for the numbers that check them.
elementwise = {
  "(a+b)**2.0" => ->(_math, a, b) { (a + b)**2.0 },
  "exp(-(a-b)**2/2)*sqrt(a)+sin(b)*0.5" => lambda { |math, a, b|
    (math.exp(-((a - b)**2) / 2) * math.sqrt(a)) + (math.sin(b) * 0.5)
  }
}
on_arrays = elementwise.transform_values do |expression|
  ->(a, b) { expression.call(Skerry::NMath, a, b).eval }
end
on_arrays["sum((a-b)**2)"] = ->(a, b) { ((a - b)**2).sum(axis: 0, keepdims: true) }

# In a process of its own, once CUDA and NVRTC have started on another expression.
if (contestant = ARGV.first)
  a, b = [1, 2].map { |seed| Measure::Data.new(Skerry::DFloat, [10**6], seed).array }
  (a / b).eval
  on_arrays.each do |label, run|
    Measure.report("first call (ms)", label, Measure.batch(1) { run.call(a, b) } * 1e3, contestant)
  end
  exit
end

(Measure::GPU ? [2**27, 10**6] : [2**24]).each do |count|
  a, b = [1, 2].map { |seed| Measure::Data.new(Skerry::DFloat, [count], seed) }
  on_arrays.each do |label, run|
    name = "#{label}, #{count} elements"
    Measure.check(name, run.call(a.array, b.array), 1e-14) do |index|
      next elementwise[label].call(Math, a[index], b[index]) if elementwise.key?(label)

      Measure::Data.sum(count) { |i| (a[i] - b[i])**2 }
    end
    Measure.report("expression (ms)", name, Measure.milliseconds { run.call(a.array, b.array) })
  end
end

if Measure::GPU
  $stdout.flush
  Dir.mktmpdir do |cache|
    ["compiling", "from the disk cache"].each do |label|
      # NVRTC has a cache of its own, which would hide the compile.
      settings = { "SKERRY_CACHE_DIR" => cache, "CUDA_CACHE_DISABLE" => "1",
                   "RUBYLIB" => $LOAD_PATH.join(":") }
      system(settings, RbConfig.ruby, __FILE__, label, exception: true)
    end
  end
end
