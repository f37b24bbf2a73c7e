# frozen_string_literal: true

require_relative "test_case"

class RearrangingTest < SkerryTest
  def setup
    @a = Int32[[1, 2, 3], [4, 5, 6]]
  end

  def test_turns_and_slices
    assert_array Int32, [[3, 6], [2, 5], [1, 4]], @a.rot90
    assert_array Int32, [[4, 1], [5, 2], [6, 3]], @a.rot90(-1)
    assert_equal @a.fliplr.flipud, @a.rot90(2)
    assert_array Int32, [[3], [6]], @a.slice(true, -1)
  end

  def test_split_gives_views
    assert_equal [[[1, 2], [4, 5]], [[3], [6]]], @a.hsplit(2).map(&:to_a)
    assert_equal [[1], [2, 3], []], Int32[1, 2, 3].split([1, 9]).map(&:to_a)
    @a.vsplit(2)[1].fill(0)
    assert_equal 6, @a.sum
    assert_raises(ArgumentError) { @a.split(0) }
  end

  def test_stacking
    assert_array Int32, [[[1, 3], [2, 4]]], NArray.dstack([[1, 2], [3, 4]])
    assert_array Int32, [[1, 2, 3, 7], [4, 5, 6, 8]], NArray.column_stack([@a, [7, 8]])
    assert_array Int32, [1, 2, 3, 4, 5, 6, 7], @a.append(7)
    assert_raises(NArray::DimensionError) { @a.append([7, 8, 9], axis: 0) }
  end

  def test_tile_and_repeat
    assert_array Int32, [[1, 2, 1, 2]] * 3, Int32[1, 2].tile(3, 2)
    assert_array Int32, [1, 1, 2, 2], Int32[[1], [2]].repeat(2)
    assert_array Int32, [[1, 1, 3], [4, 4, 6]], @a.repeat([2, 0, 1], axis: 1)
    [-> { @a.tile(0) }, -> { @a.tile(nil) }, -> { @a.repeat([1, 2]) }].each do |bad|
      assert_raises(ArgumentError, &bad)
    end
  end

  def test_insert_and_delete
    assert_array Int32, [[1, 7, 2, 3], [4, 8, 5, 6]], @a.insert(1, [7, 8], axis: 1)
    assert_array Int32, [9, 1, 2, 7, 8], Int32[1, 2].insert([2, -1, 0], [7, 8, 9])
    assert_array Int32, [1, 7, 8, 2], Int32[1, 2].insert(1, [7, 8])
    assert_raises(IndexError) { @a.insert(7, 0) }
    assert_array Int32, [[1, 3], [4, 6]], @a.delete(1, 1)
    assert_array Int32, [1, 5, 6], @a.delete(1..3)
  end

  def test_diff
    assert_array Int32, [2, 2], Int32[1, 4, 9, 16].diff(2)
    assert_array Int32, [[3, 3, 3]], @a.diff(axis: 0)
    assert_raises(NArray::ShapeError) { @a.diff(3) }
  end

  def test_triangles_and_diagonals
    assert_array Int32, [[0, 2, 3], [0, 0, 6]], @a.triu(1)
    assert_equal [[0, 3, 4], [1, 5], [2]],
                 [@a.tril_indices, @a.diag_indices(1), @a.triu_indices(2)].map(&:to_a)
    assert_equal [6, 8], [@a.trace, @a.trace(1)]
    assert_array Int32, [[0, 0, 0], [1, 0, 0], [0, 2, 0]], Int32[1, 2].diag(-1)
    @a.transpose.tril!
    assert_array Int32, [[1, 2, 3], [0, 5, 6]], @a
  end

  def test_products
    assert_array Int32, [14, 77], @a.inner(@a)
    assert_array Int32, [[3, 4], [6, 8]], Int32[1, 2].outer([3, 4])
    assert_array Int32, [[1, 2, 10, 20], [3, 4, 30, 40]], Int32[1, 10].kron([[1, 2], [3, 4]])
  end
end
