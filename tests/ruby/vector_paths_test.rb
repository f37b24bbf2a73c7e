# frozen_string_literal: true

require_relative "test_case"

# Operands that are long or regular enough to take the CPU's shortcuts, against plain Ruby.
class VectorPathsTest < SkerryTest
  def setup
    @random = Random.new(1)
  end

  def test_division_by_a_scalar_truncates_over_the_whole_range
    INTEGERS.each_key do |type|
      values = spread(type)
      array = type.cast(values)
      divisors = [1, 2, 3, 7, 64, 100, -1, -2, -7, type::MAX, type::MIN, (type::MAX / 2) + 2]
      divisors.grep(type::MIN..type::MAX).grep_v(0).each do |divisor|
        assert_equal wrapped(type, values.map { _1.quo(divisor).truncate }), (array / divisor).to_a
        assert_equal values.map { _1.remainder(divisor) }, (array % divisor).to_a
      end
    end
  end

  def test_shifts_by_a_scalar_lose_the_bits_that_leave
    INTEGERS.each_key do |type|
      values = spread(type)
      array = type.cast(values)
      [0, 1, 5, type::ELEMENT_BIT_SIZE - 1, type::ELEMENT_BIT_SIZE, 100].each do |places|
        assert_equal wrapped(type, values.map { _1 << places }), (array << places).to_a
        assert_equal values.map { _1 >> places }, (array >> places).to_a
      end
    end
  end

  def test_floats_near_the_limits_of_int32_keep_their_whole_parts
    small = [-2_147_483_647.9, 2_147_483_647.9, -0.9, 255.5, -129.5] * 20
    [small, [*small, 2.0**31]].product([Int64, UInt64, Int32, UInt8]) do |values, type|
      assert_equal wrapped(type, values.map(&:truncate)), type.cast(DFloat.cast(values)).to_a
    end
  end

  def test_long_integers_round_once_to_floats
    [Int64, UInt64].each do |type|
      values = spread(type)
      assert_equal values.map(&:to_f), DFloat.cast(type.cast(values)).to_a
      # By way of a DFloat this would be a tie, and go down.
      above_half = (2**60) + (2**36) + 1
      assert_equal [(2**60) + (2**37)] * 9, SFloat.cast(type.cast([above_half] * 9)).to_a
      short = values.map { _1 >> 12 }
      assert_equal rounded(SFloat, short), SFloat.cast(type.cast(short)).to_a
    end
  end

  def test_roots_and_reciprocals_as_powers_keep_their_special_values
    infinity = Float::INFINITY
    bases = [-infinity, -4, -0.0, 0, 0.25, infinity, NAN]
    TYPES.each_key do |type|
      roots = [infinity, NAN, 0, 0, 0.5, infinity, NAN]
      reciprocals = [-0.0, -0.25, -infinity, infinity, 4, 0, NAN]
      assert_array type, roots, type.cast(bases)**0.5
      assert_array type, [roots, reciprocals, [1] * 7], type.cast(bases)**type[[0.5], [-1], [0]]
    end
  end

  def test_the_first_extreme_is_found_among_nans_in_rows_of_any_length
    [3, 33, 200, 9001].each do |length|
      rows = Array.new(40_000 / length) { Array.new(length) { @random.rand(length / 2) + 1.0 } }
      rows.each_with_index { |row, index| row[@random.rand(length)] = NAN if index.odd? }
      array = SFloat.cast(rows)
      assert_equal rows.map { _1.index(_1.reject(&:nan?).max) }, array.argmax(axis: 1).to_a
      assert_equal rows.map { _1.index(&:nan?) || _1.index(_1.min) },
                   array.argmin(axis: 1, nan: true).to_a
    end
  end

  def test_one_bit_anywhere_decides_any_and_all_and_is_counted
    [0, 1023, 1024, 32_768, 69_999].each do |position|
      bits = Bit.zeros(2, 70_000)
      bits[1, position] = 1
      assert_equal [0, 1], bits.any?(axis: 1).to_a
      assert_equal [1, 0], (~bits).all?(axis: 1).to_a
      assert_equal [70_000, 69_999], bits.count_false(axis: 1).to_a
    end
  end

  def test_frexp_and_ldexp_are_exact_beside_every_power_of_two
    values = (-1074..1023).flat_map { |k| (2.0**k).then { [_1, -_1.prev_float, _1.next_float] } }
    assert_equal values.map { Math.frexp(_1) }.transpose, NMath.frexp(values).map(&:to_a)
    exponents = values.map { @random.rand(-2200..2200) }
    assert_equal values.zip(exponents).map { Math.ldexp(*_1) }, NMath.ldexp(values, exponents).to_a
    singles = rounded(SFloat, values).select(&:finite?)
    assert_equal singles.map { Math.frexp(_1) }.transpose,
                 NMath.frexp(SFloat.cast(singles)).map(&:to_a)
    assert_equal "[[-Infinity, NaN, -0.0], [0, 0, 0]]",
                 NMath.frexp([-Float::INFINITY, NAN, -0.0]).map(&:to_a).inspect
  end

  private

  def spread(type)
    [type::MIN, type::MAX, 0, 1, type::MIN + 1, type::MAX - 1] +
      Array.new(131) { @random.rand(type::MIN..type::MAX) >> @random.rand(type::ELEMENT_BIT_SIZE) }
  end

  def wrapped(type, numbers) = numbers.pack(INTEGERS[type]).unpack(INTEGERS[type])
end
