# frozen_string_literal: true

require_relative "../test_case"

class TalliesTest < SkerryTest
  def test_bincount
    assert_array UInt32, [[0, 1, 2, 0], [2, 1, 0, 0]],
                 Int32[[1, 2, 2], [0, 0, 1]].bincount(minlength: 4)
    assert_array DFloat, [0, 1, 5], Int32[1, 2, 2].bincount([1, 2, 3])
    assert_array SFloat, [0.5], UInt8[0].bincount(SFloat[0.5])
    assert_error(ArgumentError, "-1") { Int32[-1].bincount }
    assert_raises(NArray::ShapeError) { Int32[1, 2].bincount([1, 2, 3]) }
    assert_raises(TypeError) { DFloat[1].bincount }
  end

  def test_bincount_agrees_with_a_hash_for_few_and_many_bins
    random = Random.new(2)
    [256, 60_000].each do |bins|
      numbers = Array.new(100_001) { random.rand(bins) }
      assert_equal numbers.tally.values_at(*0...bins).map(&:to_i),
                   Int32.cast(numbers).bincount(minlength: bins).to_a
    end
  end

  def test_histogram
    a = DFloat[[0, 1, 2], [4, 3.5, 1.5]]
    totals, edges = a.histogram(4)
    assert_array UInt32, [1, 2, 1, 2], totals
    assert_array DFloat, [0, 1, 2, 3, 4], edges
    assert_equal [[1, 2], [1, 1.5, 2]], a.histogram(2, range: 1..2).map(&:to_a)
    assert_array SFloat, [3.5, 1], a.histogram(2, range: [0, 8], weights: SFloat[[0.5], [1]])[0]
    assert_equal [[1, 4], [0, 1, 3.5]], a.histogram([0, 1, 3.5]).map(&:to_a)
    assert_equal [[1, 1], [0, 1.5, 300]], UInt8[1, 2].histogram([0, 1.5, 300]).map(&:to_a)
  end

  def test_histogram_names_what_is_wrong
    a = DFloat[1, NAN]
    assert_error(ArgumentError, "finite") { a.histogram }
    assert_error(ArgumentError, "0...1") { a.histogram(range: 0...1) }
    assert_error(ArgumentError, "not both") { a.histogram([0, 1], range: 0..1) }
    assert_error(ArgumentError, "in order") { a.histogram([1, 0]) }
  end

  def test_scatter_add
    a = Int32[[1, 2], [3, 4]]
    before = a + 0
    assert_same a, a.scatter_add([0, -1, 0], 10)
    a.scatter_add(UInt8[1, 1], [[100, 200], [0, 1]], axis: 1)
    assert_array Int32, [[21, 302], [3, 15]], a
    assert_array Int32, [[1, 2], [3, 4]], before
  end

  def test_scatter_add_writes_through_views_and_selections
    a = DFloat.zeros(5)
    picked = a[[4, 0, 1]]
    a.reverse.scatter_add([0, 0], 1)
    assert_array DFloat, [2, 0, 0], picked
    picked.scatter_add([2, 2, 0], [1, 2, 4])
    assert_array DFloat, [0, 3, 0, 0, 6], a
  end

  def test_scatter_add_refuses_misuse_and_writes_nothing
    a = DFloat[1, 2]
    assert_error(IndexError, "2") { a.scatter_add([0, 2], 1) }
    assert_raises(NArray::ShapeError) { a.scatter_add([0, 1], [1, 2, 3]) }
    assert_raises(NArray::DimensionError) { a.scatter_add([0], 1, axis: 1) }
    assert_raises(TypeError) { Bit[1].scatter_add([0], 1) }
    assert_raises(FrozenError) { a.freeze.scatter_add([0], 1) }
    assert_array DFloat, [1, 2], a
  end
end
