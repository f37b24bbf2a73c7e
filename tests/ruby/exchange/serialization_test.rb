# frozen_string_literal: true

require_relative "../test_case"

class SerializationTest < SkerryTest
  def test_marshal_keeps_type_shape_and_values
    [counting(Int16, 2, 3).transpose, Bit[1, 0, 1], DFloat.cast(3), SFloat.zeros(0, 2)].each do |a|
      copy = Marshal.load(Marshal.dump(a))
      assert_equal [a.class, a.shape, a.to_a], [copy.class, copy.shape, copy.to_a]
    end
    assert_equal [1, [2], 1, "\0\1\0\2"], Int16[1, 2].hton.marshal_dump
  end

  def test_damaged_marshal_data_is_refused
    [[2, [1], 0, "a"], [1, [2], 0, "a"], nil].each do |data|
      assert_raises(ArgumentError) { UInt8.allocate.marshal_load(data) }
    end
  end

  def test_byte_order
    swapped = Int32[1, 2].to_network
    assert_equal [[1, 2].pack("N*"), true], [swapped.to_binary, swapped.byte_swapped?]
    assert_same swapped, swapped.to_network
    assert_array Int32, [1, 2], swapped.to_host
    assert_predicate swapped.to_host, :host_order?
  end

  def test_store_binary_reads_from_an_offset
    a = UInt8.new(2)
    assert_equal 2, a.store_binary("abcd", 1)
    assert_raises(ArgumentError) { a.store_binary("abcd", 3) }
    assert_array UInt8, [98, 99], a
  end

  def test_parse_and_format
    assert_array DFloat, [[1, 2.5], [-3, 40]], NArray.parse("1 2.5; -3 4e1")
    assert_array Int32, [[[1], [2]], [[3], [4]]], NArray.parse("1\n2\n\n3\n4\n")
    assert_error(ArgumentError, "1+2") { NArray.parse("1+2") }
    assert_equal [%w[1.5 2]], DFloat[[1.5, 2]].format_to_a
    assert_equal [%w[01], %w[02]], Int32[[1], [2]].format("%02d")
  end

  def test_inspect_limits_can_be_lifted
    NArray.inspect_rows = NArray.inspect_cols = nil
    assert_equal 30 * 50, counting(Int32, 30, 50).inspect.lines.drop(1).join.scan(/\d+/).size
    assert_raises(ArgumentError) { NArray.inspect_rows = -1 }
  ensure
    NArray.inspect_rows = 20
    NArray.inspect_cols = 80
  end

  def test_type_constants
    assert_equal [-128, 65_535, 4, 2],
                 [Int8::MIN, UInt16::MAX, SFloat.byte_size, Bit.new(9).byte_size]
    assert_equal %w[7f7fffff 00800000].map { [_1].pack("H*").unpack1("g") },
                 [SFloat::MAX, SFloat::MIN]
    assert_equal [Int8, DFloat, nil], [Int8, Float, String].map { UInt8.upcast(_1) }
    assert_array Int32, [[0, 0]], NArray.new_like([[1, 2]])
  end
end
