# frozen_string_literal: true

# Lays the benchmarks' rows out as a table for each kind of measurement, a column for each contestant.
rows = ARGF.each_line(chomp: true).map { |line| line.split("\t") }.select { |row| row.size == 4 }

rows.group_by(&:first).each do |title, table|
  contestants = table.map { |row| row[2] }.uniq
  lines = table.group_by { |row| row[1] }.map do |name, results|
    values = results.to_h { |*, contestant, value| [contestant, Float(value)] }
    [name, *values.values_at(*contestants).map do |value|
             if value
               format("%.#{value < 1e4 ? "4g" : "0f"}", value)
             else
               ""
             end
           end]
  end
  lines.unshift([title, *contestants])
  widths = lines.transpose.map { |column| column.map(&:size).max }
  puts
  lines.each do |name, *cells|
    puts [name.ljust(widths[0]), *cells.zip(widths.drop(1)).map do |cell, width|
                                   cell.rjust(width)
                                 end].join("  ")
  end
end
