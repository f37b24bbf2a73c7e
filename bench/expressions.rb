# frozen_string_literal: true

require_relative "measure"

# Each is written once, for arrays and for the numbers that check them.
expressions = {
  "(a+b)**2.0" => ->(_math, a, b) { (a + b)**2.0 }
}

(Measure::GPU ? [2**27, 10**6] : [2**24]).each do |count|
  a = Measure::Data.new(Skerry::DFloat, [count], 1)
  b = Measure::Data.new(Skerry::DFloat, [count], 2)
  expressions.each do |label, expression|
    name = "#{label}, #{count} elements"
    run = proc { expression.call(Skerry::NMath, a.array, b.array).eval }
    Measure.check(name, run.call, 1e-14) { |index| expression.call(Math, a[index], b[index]) }
    Measure.report("expression (ms)", name, Measure.milliseconds(&run))
  end
end
