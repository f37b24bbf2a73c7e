# frozen_string_literal: true

require "pathname"
require "tmpdir"
require_relative "../test_case"

class NpyTest < SkerryTest
  def setup
    @folder = Pathname(Dir.mktmpdir)
    @path = @folder / "größe.npy"
  end

  def teardown
    super
    @folder.rmtree
  end

  def test_every_class_keeps_its_type_shape_and_values
    [Bit, *TYPES.keys, *INTEGERS.keys].product([[], [0, 2], [2, 3]]) do |type, shape|
      array = type.cast(counting(UInt8, *shape))
      assert_same array, array.save_npy(@path)
      loaded = NArray.load_npy(@path.to_s)
      assert_equal [type, shape, array.to_binary], [loaded.class, loaded.shape, loaded.to_binary]
    end
  end

  def test_a_big_endian_file_in_fortran_order_is_an_ordinary_array
    header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n"
    @path.binwrite(["\x93NUMPY", 1, 0, header.size, header, 1, 2, 3, 4, 5, 6].pack("a*CCva*s>*"))
    assert_array Int16, [1, 3, 5, 2, 4, 6], NArray.load_npy(@path).reshape!(6)
    assert_array SFloat, [[1, 3, 5], [2, 4, 6]], SFloat.load_npy(@path)
  end

  def test_views_selections_and_pending_results_are_saved_as_they_read
    array = counting(Int32, 2, 3)
    [[array.transpose, [[0, 3], [1, 4], [2, 5]]], [array[[5, 0]], [5, 0]],
     [array[1, true] * 2, [6, 8, 10]]].each do |source, values|
      source.save_npy(@path)
      assert_array Int32, values, NArray.load_npy(@path)
    end
  end

  def test_faults_name_the_file_and_the_cause
    assert_error(FileError, @path.to_s, "No such file") { NArray.load_npy(@path) }
    assert_error(FileError, "a folder") { DFloat[1].save_npy(@folder) }
    DFloat[1, 2].save_npy(@path)
    @path.truncate(@path.size - 1)
    assert_error(FileError, "truncated") { NArray.load_npy(@path) }
    assert_error(ArgumentError, "null") { DFloat[1].save_npy("#{@path}\0") }
    assert_error(TypeError) { NArray.load_npy(nil) }
  end

  def test_loading_in_a_loop_collects_the_earlier_arrays
    UInt8.zeros(32 * MIB).save_npy(@path)
    peak, = run_script(<<~RUBY, "SKERRY_DEVICE" => "cpu")
      32.times { Skerry::NArray.load_npy(#{@path.to_s.dump}) }
      p Skerry.stats[:peak_bytes]
    RUBY
    assert_operator Integer(peak), :<, 768 * MIB
  end
end
