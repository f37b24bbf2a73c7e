# frozen_string_literal: true

# Lays the benchmarks' rows out as a table for each kind of measurement, with a column for each
# contestant. A table of ratios shows only the rows that are behind, worst first.
rows = ARGF.each_line(chomp: true).map { |line| line.split("\t") }.select { |row| row.size == 4 }
number = ->(value) { format(value < 1e4 ? "%.4g" : "%.0f", value) }

rows.group_by(&:first).each do |title, table|
  contestants = table.map { |row| row[2] }.uniq
  cases = table.group_by { |row| row[1] }.to_a
  if contestants.last == "ratio"
    least = Float(ENV.fetch("BENCH_RATIO", 1))
    behind = cases.select { |_, results| Float(results.last[3]) > least }
    title += ": #{behind.size} of #{cases.size} rows have a ratio over #{number.call(least)}"
    cases = behind.sort_by { |_, results| -Float(results.last[3]) }
  end
  lines = cases.map do |name, results|
    values = results.to_h { |*, contestant, value| [contestant, number.call(Float(value))] }
    [name, *contestants.map { |contestant| values.fetch(contestant, "") }]
  end
  lines.unshift([title, *contestants])
  first, *rest = lines.transpose.map { |column| column.map(&:size).max }
  puts
  lines.each do |name, *cells|
    puts [name.ljust(first), *cells.zip(rest).map { |cell, width| cell.rjust(width) }].join("  ")
  end
end
