# frozen_string_literal: true

require_relative "../test_case"

class ArithmeticTest < SkerryTest
  # One operation on floats, done in double precision and then rounded, is correctly rounded.
  EXACT_OPERATORS = %i[+ - * /].freeze

  def test_operators_between_arrays_round_as_ruby_does
    TYPES.keys.product(EXACT_OPERATORS, [7, 100_003]) do |type, operator, count|
      left, right = [1, 2].map { |seed| random_numbers(type, count, seed) }
      expected = rounded(type, left.zip(right).map { |a, b| a.send(operator, b) })
      actual = type.cast(left).send(operator, type.cast(right)).to_a
      assert expected == actual, "#{type} #{operator} over #{count} elements"
    end
  end

  def test_a_number_on_either_side_takes_the_arrays_type
    TYPES.keys.product(EXACT_OPERATORS, [3, 0.1, 1/3r, 2**70]) do |type, operator, number|
      values = random_numbers(type, 5, 3)
      scalar, = rounded(type, [number.to_f])
      { type.cast(values).send(operator, number) => values.map { _1.send(operator, scalar) },
        number.send(operator, type.cast(values)) => values.map { scalar.send(operator, _1) } }
        .each do |result, expected|
          assert_instance_of type, result
          assert_equal rounded(type, expected), result.to_a
        end
    end
  end

  def test_powers_follow_the_c_library
    TYPES.each_key do |type|
      assert_equal [1, 64], (type[-1, -8]**2.0).to_a
      assert_in_epsilon(-512, (type[-8]**3).to_a[0], 1e-6)
      assert_in_epsilon Math.sqrt(8), (2**type[1.5]).to_a[0], 1e-6
      assert_in_epsilon 1.0 / 9, (type[3]**type[-2]).to_a[0], 1e-6
      assert_equal [0.0, Float::INFINITY].pack(TYPES[type]),
                   (type[-0.0, -Float::INFINITY]**0.5).to_binary
    end
  end

  def test_negation_flips_the_sign_of_zero
    assert_equal [-1, 2, -0.0].pack("d*"), (-DFloat[1, -2, 0]).to_binary
  end

  def test_division_by_zero_gives_infinity_or_nan
    positive, negative, zero = (DFloat[1, -1, 0] / 0).to_a
    assert_equal [Float::INFINITY, -Float::INFINITY], [positive, negative]
    assert_predicate zero, :nan?
  end

  def test_sqrt_keeps_an_arrays_type_and_makes_ruby_values_dfloat
    [[SFloat[2, 9], SFloat], [DFloat[2, 9], DFloat], [[2, 9], DFloat]].each do |value, type|
      assert_instance_of type, NMath.sqrt(value)
      assert_equal rounded(type, [Math.sqrt(2), 3]), NMath.sqrt(value).to_a
    end
    assert_equal [[], [2]], [NMath.sqrt(4).shape, NMath.sqrt(4).to_a]
    assert_predicate NMath.sqrt(DFloat[-1]).to_a[0], :nan?
  end

  def test_mixed_types_give_dfloat
    expected = [rounded(SFloat, [0.1])[0] + 0.1]
    [SFloat[0.1] + DFloat[0.1], DFloat[0.1] + SFloat[0.1], SFloat[0.1] + DFloat.cast(0.1)]
      .each { |sum| assert_equal [DFloat, expected], [sum.class, sum.to_a] }
  end

  def test_a_ruby_array_operand_takes_the_receivers_type
    product = SFloat[1, 2] * [10, 0.5]
    assert_equal [SFloat, [10, 1]], [product.class, product.to_a]
  end

  def test_operands_broadcast
    assert_equal [[11, 21, 31], [12, 22, 32]], (DFloat[[1], [2]] + DFloat[10, 20, 30]).to_a
    assert_equal [0], (DFloat[1] + DFloat[]).shape
  end

  def test_coerce_gives_the_other_value_first
    array = SFloat[1]
    other, same = array.coerce(2)
    assert_equal [SFloat, [2]], [other.class, other.to_a]
    assert_same array, same
    assert_instance_of DFloat, array.coerce(DFloat[1])[0]
  end

  def test_operators_work_under_other_names
    subclass = Class.new(DFloat) do
      alias_method :plus, :+
      define_method(:times, instance_method(:*))
      def -(other) = super(other * 2)
    end
    array = subclass[6]
    assert_equal [[8], [12], [2]], [array.plus(2), array.times(2), array - 2].map(&:to_a)
  end

  def test_mismatched_shapes_raise_at_the_operator
    array = DFloat[1, 2]
    assert_error(NArray::ShapeError, "[2]", "[3]") { array + DFloat[1, 2, 3] }
    assert_equal [2, 3], (array + 1).to_a
  end

  def test_a_broadcast_that_overflows_is_refused
    assert_error(NArray::ShapeError, "overflows") { DFloat.ones(2**40, 1) + DFloat.ones(2**40) }
  end

  def test_operands_that_are_not_numbers_are_refused
    ["1", nil].each do |operand|
      assert_error(TypeError, operand.class.name) { DFloat[1] * operand }
      assert_error(TypeError, operand.class.name) { NMath.sqrt(operand) }
    end
  end

  def test_an_expression_runs_as_one_pass_when_it_is_evaluated
    a = counting(DFloat, 100_000)
    b = counting(DFloat, 100_000)
    result = nil
    assert_equal(0, passes_run { result = NMath.sqrt(((a + b)**2.0) * 4) })
    assert_equal(1, passes_run { assert_same result, result.eval })
    assert_equal(0, passes_run { result.eval })
    assert_equal 4 * 99_999, result.to_a.last
  end

  def test_a_long_loop_of_additions_gives_the_right_sum
    total = DFloat.zeros(3)
    100_000.times { total += 1 }
    assert_equal [100_000] * 3, total.to_a
  end

  private

  def random_numbers(type, count, seed)
    random = Random.new(seed)
    rounded(type, Array.new(count) { random.rand(-100.0..100.0) })
  end
end
