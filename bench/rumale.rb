# frozen_string_literal: true

# Times Rumale's estimators on Numo and on Skerry, if rumale and numo-linalg-alt are installed.
# Usage: rumale.rb FOLDER_OF_SKERRY_RB cuda|cpu. Each run is a process of its own, which fits and
# predicts once. Skerry's time is the median of three, since its first may have to compile kernels.

require "rbconfig"

# The contest between the two.
module RumaleContest
  JOBS = ["k-means", "PCA", "logistic regression", "kernel ridge", "nearest neighbours",
          "perceptron", "random forest"].grep(Regexp.new(ENV.fetch("BENCH_CASES", "")))
  OPTIONS = { "Numo" => [], "Skerry" => ["-I", ARGV.fetch(0), "-r", "skerry/numo"] }.freeze

  module_function

  # The seconds, a number that sums up the result, and the seconds in array calls if they are asked.
  def run(side, job, *mode)
    text = IO.popen([RbConfig.ruby, *OPTIONS[side], "#{__dir__}/rumale/side.rb", job, *mode],
                    &:read)
    abort "#{job} failed on #{side}" unless Process.last_status.success?
    text.split.map { |word| Float(word) }
  end

  def contest(job)
    theirs, expected = run("Numo", job)
    ours, actual = Array.new(3) { run("Skerry", job) }.sort[1]
    abort "#{job} gave #{actual}, but on Numo #{expected}" if
      (actual - expected).abs > 1e-3 * expected.abs
    results = { "Numo" => theirs, "Skerry" => ours, "speed-up" => theirs / ours }
    return results unless ARGV.fetch(1) == "cpu"

    total, _, in_arrays = run("Numo", job, "split")
    { **results, "% not in arrays" => 100 * (1 - (in_arrays / total)) }
  end

  if system(RbConfig.ruby, "-rnumo/linalg", "-rrumale", "-e", "", err: File::NULL)
    JOBS.each { |job| contest(job).each { puts ["Rumale, s", job, *_1].join("\t") } }
  else
    warn "skipping rumale: it needs the gems rumale and numo-linalg-alt"
  end
end
