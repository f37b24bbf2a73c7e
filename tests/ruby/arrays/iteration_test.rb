# frozen_string_literal: true

require_relative "../test_case"

class IterationTest < SkerryTest
  def test_elements_come_in_row_major_order_with_their_indices
    a = Int32[[1, 2], [3, 4]].transpose
    assert_equal [1, 3, 2, 4], a.each.to_a
    assert_equal [[1, 0, 0], [3, 0, 1], [2, 1, 0], [4, 1, 1]], a.each_with_index.to_a
    assert_equal [[1, 2], [3, 4]], a.each_over_axis(1).map(&:to_a)
    assert_equal [[2, 0]], Int32.cast(2).each_with_index.to_a
    assert_empty DFloat.zeros(0, 2).each.to_a
  end

  def test_the_block_sees_its_own_writes
    a = Int32[1, 1, 1, 1]
    a.each_with_index { |value, index| a[index + 1] += value if index < 3 }
    assert_array Int32, [1, 2, 3, 4], a
  end

  def test_map_keeps_the_type_and_shape
    a = Int32[[1, 2], [3, 4]]
    assert_array(Int32, [[1, 3], [4, 6]], a.map { _1 * 1.5 })
    assert_array(Int32, [[1, 3], [13, 15]], a.map_with_index { |x, i, j| x + (10 * i) + j })
    assert_raises(TypeError) { a.map(&:to_s) }
  end

  def test_enumerators_index_and_cast
    assert_array Int32, [2, 3], Int32[1, 2, 3, 4][(1...-1).each]
    assert_array Int32, [1, 2], NArray.cast([1, 2].each)
    assert_equal [3], counting(Int32, 2, 3, 2).sum((0..2) % 2).shape
  end
end
