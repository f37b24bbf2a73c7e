# frozen_string_literal: true

require_relative "../test_case"

class EdgesTest < SkerryTest
  def setup
    @a = Int32[[1, 2, 3], [4, 5, 6]]
  end

  def test_roll_takes_any_shift_along_an_axis
    a = counting(DFloat, 3, 5)
    [0, 1, -2, 5, 13, -(2**63), (10**30) + 1].each do |shift|
      assert_array DFloat, a.to_a.rotate(-shift % 3), a.roll(shift, axis: 0)
      assert_array DFloat, a.to_a.map { _1.rotate(-shift % 5) }, a.roll(shift, axis: -1)
    end
  end

  def test_roll_without_an_axis_runs_through_all_the_elements
    assert_array Int32, [[6, 1, 2], [3, 4, 5]], @a.roll(1)
    assert_array Int32, [[4, 2], [5, 3], [6, 1]], @a.transpose.roll(-1)
    assert_array Int32, [[4, 5, 6], [1, 2, 3]], @a.roll([1, 2])
    assert_equal [[], 7], [Int32.cast(7).roll(3).shape, Int32.cast(7).roll(3).extract]
  end

  def test_roll_pairs_shifts_with_axes
    assert_array Int32, [[5, 6, 4], [2, 3, 1]], @a.roll([1, 2], axis: [0, 1])
    assert_array Int32, [[6, 4, 5], [3, 1, 2]], @a.roll(1, axis: [0, 1])
    assert_array Int32, [[2, 3, 1], [5, 6, 4]], @a.roll([1, 1], axis: [1, -1])
    assert_array Int32, [[3, 1, 2], [6, 4, 5]], @a.roll([3, -2], axis: 1)
  end

  def test_roll_names_what_is_wrong
    assert_error(NArray::DimensionError, "2", "[2, 3]") { @a.roll(1, axis: 2) }
    assert_error(NArray::DimensionError, "nil") { @a.roll(1, axis: [0, nil]) }
    assert_error(ArgumentError, "3 shifts", "2 axes") { @a.roll([1, 2, 3], axis: [0, 1]) }
    [1.5, nil, [[1]], "1"].each { |bad| assert_error(TypeError, bad.inspect) { @a.roll(bad) } }
  end

  def test_pad_takes_each_form_of_widths
    one = Int32[[7]]
    [1, [1], [1, 1], [[1]], [[1, 1]], [[1], [1, 1]]].each do |widths|
      assert_array Int32, [[0, 0, 0], [0, 7, 0], [0, 0, 0]], one.pad(widths)
    end
    assert_array Int32, [[0, 0], [0, 7]], one.pad([1, 0])
    assert_array Int32, [[0, 0, 7], [0, 0, 0]], one.pad([[0, 1], [2, 0]])
    [2, []].each { |widths| assert_equal 7, Int32.cast(7).pad(widths).extract }
  end

  def test_pad_has_the_boundaries_of_convolution
    { fill: [9, 9, 9, 9, 1, 2, 3, 9], wrap: [3, 1, 2, 3, 1, 2, 3, 1],
      symmetric: [3, 3, 2, 1, 1, 2, 3, 3], nearest: [1, 1, 1, 1, 1, 2, 3, 3],
      mirror: [1, 2, 3, 2, 1, 2, 3, 2] }.each do |boundary, values|
      assert_array SFloat, values, SFloat[1, 2, 3].pad([4, 1], boundary:, fill: 9)
      assert_equal @a.correlate2d(@a, boundary:, fill: 9),
                   @a.pad([[1], [2]], boundary:, fill: 9).correlate2d(@a, mode: :valid)
    end
  end

  def test_the_fill_is_stored_as_any_element_is
    assert_array UInt64, [(2**64) - 1, 1], UInt64[1].pad([1, 0], fill: (2**64) - 1)
    assert_array Int8, [1, 2], Int8[1].pad([0, 1], fill: 2.9)
    assert_array DFloat, [NAN, 1], DFloat[1].pad([1, 0], fill: NAN)
    assert_array Bit, [1, 0, 1], Bit[0].pad(1, fill: true)
    assert_error(RangeError, "out of range") { @a.pad(1, fill: 2**40) }
    assert_error(TypeError, "String") { @a.pad(1, fill: "0") }
  end

  def test_pad_names_what_is_wrong
    assert_error(ArgumentError, "negative", "[1, -1]") { @a.pad([1, -1]) }
    assert_error(ArgumentError, "3 pairs", "[2, 3]") { @a.pad([[1, 1]] * 3) }
    assert_error(ArgumentError, ":mirror", ":reflect") { @a.pad(1, boundary: :reflect) }
    [[1, 2, 3], [[1, 1], 1], [[], []], []].each do |bad|
      assert_error(ArgumentError, "pairs") { @a.pad(bad) }
    end
    [1.0, nil, [1, [1]]].each { |bad| assert_error(TypeError, bad.inspect) { @a.pad(bad) } }
    [2**40, (2**62) - 1, 2**70].each do |huge|
      assert_error(NArray::ShapeError, "too large") { @a.pad(huge) }
    end
  end

  def test_empty_arrays_roll_and_take_only_a_fill
    empty = Int32.zeros(0, 2)
    [nil, 0, 1].each { |axis| assert_equal [0, 2], empty.roll(1, axis:).shape }
    assert_array Int32, [[5, 5]], empty.pad([[1, 0], [0, 0]], fill: 5)
    assert_error(NArray::ShapeError, "empty") { empty.pad(1, boundary: :wrap) }
  end

  def test_selections_and_views_are_read
    assert_array Int32, [[1, 3], [4, 6]], @a[true, [2, 0]].roll(1, axis: 1)
    assert_array Int32, [6, 4, 5], @a[@a > 3].roll(1)
    assert_array Int32, [6, 6, 3, 3], @a.reverse[true, 0].pad(1, boundary: :nearest)
    assert_array Int32, [0, 5, 1], @a[[4, 0]].pad([1, 0])
  end

  def test_results_are_new_arrays_of_the_same_class
    kind = Class.new(Int32)
    a = kind[1, 2].freeze
    [a.roll(0), a.roll(2, axis: 0), a.roll(1, axis: []), a.pad(0), a[[0, 1]].pad(0),
     a[[0, 1]].roll(0, axis: 0)].each do |result|
      assert_equal [kind, [1, 2]], [result.class, result.to_a]
      result.fill(0)
    end
    assert_equal [1, 2], a.to_a
  end
end
