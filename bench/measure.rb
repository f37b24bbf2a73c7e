# frozen_string_literal: true

require "skerry"

# Timing and checking for the benchmarks that call Skerry from Ruby.
module Measure
  GPU = Skerry::Stream.default.device != "cpu"
  TYPES = { "f64" => Skerry::DFloat, "f32" => Skerry::SFloat }.freeze
  FORMATS = { Skerry::DFloat => "d", Skerry::SFloat => "f" }.freeze

  # Random numbers in [0, 1), with a prime period, that can be looked up without asking Skerry.
  class Data
    PERIOD = 1_000_003

    attr_reader :array

    def initialize(type, shape, seed)
      random = Random.new(seed)
      count = shape.reduce(:*)
      period = Array.new([count, PERIOD].min) { random.rand }.pack("#{FORMATS[type]}*")
      @values = period.unpack("#{FORMATS[type]}*")
      bytes = period * count.fdiv(PERIOD).ceil
      @array = type.from_binary(bytes.byteslice(0, count * period.bytesize / @values.size),
                                shape).eval
    end

    def [](index) = @values[index % PERIOD]

    # The sum of the block's values for indices 0...count, given that they repeat as the data does.
    def self.sum(count, &)
      periods, rest = count.divmod(PERIOD)
      (periods.zero? ? 0 : periods * (0...PERIOD).sum(&)) + (0...rest).sum(&)
    end
  end

  module_function

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  # The mean over calls made back to back, with garbage collection and the final wait included.
  def batch(calls, &)
    Skerry.synchronize
    start = now
    calls.times(&)
    Skerry.synchronize
    (now - start) / calls
  end

  # The median of seven warm batches of about 20 ms each.
  def milliseconds(&)
    batch(8, &)
    calls = (0.02 / batch(4, &)).ceil
    Array.new(7) { batch(calls, &) }.sort[3] * 1e3
  end

  # Compares the first, the last and some random elements with the block's value for their index.
  # That may be the terms of a sum, whose magnitudes the tolerance is then relative to.
  def check(name, result, tolerance, samples = 100)
    [0, result.size - 1, *Array.new(samples) { rand(result.size) }].uniq.each do |index|
      actual = result[index]
      terms = Array(yield(index))
      expected = terms.sum
      abort "#{name}: element #{index} is #{actual}, not #{expected}" unless
        (actual - expected).abs <= tolerance * terms.sum(&:abs)
    end
  end

  def report(table, name, value, contestant = "Skerry")
    puts [table, name, contestant, value].join("\t")
  end
end
