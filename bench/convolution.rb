# frozen_string_literal: true

require_relative "measure"

side = Measure::GPU ? 8192 : 4096
# The peers read the same list.
lines = File.readlines(File.join(__dir__, "convolution_cases.txt")).grep_v(/^#/)
cases = lines.map { |line| line.split.map(&:to_i) }

Measure::TYPES.each do |label, type|
  cases.group_by(&:first).each do |trim, masks|
    width = side - trim
    image = Measure::Data.new(type, [width, width], 1)
    masks.each do |_, rows, columns|
      mask = Measure::Data.new(type, [rows, columns], 2)
      name = "#{label} #{width}^2 by #{rows}x#{columns}"
      correlate = proc { image.array.correlate2d(mask.array, mode: :valid) }
      Measure.check(name, correlate.call, label == "f64" ? 1e-13 : 1e-5) do |index|
        y, x = index.divmod(width - columns + 1)
        corner = (y * width) + x
        (0...rows * columns).sum do |tap|
          mask[tap] * image[corner + (tap / columns * width) + (tap % columns)]
        end
      end
      Measure.report("correlation (ms)", name, Measure.milliseconds(&correlate))
    end
  end
end
