# frozen_string_literal: true

# Times whole solvers, and formulas over rows, on Skerry and on the CPU's Numo. An argument names a
# file for the chosen cases and their checksums, which peers/solvers.py reads.

require "json"
require_relative "measure"
require_relative "solver_set"

# Runs the cases that BENCH_CASES picks, on the libraries that BENCH_CONTESTANTS does.
module Solvers
  # Each program's type, rank and steps, its sides on a GPU, and its side on the CPU.
  SIZES = {
    reaction_diffusion: ["f64", 2, 24, [4096, 512], 1500],
    flux_form: ["f64", 2, 24, [4096, 512], 1500],
    conjugate_gradient: ["f64", 2, 24, [4096, 512], 1500],
    heat_5_points: ["f64", 2, 96, [8192], 1024],
    heat_7_points: ["f32", 3, 24, [512], 128],
    corner_response: ["f32", 2, 1, [4096], 1024],
    sharpen: ["f32", 2, 1, [8192], 1024],
    shallow_water: ["f64", 2, 24, [4096], 768],
    multigrid: ["f64", 2, 4, [2049], 1025],
    lattice_boltzmann: ["f64", 2, 24, [2048], 256]
  }.freeze
  ROW_LENGTHS = [32, 256, 1024, 4096, 16_384].freeze
  TOLERANCES = { "f64" => 1e-9, "f32" => 2e-5 }.freeze
  LONGEST_SIDE = Integer(ENV.fetch("BENCH_SIDE", 8192))

  Case = Struct.new(:table, :name, :program, :type, :shape, :steps, :tolerance, :checksum)

  module_function

  def chosen?(variable, name) = name.match?(ENV.fetch(variable, ""))

  def solver_cases
    SIZES.flat_map do |program, (type, rank, steps, on_gpu, on_cpu)|
      (Measure::GPU ? on_gpu : [on_cpu]).map { |side| [side, LONGEST_SIDE].min }.uniq.map do |side|
        Case.new("solver (ms)", "#{program} #{side}^#{rank} #{type}", program, type, [side] * rank,
                 steps, TOLERANCES[type])
      end
    end
  end

  def row_cases
    count = [[Measure::GPU ? 8192 : 2048, LONGEST_SIDE].min**2, ROW_LENGTHS.max].max
    %w[f32 f64].product(%i[softmax normalise], ROW_LENGTHS).map do |type, program, length|
      Case.new("rows, #{count} elements (ms)", "#{program} #{type} rows of #{length}",
               program, type, [count / length, length], 1, TOLERANCES[type])
    end
  end

  def libraries
    found = chosen?("BENCH_CONTESTANTS", "Skerry") ? [Skerry] : []
    return found if Measure::GPU || !chosen?("BENCH_CONTESTANTS", "Numo")

    require "numo/narray"
    [*found, Numo]
  rescue LoadError
    warn "skipping the peer Numo: it isn't installed"
    found
  end

  # Numbers in [0, 1) that every library computes alike.
  def noise(library, shape)
    turns = (library::DFloat.new(*shape).seq + 1) * 0.6180339887
    turns -= turns.floor
    turns = turns * turns * 1009
    turns - turns.floor
  end

  # The weights make it depend on where each value lies.
  def checksum(library, fields)
    fields.sum { |field| ((library::DFloat.cast(field)**2) * noise(library, field.shape)).sum }
  end

  def finish(fields) = fields.each { |field| field.eval if field.is_a?(Skerry::NArray) }

  # A long call is timed three times. A shorter one needs warm batches, since its first few runs
  # grow the pool, which can take longer than they do.
  def milliseconds(&)
    once = Measure.batch(1, &)
    return Measure.milliseconds(&) if once < 0.1

    [once, Measure.batch(1, &), Measure.batch(1, &)].sort[1] * 1e3
  end

  def compete(entry, library)
    type = entry.type == "f32" ? library::SFloat : library::DFloat
    input, = finish([type.cast(noise(library, entry.shape))])
    solvers = SolverSet.new(library)
    run = proc { finish(solvers.public_send(entry.program, input, entry.steps)) }
    found = checksum(library, run.call)
    entry.checksum ||= found
    abort "#{entry.name}: #{library} gives #{found}, not #{entry.checksum}" unless
      (found - entry.checksum).abs <= entry.tolerance * entry.checksum.abs
    Measure.report(entry.table, entry.name, milliseconds(&run), library.name)
    return unless library == Skerry

    before = Skerry.stats[:kernels]
    Measure.batch(1, &run)
    Measure.report(entry.table, entry.name, Skerry.stats[:kernels] - before, "Skerry's passes")
    return if SIZES.key?(entry.program)

    Measure.report(entry.table, entry.name, milliseconds { input.dup.eval }, "Skerry's copy")
  end
end

$stdout.sync = true
cases = Solvers.solver_cases + Solvers.row_cases
cases.select! { |entry| Solvers.chosen?("BENCH_CASES", entry.name) }
cases.product(Solvers.libraries) do |entry, library|
  Solvers.compete(entry, library)
  GC.start
end
File.write(ARGV.first, JSON.generate(cases.map(&:to_h))) if ARGV.first
