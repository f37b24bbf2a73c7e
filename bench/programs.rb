# frozen_string_literal: true

# Times whole programs on Skerry, and on Numo if it is installed. An argument names a file for the
# large programs' checksums, which peers/programs.py compares with its own.

require_relative "measure"
require_relative "program_set"

libraries = [Skerry]
begin
  require "numo/narray"
  libraries << Numo
rescue LoadError
  warn "skipping the peer Numo: it isn't installed"
end

large = Measure::GPU ? 4096 : 2048
checksums = []
{ large => ["ms", 1e3, 3], 8 => ["us", 1e6, 9] }.each do |side, (unit, scale, rounds)|
  table = "program, #{side**2} elements (#{unit})"
  sets = libraries.map { |library| ProgramSet.new(library, side) }
  times = ProgramSet::NAMES.to_h do |name|
    programs = sets.map { |set| set.method(name) }
    ours, theirs = programs.map(&:call)
    abort "#{name}: Skerry gives #{ours} and Numo #{theirs}" unless
      theirs.nil? || (ours - theirs).abs <= 1e-9 * theirs.abs
    checksums << "#{name} #{side} #{ours}\n" if side == large

    # The best of several batches of about 20 ms, taken in turn.
    calls = programs.map { |run| (0.02 / Measure.batch(side == large ? 1 : 200) { run.call }).ceil }
    batches = Array.new(rounds) do
      programs.zip(calls).map { |run, count| Measure.batch(count) { run.call } }
    end
    [name, batches.transpose.map(&:min)]
  end
  times["geometric mean"] = times.values.transpose.map { |all| all.reduce(:*)**(1.0 / all.size) }
  times.each do |name, row|
    libraries.zip(row) { |library, time| Measure.report(table, name, time * scale, library.name) }
  end
end
File.write(ARGV.first, checksums.join) if ARGV.first
