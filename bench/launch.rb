# frozen_string_literal: true

require_relative "measure"

# What the host pays to launch a user's kernel, and to point a symbol at another array.
table = "launch (us)"
program = Skerry::Module.compile(File.read("#{__dir__}/launch.cu"))
add, look_up = %w[add look_up].map { |name| program.kernel(name) }
symbol = program.symbol("table")

sums = Skerry::Int32.zeros(32).eval
step = Skerry::Int32.ones(32).eval.freeze
calls = 0
time = Measure.milliseconds do
  calls += 1
  add.launch(sums, step, 2, grid: 1, block: 32)
end
Measure.check("launch", sums, 0.0) { 2 * calls }
Measure.report(table, "two arrays and an int", time * 1e3)

tables = [1, 3].map { |value| Skerry::Int32.new(32).fill(value).eval.freeze }
calls = 0
time = Measure.milliseconds { symbol.bind(tables[(calls += 1) & 1]) }
look_up.launch(sums.fill(0), grid: 1, block: 32)
Measure.check("rebinding", sums, 0.0) { calls.odd? ? 3 : 1 }
Measure.report(table, "rebinding", time * 1e3)

sums.fill(0)
calls = 0
time = Measure.milliseconds do
  symbol.bind(tables[(calls += 1) & 1])
  look_up.launch(sums, grid: 1, block: 32)
end
Measure.check("rebinding and launch", sums, 0.0) { (2 * calls) + (calls % 2) }
Measure.report(table, "rebinding and launch", time * 1e3)
