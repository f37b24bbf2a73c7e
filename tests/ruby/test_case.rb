# frozen_string_literal: true

require "minitest/autorun"
require "open3"
require "skerry"

# Minitest gives the reasons for skips only when it is verbose.
Minitest.after_run { SkerryTest::SKIPS.tally.each { |why, count| puts "Skipped #{count}: #{why}" } }

# The base of every test: short names, references, and fresh interpreters.
class SkerryTest < Minitest::Test
  include Skerry

  # Each float type's directive for Array#pack.
  TYPES = { DFloat => "d*", SFloat => "f*" }.freeze
  INTEGERS = { Int8 => "c*", Int16 => "s*", Int32 => "l*", Int64 => "q*",
               UInt8 => "C*", UInt16 => "S*", UInt32 => "L*", UInt64 => "Q*" }.freeze
  NAN = Float::NAN
  MIB = 1 << 20
  SKIPS = [] # rubocop:disable Style/MutableConstant

  # Skerry may evaluate an earlier test's garbage to free memory, which passes_run would count.
  def before_setup
    super
    GC.start
  end

  def teardown
    SKIPS << failure.message if skipped?
  end

  private

  # Rounds Ruby's numbers to the type without Skerry's help.
  def rounded(type, numbers) = numbers.pack(TYPES[type]).unpack(TYPES[type])

  # An array whose elements count up from 0.
  def counting(type, *shape)
    type.from_binary((0...shape.inject(1, :*)).to_a.pack(TYPES[type] || INTEGERS[type]), shape)
  end

  # By their text, so that NaN equals itself and 1 differs from 1.0.
  def assert_array(type, values, array)
    values = as_floats(values) if TYPES.key?(type)
    assert_equal [type, values].inspect, [array.class, array.to_a].inspect
  end

  def as_floats(values) = values.is_a?(Array) ? values.map { as_floats(_1) } : values.to_f

  # Nested Arrays or numbers, which may be complex, within a tolerance relative to the largest.
  def assert_close(expected, actual, tolerance = 1e-12)
    expected, actual = [expected, actual].map { _1.is_a?(NArray) ? _1.to_a : _1 }
    assert_equal outline(expected), outline(actual)
    pairs = [expected].flatten.zip([actual].flatten)
    bound = tolerance * [1, *pairs.map { |wanted, _| wanted.abs }].max
    assert pairs.all? { |wanted, got| (wanted - got).abs <= bound }, "#{actual} isn't #{expected}"
  end

  def outline(values) = values.is_a?(Array) ? [values.size, *outline(values[0])] : []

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

  def need_vips
    require "vips"
  rescue LoadError
    skip "the ruby-vips gem isn't installed"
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
