# frozen_string_literal: true

require "minitest/autorun"
require "open3"
require "skerry"

# Minitest gives the reasons for skips only when it is verbose.
Minitest.after_run { SkerryTest::SKIPS.tally.each { |why, count| puts "Skipped #{count}: #{why}" } }

# The base of every test: short names, references, and fresh interpreters.
class SkerryTest < Minitest::Test
  DFloat = Skerry::DFloat
  SFloat = Skerry::SFloat
  NArray = Skerry::NArray
  NMath = Skerry::NMath
  Stream = Skerry::Stream

  # Each type's directive for Array#pack.
  TYPES = { DFloat => "d*", SFloat => "f*" }.freeze
  MIB = 1 << 20
  SKIPS = [] # rubocop:disable Style/MutableConstant

  def teardown
    SKIPS << failure.message if skipped?
  end

  private

  # Rounds Ruby's numbers to the type without Skerry's help.
  def rounded(type, numbers) = numbers.pack(TYPES[type]).unpack(TYPES[type])

  # An array whose elements count up from 0.
  def counting(type, *shape)
    type.from_binary((0...shape.inject(1, :*)).to_a.pack(TYPES[type]), shape)
  end

  def assert_error(error_class, *fragments, &)
    message = assert_raises(error_class, &).message
    fragments.each { |fragment| assert_includes message, fragment }
  end

  def passes_run
    before = Skerry.stats[:kernels]
    yield
    Skerry.stats[:kernels] - before
  end

  def need_gpu
    Stream.default(device: "cuda")
  rescue Skerry::NoDeviceError
    skip "there is no GPU"
  end

  # Runs a script in a new interpreter, and returns the words that it prints. A Ruby that has been
  # copied to another machine is not where RbConfig says.
  def run_script(script, environment = {})
    command = [File.readlink("/proc/self/exe"), *$LOAD_PATH.map { |folder| "-I#{folder}" }]
    output, errors, status = Open3.capture3(environment, *command, "-rskerry", "-e", script)
    assert_predicate status, :success?, errors
    output.split
  end
end
