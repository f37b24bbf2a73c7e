# frozen_string_literal: true

require "minitest/autorun"

# Each operation of the C ABI has a form in every binding, or a reason here. An operation is a
# function on arrays, or a constant that picks an elementwise operation, a reduction or the like.
class FormsTest < Minitest::Test
  ROOT = File.expand_path("../..", __dir__)
  GENERATED = "#{ENV.fetch("SKERRY_BUILD")}/fortran/generated".freeze
  # These run the library, and are not about arrays' values.
  PLUMBING = %w[core device explain memory symbol].freeze

  WITH_AXES = { "the forms with axes serve" => %w[gaussian_filter box_filter sobel_filter] }.freeze
  FOR_COMPILERS = {
    "compilers of kernels need these" => %w[kernel_describe kernel_launch_cooperative]
  }.freeze
  IN_PIECES = {
    "pieces of a file are raw memory" => %w[npy_open npy_read npy_create npy_write npy_commit
                                            npy_release]
  }.freeze
  RUBY = {
    **IN_PIECES,
    **WITH_AXES,
    **FOR_COMPILERS,
    "each is a percentile filter" => %w[median_filter minimum_filter],
    "where_as and a gather serve" => %w[where compress],
    "an update is apply and assign" => %w[apply_into],
    "memory comes in by DLPack" => %w[array_wrap],
    "the device setting places arrays" => %w[array_to_device],
    "a garbage collector hides which arrays are variables" => %w[eval_later]
  }.freeze
  FORTRAN = {
    **IN_PIECES,
    **WITH_AXES,
    **FOR_COMPILERS,
    "where serves" => %w[where_as],
    "an update is apply and assign" => %w[apply_into],
    "an element is a section" => %w[array_get_element array_set_element],
    "the constants are generated" => %w[op_count op_describe],
    "memory is shared by skr_wrap" => %w[array_borrow array_borrow_host borrow_release
                                         dlpack_import dlpack_export],
    "a function of one's own is a kernel" => %w[apply_custom],
    "a**2, min, max and merge say these" => %w[op_square op_clip op_sign],
    "Fortran's extremes pass over NaN" => %w[op_minimum op_maximum reduce_min reduce_max
                                             reduce_argmin reduce_argmax]
  }.freeze

  def test_cpp
    source = read("#{ROOT}/include/skerry/**/*.hpp")
    assert_forms({}) { source.match?(/\bskr_#{_1}\b/i) }
  end

  # The gem has no need to spell a constant, so there its name is looked for.
  def test_ruby
    source = read("#{ROOT}/bindings/ruby/{ext,lib}/**/*.{c,rb}") +
             read("#{ROOT}/bindings/ruby/sig/**/*.rbs")
    assert_forms(RUBY) do |name|
      own_name = name[/\A(?:op|reduce|measure|morphology)_(.*)/, 1]
      source.match?(/\bskr_#{name}\b/i) || (own_name && source.match?(/\b#{own_name}\b/))
    end
  end

  def test_fortran
    skip "the Fortran module isn't built" unless Dir.exist?(GENERATED)
    files = Dir["#{ROOT}/bindings/fortran/src/**/*.f90", "#{GENERATED}/*.f90"]
    source = read(*(files - ["#{GENERATED}/c.f90"]))
    assert_forms(FORTRAN) { source.match?(constants.include?(_1) ? /\b#{_1}\b/ : /\bc_#{_1}\(/) }
  end

  private

  def read(*patterns) = Dir[*patterns].map { File.read(_1, encoding: "UTF-8") }.join

  def headers
    @headers ||= read(*Dir["#{ROOT}/include/skerry/*.h"]
                   .reject { PLUMBING.include?(File.basename(_1, ".h")) }).gsub(%r{/\*.*?\*/}m, "")
  end

  def constants
    @constants ||= headers.scan(/SKR_((?:OP|REDUCE|MEASURE|MORPHOLOGY)_\w+)/).map { _1[0].downcase }
  end

  def assert_forms(reasons, &)
    operations = headers.scan(/SKR_API skr_status\s+skr_(\w+)/).flatten + constants
    assert_operator operations.size, :>, 150
    lacking = operations.reject(&)
    excused = reasons.values.flatten
    assert_empty lacking - excused, "Give these a form, or a reason"
    assert_empty excused - lacking, "These need no reason any more"
  end
end
