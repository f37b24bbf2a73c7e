# frozen_string_literal: true

require_relative "../test_case"

class FillingTest < SkerryTest
  def test_seq_counts_in_row_major_order
    assert_array DFloat, [[1, 1.5], [2, 2.5]], DFloat.new(2, 2).seq(1, 0.5)
    assert_array UInt8, [5, 3, 1], UInt8.new(3).seq(5, -2)
    assert_array Int32, [0, 2, 3, 5], Int32.new(4).seq(0.5, 1.5)
    assert_array Int64, [2**62, (2**62) + 1], Int64.new(2).seq(2**62)
  end

  def test_fillers_write_into_views_and_return_the_receiver
    array = Int32.zeros(2, 3)
    view = array.transpose[1.., true]
    assert_same view, view.seq(1)
    assert_equal [[0, 1, 3], [0, 2, 4]], array.to_a
    assert_same view, view.fill(7)
    assert_equal [[0, 7, 7], [0, 7, 7]], array.to_a
    assert_equal [[[0, 0]] * 2, [[1, 1]] * 2], [view.new_zeros.to_a, view.new_ones.to_a]
  end

  def test_linspace_reaches_both_ends
    assert_array DFloat, [0, 0.25, 0.5, 0.75, 1], DFloat.linspace(0, 1, 5)
    assert_array Int32, [0, 3, 6, 10], Int32.linspace(0, 10, 4)
    assert_equal [100, 0.3], DFloat.linspace(0.1, 0.3).then { [_1.size, _1[-1]] }
  end

  def test_eye_fills_a_diagonal_of_the_last_two_axes
    assert_array Int32, [[1, 0], [0, 1]], Int32.eye(2)
    assert_array DFloat, [[1, 0, 0], [0, 1, 0]], DFloat.eye(2, 3)
    assert_array Int8, [[[1, 0]]] * 2, Int8.eye(2, 1, 2)
    assert_array DFloat, [[[0, 5, 0], [0, 0, 5]]] * 2, DFloat.ones(2, 2, 3).eye(5, 1)
  end

  def test_concatenation_promotes_on_narray_and_casts_on_other_classes
    matrix = Int32[[1, 2], [3, 4]]
    assert_array DFloat, [1, 2, 0.5, 7], NArray.concatenate([Int32[1, 2], [0.5], 7])
    assert_array SFloat, [[1, 2], [3, 4], [5, 6]], SFloat.concatenate([matrix, [5, 6]])
    assert_array Int32, [[1, 2, 0], [3, 4, 9]], matrix.concatenate(DFloat[[0.5], [9]], axis: -1)
    assert_array Int32, [[1, 2], [3, 4]], NArray.vstack([[1, 2], matrix[[2, 3]]])
    assert_array Int32, [[1, 2, 1, 2], [3, 4, 3, 4]], NArray.hstack([matrix, matrix])
  end

  def test_a_seed_repeats_its_numbers_however_they_are_split_or_evaluated
    NArray.srand(5)
    whole = DFloat.new(10).rand.to_a
    NArray.srand(5)
    first, second = [4, 6].map { DFloat.new(_1).rand }
    NArray.srand(6)
    assert_equal whole, [second.to_a, first.to_a].reverse.flatten
    assert_empty whole & DFloat.new(10).rand.to_a
  end

  def test_uniform_floats_cover_their_bounds_evenly
    NArray.srand(1)
    { [] => 0...1, [4] => 0...4, [-3, 5] => -3...5 }.each do |bounds, range|
      values = DFloat.new(10_000).rand(*bounds).to_a
      assert(values.all? { range.cover?(_1) })
      quarters = values.map { ((_1 - range.begin) * 4 / range.size).floor }.tally
      4.times { assert_in_delta 2500, quarters[_1], 200 }
    end
  end

  def test_rounding_never_gives_the_upper_bound
    assert_equal [2**24], SFloat.new(100).rand(2**24, (2**24) + 2).to_a.uniq.map(&:to_i)
  end

  def test_random_integers_are_uniform_over_a_wide_range
    NArray.srand(1)
    third = 2**62
    values = UInt64.new(30_000).rand(3 * third).to_a
    [values.map { _1 / third }, values.map { _1 % 3 }].each do |kinds|
      assert_equal [0, 1, 2], kinds.uniq.sort
      kinds.tally.each_value { assert_in_delta 10_000, _1, 400 }
    end
  end

  def test_random_integers_take_every_value_below_the_upper_bound
    NArray.srand(1)
    assert_equal [0, 1, 2], Int32.new(100).rand(3).to_a.uniq.sort
    assert_equal Array(-128..127), Int8.new(10_000).rand(-128, 128).to_a.uniq.sort
    assert_operator UInt64.new(100).rand(2**64).max, :>, 2**63
  end

  def test_normal_numbers_have_the_given_mean_and_deviation
    NArray.srand(1)
    values = DFloat.new(10_000).rand_norm(10, 2).to_a
    assert_in_delta 10, values.sum / 10_000, 0.1
    assert_in_delta 6827, values.count { (_1 - 10).abs < 2 }, 200
  end
end
