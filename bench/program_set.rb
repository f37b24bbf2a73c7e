# frozen_string_literal: true

# Whole programs as they are written for Numo, each of which returns a checksum. Their largest
# arrays have side x side elements. peers/programs.py has the same ones.
class ProgramSet
  NAMES = %w[heat life logistic mandelbrot nearest softmax standardize options haversine].freeze
  INNER = (1..-2)

  # +library+ is Numo or Skerry.
  def initialize(library, side)
    @library = library
    @math = library::NMath
    counts = library::DFloat.new(side, side).seq
    @a, @b = [0.6180339887, 0.4142135623].map do |step|
      turns = (counts + 1) * step
      turns - turns.floor
    end
    @points = @a.reshape(side * side / 4, 4)[0...(side * side / 32), true].dup
    @centres = @b.flatten[0...32].reshape(8, 4)
    [@a, @b, @points, @centres].each { |input| input[0] } # so that none is left to compute
  end

  def heat
    u = @a.dup
    10.times do
      around = u[0..-3, INNER] + u[2.., INNER] + u[INNER, 0..-3] + u[INNER, 2..]
      u[INNER, INNER] = (0.2 * around) + (0.2 * u[INNER, INNER])
    end
    (u * @b).sum
  end

  def life
    grid = @library::Int32.cast(@a < @b)
    shifts = [0..-3, INNER, (2..)].repeated_permutation(2).to_a
    5.times do
      block = shifts.map { |rows, columns| grid[rows, columns] }.reduce(:+)
      grid[INNER, INNER] = block.eq(3) | (block.eq(4) & grid[INNER, INNER].eq(1))
    end
    grid.sum
  end

  def logistic
    growth = 2.5 + @a
    x = @b
    20.times { x = growth * x * (1 - x) }
    x.sum
  end

  def mandelbrot
    x = real = (@a * 3) - 2
    y = imaginary = (@b * 2) - 1
    counts = @library::Int32.zeros(*@a.shape)
    8.times do
      x, y = (x * x) - (y * y) + real, (2 * x * y) + imaginary
      counts += @library::Int32.cast((x * x) + (y * y) < 4)
    end
    counts.sum
  end

  def nearest
    offsets = @points[true, :new, true] - @centres[:new, true, true]
    @math.sqrt((offsets**2).sum(axis: 2)).min(axis: 1).sum
  end

  def softmax
    scores = @a * 10
    weights = @math.exp(scores - scores.max(axis: 1, keepdims: true))
    (weights / weights.sum(axis: 1, keepdims: true) * @b).sum
  end

  def standardize
    scores = (@a - @a.mean(axis: 0)) / @a.stddev(axis: 0)
    scores.abs.max(axis: 0).sum
  end

  def options
    spot = 80 + (40 * @a)
    years = 0.25 + @b
    spread = 0.2 * @math.sqrt(years)
    d = (@math.log(spot / 100) + (0.07 * years)) / spread
    ((spot * normal(d)) - (100 * @math.exp(-0.05 * years) * normal(d - spread))).sum
  end

  def haversine
    latitude = (@a - 0.5) * 3
    longitude = @b * 6
    h = (@math.sin((latitude - 0.9) / 2)**2) +
        (0.62 * @math.cos(latitude) * (@math.sin(longitude / 2)**2))
    (12_742 * @math.asin(@math.sqrt(h))).sum
  end

  private

  def normal(x) = 0.5 * (1 + @math.erf(x * Math.sqrt(0.5)))
end
