# frozen_string_literal: true

require_relative "measure"

# One line of convolution_cases.txt, for one image.
class Sliding
  def initialize(image, mask_shape, work)
    @image = image
    @rows, @columns = mask_shape
    @work = work
    @boundary = work == "gaussian" ? :symmetric : work[/same-(\w+)/, 1]&.to_sym
    @sigma = (@rows / 2) / 4.0
    @mask = Measure::Data.new(image.array.class, mask_shape, 2)
    @weights = work == "device-mask" ? (@mask.array * 1).eval : @mask.array
  end

  def run
    return @image.array.dup.eval if @work == "copy"
    return @image.array.gaussian_filter(@sigma) if @work == "gaussian"
    return @image.array.correlate2d(@weights, mode: :same, boundary: @boundary) if @boundary

    @image.array.correlate2d(@weights, mode: :valid)
  end

  # The element at `index` of a result of `shape`.
  def expected(shape, index)
    return @image[index] if @work == "copy"

    height, width = @image.array.shape.last(2)
    item, offset = index.divmod(shape[-2] * shape[-1])
    top, left = offset.divmod(shape[-1])
    window = sources(top, @rows, height).product(sources(left, @columns, width))
    window.zip(weights).sum(0.0) do |(y, x), weight|
      y && x ? weight * @image[(((item * height) + y) * width) + x] : 0.0
    end
  end

  private

  def weights
    return Array.new(@rows * @columns) { |tap| @mask[tap] } unless @work == "gaussian"

    bell = Array.new(@rows) { |i| Math.exp(-(((i - (@rows / 2)) / @sigma)**2) / 2) }
    bell.product(bell).map { |down, across| down * across / (bell.sum**2) }
  end

  # Where each of `taps` positions along an axis comes from; nil stands for a fill of 0.
  def sources(first, taps, extent)
    first -= (taps - 1) / 2 if @boundary
    (first...first + taps).map do |i|
      next i if i.between?(0, extent - 1)

      { wrap: i % extent, nearest: i.clamp(0, extent - 1),
        symmetric: (i.negative? ? -1 : (2 * extent) - 1) - i,
        mirror: (i.negative? ? 0 : (2 * extent) - 2) - i }[@boundary]
    end
  end
end

side = Measure::GPU ? 8192 : 4096
sizes = { "large" => "#{side}x#{side}", "odd" => "#{side - 1}x#{side - 1}" }
wanted = Regexp.new(ENV.fetch("BENCH_CASES", ""))
lines = File.readlines(File.join(__dir__, "convolution_cases.txt")).grep_v(/^#/).map(&:split)
shape_of = ->(text) { text == "-" ? [1, 1] : text.split("x").map(&:to_i) }
# Until Ruby first collects results, each one maps new memory, which takes longer than a small case.
warm_pool = ->(image) { Measure.batch((2**27) / image.array.size) { image.array.dup.eval } }

Measure::TYPES.each do |label, type|
  lines.group_by { |size, *| sizes.fetch(size, size) }.each do |size, cases|
    image = nil
    cases.each do |_, mask, work|
      name = [label, size, *(["by", mask] unless mask == "-"), work].join(" ")
      next unless wanted.match?(name)
      next if !Measure::GPU && (work == "device-mask" || shape_of[mask].reduce(:*) > 63 * 63)

      image ||= Measure::Data.new(type, shape_of[size], 1).tap(&warm_pool)
      sliding = Sliding.new(image, shape_of[mask], work)
      result = sliding.run
      Measure.check(name, result, label == "f64" ? 1e-13 : 2e-5, 30) do |index|
        sliding.expected(result.shape, index)
      end
      Measure.report("correlation (ms)", name, Measure.milliseconds { sliding.run })
    end
  end
end
