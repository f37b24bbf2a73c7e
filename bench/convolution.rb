# frozen_string_literal: true

require_relative "measure"

# A picture from peers/pictures.py, tiled to a shape of rank 2.
class Picture
  attr_reader :array

  def initialize(type, shape, path)
    tile = Skerry::NArray.load_npy(path)
    @values = tile.to_a
    counts = shape.zip(tile.shape).map { |extent, side| extent.fdiv(side).ceil }
    @array = type.cast(tile.tile(*counts)[0...shape[0], 0...shape[1]].dup).eval
  end

  def [](index)
    y, x = index.divmod(@array.shape[1])
    @values[y % @values.size][x % @values[0].size]
  end
end

# One line of convolution_cases.txt, for one image.
class Sliding
  def initialize(image, mask_shape, work, weights)
    @image = image
    @rows, @columns = mask_shape
    @work = work
    @boundary = work == "gaussian" ? :symmetric : work[/same-(\w+)/, 1]&.to_sym
    @sigma = (@rows / 2) / 4.0
    type = image.array.class
    @mask = Measure::Data.new(type, mask_shape, 2).array
    @mask = type.cast((@mask - @mask.mean).to_a) if weights == "zero-mean"
    @mask = type.cast(@mask.new_ones.to_a) if weights == "ones"
    @weights = work == "device-mask" ? (@mask * 1).eval : @mask
  end

  def run
    return @image.array.dup if @work == "copy"
    return @image.array.gaussian_filter(@sigma) if @work == "gaussian"
    return @image.array.correlate2d(@weights, mode: :same, boundary: @boundary) if @boundary

    @image.array.correlate2d(@weights, mode: :valid)
  end

  # The products that make the element at `index` of a result of `shape`.
  def terms(shape, index)
    return [@image[index]] if @work == "copy"

    height, width = @image.array.shape.last(2)
    item, offset = index.divmod(shape[-2] * shape[-1])
    top, left = offset.divmod(shape[-1])
    window = sources(top, @rows, height).product(sources(left, @columns, width))
    window.zip(weights).map do |(y, x), weight|
      y && x ? weight * @image[(((item * height) + y) * width) + x] : 0.0
    end
  end

  private

  def weights
    return @mask.to_a.flatten unless @work == "gaussian"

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
  groups = lines.group_by { |size, *rest| [sizes.fetch(size, size), rest[2]] }
  groups.each do |(size, picture), cases|
    path = picture && File.join(ENV.fetch("BENCH_PICTURES"), "#{picture}.npy")
    next warn("skipping #{picture}: it couldn't be made") if path && !File.exist?(path)

    image = nil
    cases.each do |_, mask, work, *data|
      name = [label, size, *(["by", mask] unless mask == "-"), work, *data].join(" ")
      next if !wanted.match?(name) || (!Measure::GPU && work == "device-mask")

      shape = shape_of[size]
      image ||= (path ? Picture.new(type, shape, path) : Measure::Data.new(type, shape, 1))
                .tap(&warm_pool)
      sliding = Sliding.new(image, shape_of[mask], work, data[1])
      result = sliding.run
      tolerance = label == "f64" ? 1e-13 : 2e-5
      tolerance = shape_of[mask].reduce(:*) * type::EPSILON if path
      Measure.check(name, result, tolerance, 30) { |index| sliding.terms(result.shape, index) }
      Measure.report("correlation (ms)", name, Measure.milliseconds { sliding.run.eval })
    end
  end
end
