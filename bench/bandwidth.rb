# frozen_string_literal: true

require_relative "measure"

# Work that is bound by memory, on tall, square and wide matrices. A rate counts each byte that
# must be read or written once.
count = Measure::GPU ? 2**26 : 2**22

Measure::TYPES.each do |label, type|
  data = Measure::Data.new(type, [count], 1)
  [count / 4, count / 32, Integer.sqrt(count), 32, 4].each do |rows|
    columns = count / rows
    a = data.array.reshape(rows, columns).eval
    row = a[0, true].dup.eval
    column = a[true, 0..0].dup.eval
    # The work, the elements that it moves besides the matrix's, and one element of its result.
    {
      "copy" => [-> { a.dup }, count, ->(i) { data[i] }],
      "row sums" => [-> { a.sum(axis: 1) }, rows,
                     ->(i) { Measure::Data.sum(columns) { |j| data[(i * columns) + j] } }],
      "column sums" => [-> { a.sum(axis: 0) }, columns,
                        ->(j) { Measure::Data.sum(rows) { |i| data[(i * columns) + j] } }],
      "plus a row" => [-> { a + row }, count + columns, ->(i) { data[i] + data[i % columns] }],
      "plus a column" => [-> { a + column }, count + rows,
                          ->(i) { data[i] + data[i / columns * columns] }],
      "transposed copy" => [-> { a.transpose.dup }, count,
                            ->(i) { data[(i % rows * columns) + (i / rows)] }]
    }.each do |what, (work, others, element)|
      name = "#{label} #{rows}x#{columns} #{what}"
      Measure.check(name, work.call, label == "f64" ? 1e-14 : 1e-6, 1, &element)
      bytes = (count + others) * (label == "f64" ? 8 : 4)
      milliseconds = Measure.milliseconds { work.call.eval }
      Measure.report("bandwidth (GB/s)", name, bytes / milliseconds / 1e6)
    end
  end
end
