# frozen_string_literal: true

require_relative "../test_case"

class TypesTest < SkerryTest
  # What Numo gives for the row's type with the column's.
  ORDER = [Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64].freeze
  PROMOTED = [[Int8, Int16, Int32, Int64, Int8, Int32, Int64, Int64],
              [Int16, Int16, Int32, Int64, Int16, Int16, Int32, Int64],
              [Int32, Int32, Int32, Int64, Int32, Int32, Int32, Int64],
              [Int64] * 8,
              [Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64],
              [Int32, Int16, Int32, Int64, UInt16, UInt16, UInt32, UInt64],
              [Int64, Int32, Int32, Int64, UInt32, UInt32, UInt32, UInt64],
              [Int64, Int64, Int64, Int64, UInt64, UInt64, UInt64, UInt64]].freeze

  def test_each_integer_type_holds_its_extremes
    INTEGERS.each do |type, directive|
      bits = 8 * [0].pack(directive).size
      least = type.name.include?("UInt") ? 0 : -(2**(bits - 1))
      values = [least, least + (2**bits) - 1, 1]
      assert_array type, values, type.cast(values)
      assert_equal values.pack(directive), type.cast(values).to_binary
      assert_equal values[1], type.from_binary(values.pack(directive))[1]
    end
  end

  def test_numbers_lose_their_fractions_and_wrap_to_narrow_types
    assert_array Int32, [2, -2, 3], Int32[2.9, -2.9, 7/2r]
    assert_array UInt8, [44, 255], UInt8[300, -1]
    assert_array UInt64, [(2**64) - 1], UInt64[-1]
  end

  def test_numbers_beyond_a_types_c_integer_are_refused_by_value
    { Int32 => 2**31, UInt32 => 2**32, Int8 => -(2**31) - 1, Int64 => 2**63, UInt64 => 2**64,
      Int16 => NAN, UInt16 => 1e30 }.each do |type, number|
      assert_error(RangeError, number.inspect, type.name) { type[number] }
    end
    assert_error(RangeError, (2**40).to_s) { Int32[1] + (2**40) }
  end

  def test_integer_types_promote_as_in_numo
    assert_equal(PROMOTED, ORDER.map { |left| ORDER.map { |right| (left[1] + right[1]).class } })
    assert_array Int8, [-55], UInt8[200] + Int8[1]
  end

  def test_floats_absorb_integers_and_anything_absorbs_bits
    ORDER.product(TYPES.keys) do |integer, float|
      assert_equal [float, float], [(integer[1] + float[1]).class, (float[1] + integer[1]).class]
      assert_equal [integer, float], [(integer[1] * Bit[1]).class, (Bit[1] * float[1]).class]
    end
  end

  def test_a_ruby_integer_keeps_the_type_and_a_float_makes_integers_dfloat
    assert_array UInt8, [4], UInt8[250] + 10
    assert_array UInt8, [255], 0 - UInt8[1]
    assert_array DFloat, [1.5], Int8[1] + 0.5
    assert_array DFloat, [1.5], 0.5 + Int8[1]
  end

  def test_equal_numbers_of_different_types_or_signs_are_not_confused
    2.times do
      assert_array DFloat, [-0.0, 0.0], DFloat.concatenate([DFloat[1] * -0.0, DFloat[1] * 0.0])
      assert_array Int64, [-1], Int64[0] + -1
      assert_array UInt64, [(2**64) - 1], UInt64[0] + -1
    end
    sums = Array.new(2000) { |i| Int64[1] + i }
    assert_equal Array(1..2000), sums.map(&:to_i)
  end

  def test_the_base_class_chooses_a_type_from_the_values
    { [1, 2] => Int32, [1, 2.5] => DFloat, [2**31] => Int64, [-(2**31)] => Int32, [] => Int32,
      [true, false] => Bit, [1..3] => Int32, [(0..1).step(0.5)] => DFloat,
      [UInt8[1], UInt8[2]] => UInt8, [SFloat[1], [2.5]] => DFloat }.each do |values, type|
      assert_instance_of type, NArray.cast(values)
    end
    assert_array Int32, [[1], [2]], NArray[[1], [2]]
    assert_equal [[], [1]], [NArray.cast(1).shape, NArray.asarray(1).shape]
    assert_error(NArray::CastError, "String") { NArray.cast("1") }
  end

  def test_casts_convert_values
    assert_array Int16, [2, -2], DFloat[2.9, -2.9].cast_to(Int16)
    assert_array Bit, [1, 0, 1], Bit.cast(DFloat[0.5, 0, -2])
    assert_array SFloat, [1, 0], SFloat.cast(Bit[true, false])
  end

  def test_bits_are_packed_in_binary_strings
    bits = [1, 0, 1, 1, 0, 0, 0, 0, 1]
    assert_equal "\x0D\x01".b, Bit.cast(bits).to_binary
    assert_array Bit, bits.each_slice(3).to_a, Bit.from_binary("\x0D\x01", [3, 3])
    assert_equal [16], Bit.from_binary("ab").shape
    assert_error(ArgumentError, "[9]", "2 bytes", "has 1") { Bit.from_binary("a", [9]) }
  end

  def test_equality_compares_shapes_and_values
    array = Int32[[1, 2]]
    [DFloat[[1, 2]], [[1, 2]], [[1, 2.5]]].each { |other| assert_operator array, :==, other }
    [Int32[1, 2], DFloat[[1, 2.5]], [[1], []], [["a", 2]], 1, nil].each do |other|
      refute_operator array, :==, other
    end
    refute_operator DFloat[NAN], :==, DFloat[NAN]
    assert_operator Int32[], :==, DFloat[]
  end

  def test_one_element_converts_to_a_ruby_number
    assert_equal "[2.0, 2, 3]", [Int32[[2]].to_f, DFloat[2.5].to_i, Int8.cast(3).extract].inspect
    assert_error(TypeError, "[2]", "Float") { DFloat[1, 2].to_f }
  end
end
