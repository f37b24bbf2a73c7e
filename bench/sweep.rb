# frozen_string_literal: true

# Times every row of sweep/cases.txt on Skerry and on its peer, in turn, and compares their results.
# Usage: sweep.rb cuda|cpu PYTHON. Each side is a process of its own, which is started again if a
# row brings it down.

require "etc"
require "io/wait"
require "json"
require "rbconfig"
require "tmpdir"
require_relative "sweep/table"

# The contest between the two sides.
module Sweep
  GPU = ARGV[0] == "cuda"
  PEER = GPU ? "CuPy" : "NumPy"
  ELEMENTS = GPU ? 2**24 : 2**20
  COMMANDS = {
    "Skerry" => [RbConfig.ruby, "-I", File.dirname($LOAD_PATH.resolve_feature_path("skerry")[1]),
                 "#{__dir__}/sweep/side.rb"],
    PEER => [ARGV[1], "-B", "#{__dir__}/peers/sweep.py", PEER.downcase]
  }.freeze

  # A side's process.
  class Worker
    PATIENCE = 40 # seconds for a row

    def initialize(side)
      @command = COMMANDS.fetch(side)
    end

    def ask(row, timed:)
      @pipe ||= IO.popen({ "SKERRY_TUNING" => "eager" }, @command, "r+")
      @pipe.puts JSON.generate({ **row.to_h, timed: })
      line = @pipe.gets if @pipe.wait_readable(PATIENCE)
      answer = line ? JSON.parse(line, allow_nan: true) : { "error" => "it crashed or hung" }
      # A GPU's context doesn't survive a fault.
      stop if !line || answer["error"]&.match?(/DeviceLost|CUDA(Runtime|Driver)Error/)
      answer
    rescue Errno::EPIPE, JSON::ParserError => e
      stop
      { "error" => e.message }
    end

    def stop
      Process.kill(:KILL, @pipe.pid) if @pipe
      @pipe&.close
      @pipe = nil
    end
  end

  module_function

  def chosen(table, elements)
    rows = table.rows(elements).select { |row| row.name.match?(ENV.fetch("BENCH_CASES", "")) }
    rows.group_by { |row| [row.type, row.shape, row.view] }.values.flatten(1)
  end

  # Fills both kernel caches from all the cores. CuPy's kernels don't depend on an array's size.
  def warm(table)
    cores = [Etc.nprocessors, 16].min
    crews = { "Skerry" => [ELEMENTS, (cores + 1) / 2], PEER => [2**18, cores] }
    crews.flat_map do |side, (size, count)|
      queue = Queue.new(chosen(table, size).group_by { |row| [row.ruby, row.type] }.values).close
      Array.new([count, queue.size].min) { Thread.new { run_untimed(Worker.new(side), queue) } }
    end.each(&:join)
  end

  def run_untimed(worker, queue)
    while (rows = queue.pop)
      rows.each { |row| worker.ask(row, timed: false) }
    end
    worker.stop
  end

  # A row that seems behind is timed twice more, and each side keeps its best.
  def compete(row, workers)
    answers = workers.transform_values { |worker| worker.ask(row, timed: true) }
    answers.each { |side, answer| fail_row(row, "#{side}: #{answer["error"]}") if answer["error"] }
    return if answers.values.any? { |answer| answer["error"] }

    problem = difference(row, *answers.values)
    fail_row(row, problem) if problem
    times = answers.values.map { |answer| answer["ms"] }
    2.times do
      break unless times[0] > times[1] && times[0] < 500

      times = workers.values.zip(times).map { |one, ms| [ms, *one.ask(row, timed: true)["ms"]].min }
    end
    report(row, times)
  end

  def difference(row, ours, theirs)
    return "#{ours["size"]} elements against #{theirs["size"]}" if ours["size"] != theirs["size"]
    return if note_of(row)&.include?("unlike")

    scale = theirs["sample"].reject { |y| y.to_f.nan? }.map(&:abs).max || 0
    tolerance = ("#{row.type} #{row.python}".include?("f32") ? 1e-3 : 1e-9) * scale
    pair = ours["sample"].zip(theirs["sample"]).find do |x, y|
      !(x == y || (x - y).abs <= tolerance || (x.to_f.nan? && y.to_f.nan?))
    end
    "the results differ, as #{pair[0]} against #{pair[1]}" if pair
  end

  def note_of(row) = row.note&.delete_prefix(GPU ? "gpu: " : "cpu: ")&.[](/\A(?!.pu:).*/)

  def report(row, times)
    name = note_of(row) ? "#{row.name} (#{note_of(row)})" : row.name
    [*COMMANDS.keys.zip(times), ["ratio", times.inject(:/)]].each do |column, value|
      puts ["sweep (ms)", name, column, value].join("\t")
    end
  end

  def fail_row(row, problem) = complain("#{row.name}: #{problem}")
  def complain(text) = puts("sweep's failures\t#{text.gsub(/\s+/, " ")[0, 240]}\tcount\t1")

  def run
    table = Table.new
    table.missing.each { |name| complain("`#{name}` has no case in bench/sweep/cases.txt") }
    warm(table) if GPU
    workers = COMMANDS.keys.to_h { |side| [side, Worker.new(side)] }
    chosen(table, ELEMENTS).each { |row| compete(row, workers) }
  ensure
    workers&.each_value(&:stop)
  end
end

$stdout.sync = true
if system(ARGV[1], "-c", "import #{Sweep::PEER.downcase}", err: File::NULL)
  Dir.mktmpdir do |folder|
    ENV["BENCH_FOLDER"] = folder
    Sweep.run
  end
else
  warn "skipping sweep: #{Sweep::PEER} isn't installed"
end
