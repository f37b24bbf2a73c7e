# frozen_string_literal: true

# Skerry's side of the sweep. For each row on its input, a line of JSON, it answers with a line that
# has the time and a sample of the result, or else an error. peers/sweep.py is its twin.

require "json"
require_relative "../measure"

module Sweep
  # The operands of one type and layout, made when first used. A case's code runs as a method here.
  class Operands
    include Skerry

    TYPES = { "f32" => SFloat, "f64" => DFloat, "i8" => Int8, "i16" => Int16, "i32" => Int32,
              "i64" => Int64, "u8" => UInt8, "u64" => UInt64, "bit" => Bit,
              "cf32" => SComplex, "cf64" => DComplex }.freeze

    attr_reader :t, :shape, :n, :ax, :c

    def self.operand(name, &)
      maker = define_method(:"make_#{name}", &)
      define_method(name) { @made[name] ||= send(maker).tap { Side.finish(_1) } }
    end

    def initialize(type, shape, view)
      @t = TYPES.fetch(type)
      @shape = shape
      @n = shape.inject(:*)
      @view = view
      @made = {}
    end

    def compile(code, axis)
      @ax = axis
      @c = b.dup.eval if code.match?(/\bc\b/)
      instance_eval("-> { #{code} }", __FILE__, __LINE__) # -> { a + b }
    end

    def path = "#{ENV.fetch("BENCH_FOLDER")}/#{Process.pid}.npy"

    operand(:a) do
      *rest, last = shape
      case @view
      when "T" then values(1, shape.reverse).transpose
      when "step" then values(1, [*rest, last * 2])[false, (0..).step(2)]
      when "inner" then values(1, [*rest, last + 2])[false, 1..-2]
      when "back" then values(1, shape).reverse
      else values(1, shape)
      end
    end
    operand(:b) { values(2, shape) }
    operand(:w) do
      middle = complex? ? 0.5 + 0.5i : 0.5
      next t.cast((units(3, shape) - middle) * 200) if t.const_defined?(:EPSILON)

      t.cast(Int64.cast(noise(3, shape) * (2**40)))
    end
    operand(:z) { t.select(noise(4, shape) < 0.1, Float::NAN, a) }
    operand(:m) { noise(5, shape) < 0.5 }
    operand(:rare) { noise(5, shape) < 0.01 }
    operand(:up) { w.flatten.sort }
    operand(:few) { t.cast((noise(6, shape) * 4).floor) }
    operand(:i) { indices(7, n) }
    operand(:k) { indices(8, shape[0]) }
    operand(:k1) { indices(9, shape[1]) }
    operand(:once) { Int64.new(n).seq * 2_654_435_761 % n }
    operand(:row) { b[0, true].dup }
    operand(:col) { b[true, 0..0].dup }
    operand(:dominant) { a + (t.eye(shape[-1]) * shape[-1]) }
    operand(:positive) { dominant + dominant.swapaxes(-2, -1).conj }
    operand(:weights) { DFloat.cast(b) }
    operand(:bytes) { a.to_binary }
    operand(:list) { a.to_a }
    [3, 7, 31].each { |side| operand(:"f#{side}") { values(10, [side, side]) } }

    private

    # A hash of each position, in (0, 1), that the peer computes alike.
    def noise(seed, extents)
      bits = UInt64.new(extents).seq(seed << 32) * 0x1e37_79b9_7f4a_7c15
      bits = (bits ^ (bits >> 31)) * 0x3f58_476d_1ce4_e5b9
      ((DFloat.cast(bits >> 11) * (0.998 / (2**53))) + 0.001).eval
    end

    def complex? = [SComplex, DComplex].include?(t)

    def units(seed, extents)
      real = noise(seed, extents)
      complex? ? DComplex.complex(real, noise(seed + 100, extents)) : real
    end

    def values(seed, extents)
      unit = units(seed, extents)
      return (unit < 0.5).eval if t == Bit

      t.cast(t.const_defined?(:EPSILON) ? unit : (unit * 100) + 1).eval
    end

    def indices(seed, count) = Int64.cast(noise(seed, [count]) * count)
  end

  # Runs and times rows.
  module Side
    SAMPLES = 500

    module_function

    def serve
      $stdout.sync = true
      kept = {}
      $stdin.each_line do |line|
        row = JSON.parse(line)
        key = row.values_at("type", "shape", "view")
        kept = { key => Operands.new(*key) } unless kept.key?(key)
        puts JSON.generate(answer(kept[key], row), allow_nan: true)
      end
    end

    def answer(operands, row)
      code = operands.compile(row["ruby"], row["ax"])
      work = proc { several(code.call).each { finish(_1) } }
      parts = work.call.map { |part| flat(part) }
      # A write to an array that has been read may need another kernel than the first did.
      Measure.batch(2, &work) if Measure::GPU
      { size: parts.sum(&:size), sample: parts.flat_map { sample(_1) },
        ms: (milliseconds(&work) if row["timed"]) }
    rescue StandardError, ScriptError => e
      { error: "#{e.class}: #{e.message}" }
    ensure
      GC.start
    end

    def finish(part) = (part.eval if part.is_a?(Skerry::NArray))
    def several(result) = result.is_a?(Array) && result[0].is_a?(Skerry::NArray) ? result : [result]

    def flat(part)
      part = Skerry::UInt8.from_binary(part) if part.is_a?(String)
      Skerry::NArray.asarray(part).reshape(true)
    end

    def sample(part)
      part[(0..).step((part.size / SAMPLES) | 1)].to_a.flat_map { _1.real? ? _1 : _1.rect }
    end

    # The best of three batches of about 3 ms, or one call if that is long.
    def milliseconds(&)
      once = Measure.batch(1, &)
      return once * 1e3 if once > 0.05

      Array.new(3) { Measure.batch((0.003 / once).ceil, &) }.min * 1e3
    end
  end
end

Sweep::Side.serve
