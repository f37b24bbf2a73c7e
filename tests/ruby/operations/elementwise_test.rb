# frozen_string_literal: true

require_relative "../test_case"

class ElementwiseTest < SkerryTest
  def test_integer_division_truncates
    assert_array Int32, [-3, 3], Int32[-7, 7] / 2
    assert_array Int32, [-1, 1], Int32[-7, 7] % 2
    assert_array Int32, [-(2**31)], Int32[-(2**31)] / -1
    assert_array DFloat, [-1.5], DFloat[-7.5] % 2
  end

  def test_a_zero_integer_divisor_raises_at_the_operator
    array = Int32[4, 0]
    [-> { array / 0 }, -> { array % 0 }, -> { 1 / array }, -> { array % Int8[1, 0] },
     -> { array / (array - 4) }, -> { UInt8[1] / 256 }, -> { array.reciprocal }].each do |call|
      assert_error(ZeroDivisionError, "divisor", &call)
    end
    assert_array Int32, [], Int32[] / Int32[0]
    assert_array DFloat, [Float::INFINITY], Int32[1] / 0.0
  end

  def test_integer_powers_keep_their_exponents
    assert_array Int32, [25], Int32[-5]**2
    assert_array UInt8, [0, 1], UInt8[3, 1]**-2
    assert_array UInt8, [0, 3.pow(256, 256)], UInt8[2, 3]**256
    assert_array Int32, [2, 8], 2**Int32[1, 3]
  end

  def test_comparisons_give_bits_with_the_number_on_either_side
    values = [1.0, 2.0, 3.0, NAN]
    { eq: :==, ne: :!=, lt: :<, le: :<=, gt: :>, ge: :>= }.each do |name, operator|
      expected = values.map { |value| value.send(operator, 2) ? 1 : 0 }
      assert_array Bit, expected, DFloat.cast(values).send(name, 2)
    end
    assert_array Bit, [0, 0, 1, 0], 2 < DFloat.cast(values) # rubocop:disable Style/YodaCondition
    assert_array Bit, [1, 0], Int32[1, 2] < 1.5
  end

  def test_bit_operators_agree_with_rubys
    values = [-7, 12, 5]
    %i[& | ^ << >>].each do |operator|
      assert_array Int32, values.map { _1.send(operator, 3) }, Int32.cast(values).send(operator, 3)
    end
    assert_array Int32, values.map(&:~), ~Int32.cast(values)
  end

  def test_logic_on_bits
    a = Bit[0, 0, 1, 1]
    b = Bit[0, 1, 0, 1]
    assert_equal [[0, 0, 0, 1], [0, 1, 1, 1], [0, 1, 1, 0], [1, 1, 0, 0]],
                 [a & b, a | b, a ^ b, ~a].map(&:to_a)
    assert_array Bit, [0, 0, 1, 0], a & Int32[2, 2, 2, 0]
  end

  def test_rounding
    values = [-2.5, -0.5, 1.5, 2.5, 2.7]
    { floor: [-3, -1, 1, 2, 2], ceil: [-2, -0.0, 2, 3, 3], trunc: [-2, -0.0, 1, 2, 2],
      round: [-3, -1, 2, 3, 3], rint: [-2, -0.0, 2, 2, 3] }.each do |name, expected|
      assert_array DFloat, expected, DFloat.cast(values).send(name)
      assert_array Int64, [(2**62) + 1], Int64[(2**62) + 1].send(name)
    end
  end

  def test_signs_and_magnitudes
    array = DFloat[-4, 0.5]
    assert_equal [[4, 0.5], [16, 0.25], [-1, 1], [-0.25, 2], [4, -0.5]],
                 [array.abs, array.square, array.sign, array.reciprocal, array.copysign([1, -1])]
                   .map(&:to_a)
  end

  def test_tests_for_special_values
    array = SFloat[NAN, Float::INFINITY, -Float::INFINITY, -0.0]
    { isnan: [1, 0, 0, 0], isinf: [0, 1, 1, 0], isposinf: [0, 1, 0, 0], isneginf: [0, 0, 1, 0],
      isfinite: [0, 0, 0, 1] }.each { |name, bits| assert_array Bit, bits, array.send(name) }
    assert_array Bit, [0, 1, 1], array[1..].signbit
  end

  def test_clip_keeps_the_type_and_nan
    array = DFloat[0, NAN, 3, 9]
    assert_array DFloat, [2, NAN, 3, 4], array.clip(2, 4)
    assert_array DFloat, [2, NAN, 3, 9], array.clip(2, nil)
    assert_array DFloat, [0, NAN, 3, 4], array.clip(nil, 4)
    assert_array Int32, [1, 5], Int32[0, 9].clip(1.5, Int32[3, 5])
    assert_error(NArray::OperationError, "4", "2") { array.clip(4, 2) }
    assert_error(NArray::OperationError, "-1", "UInt8") { UInt8[5].clip(-1, 200) }
    assert_raises(NArray::OperationError) { array.clip([1, 1, 5, 1], 2) }
    assert_raises(ArgumentError) { array.clip(nil, nil) }
  end

  def test_minimum_and_maximum_ignore_nan_unless_asked
    array = DFloat[1, NAN, 3]
    assert_array DFloat, [2, 2, 3], DFloat.maximum(array, 2)
    assert_array DFloat, [1, NAN, 2], DFloat.minimum(2, array, nan: true)
    assert_array Int32, [2, 3], Int32.maximum([1, 3], 2.5)
    assert_array DFloat, [2.5, 3], NArray.maximum(Int32[1, 3], 2.5)
  end

  def test_select_broadcasts_and_takes_its_type_from_the_choices
    assert_array SFloat, [[1, 0], [2, 0]], NArray.select(Bit[1, 0], SFloat[[1], [2]], 0)
    assert_array Int32, [7, 8], NArray.select(DFloat[0.5, 0], 7, 8)
    assert_array UInt8, [7, 8], UInt8.select([true, false], 7, 8)
  end

  def test_every_math_function_agrees_with_rubys
    others = { exp2: -> { 2**_1 }, exp10: -> { 10**_1 }, expm1: -> { Math.exp(_1) - 1 },
               log1p: -> { Math.log(1 + _1) }, sinc: -> { Math.sin(_1) / _1 } }
    (NMath.singleton_methods - %i[frexp ldexp]).each do |name|
      arguments = { acosh: [1.5], atan2: [0.3, -2], hypot: [0.3, -2] }.fetch(name, [0.3])
      expected = others.fetch(name) { Math.method(name) }.call(*arguments)
      assert_in_epsilon expected, NMath.send(name, *arguments.map { DFloat[_1] })[0], 1e-14, name
    end
    assert_array DFloat, [2], NMath.sqrt(UInt8[4])
    assert_raises(ArgumentError) { NMath.atan2(1) }
  end
end
