# frozen_string_literal: true

require "pathname"
require "tmpdir"
require_relative "../test_case"

class NpzTest < SkerryTest
  def setup
    require "zip"
    @folder = Dir.mktmpdir
    @path = "#{@folder}/arrays.npz"
  rescue LoadError
    skip "the rubyzip gem isn't installed"
  end

  def teardown
    FileUtils.rm_rf(@folder) if @folder
    super
  end

  def test_arrays_come_back_by_name_stored_or_compressed
    arrays = { "x" => counting(DFloat, 2, 3).transpose, "größe/1" => Bit[1, 0], "none" => Int8[],
               "zeros" => UInt8.zeros(100_000) }
    sizes = [false, true].map do |compress|
      Skerry.save_npz(Pathname(@path), arrays, compress:)
      loaded = Skerry.load_npz(@path)
      assert_equal [arrays, arrays.values.map(&:class)], [loaded, loaded.values.map(&:class)]
      File.size(@path)
    end
    assert_operator sizes[0], :>, 100_000
    assert_operator sizes[1], :<, 2000
    assert_equal ["x"], Skerry.load_npz(@path, only: :x).keys
    assert_error(FileError, '"y"', '"x"') { Skerry.load_npz(@path, only: ["y"]) }
  end

  def test_an_archive_that_would_expand_past_the_limit_is_refused_unread
    Skerry.save_npz(@path, { a: UInt8.zeros(5000), b: [1] }, compress: true)
    assert_error(FileError, "over the limit of 4096") { Skerry.load_npz(@path, limit: 4096) }
    assert_equal ["b"], Skerry.load_npz(@path, only: "b", limit: 4096).keys
  end

  def test_a_false_size_or_checksum_is_found
    Skerry.save_npz(@path, { a: UInt8.zeros(3 * MIB) }, compress: true)
    good = File.binread(@path)
    directory = good.rindex("PK\1\2")
    { 16 => 1, 24 => 200 }.each do |offset, value|
      File.binwrite(@path, good.dup.tap { _1[directory + offset, 4] = [value].pack("V") })
      assert_error(FileError, "a.npy is damaged") { Skerry.load_npz(@path) }
    end
  end

  def test_no_array_is_silently_lost_with_a_damaged_directory
    Skerry.save_npz(@path, { a: [1], b: [2] })
    good = File.binread(@path)
    File.binwrite(@path, good.dup.tap { _1[good.rindex("PK\1\2"), 2] = "XX" })
    assert_error(FileError, "directory is damaged") { Skerry.load_npz(@path) }
  end

  def test_a_bad_file_is_named_with_its_fault
    assert_error(FileError, @path, "No such file") { Skerry.load_npz(@path) }
    ["", "text", "PK\3\4#{"x" * 99}"].each do |bytes|
      File.write(@path, bytes)
      assert_error(FileError, @path) { Skerry.load_npz(@path) }
    end
    Zip::OutputStream.open(@path) { |out| out.put_next_entry("a.npy") && (out << "not an array") }
    assert_error(FileError, @path, "in a.npy") { Skerry.load_npz(@path) }
  end

  def test_a_failed_save_leaves_the_old_file
    Skerry.save_npz(@path, { a: [1] })
    assert_raises(TypeError) { Skerry.save_npz(@path, { a: [2], b: ["text"] }) }
    assert_error(FileError, "/b") { Skerry.save_npz(@path, { a: [2], "/b" => [3] }) }
    assert_error(ArgumentError, "one name") { Skerry.save_npz(@path, { a: [2], "a" => [3] }) }
    assert_equal [{ "a" => Int32[1] }, ["arrays.npz"]],
                 [Skerry.load_npz(@path), Dir.children(@folder)]
  end
end
