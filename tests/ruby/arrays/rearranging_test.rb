# frozen_string_literal: true

require_relative "../test_case"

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

  def test_repeat_takes_its_counts_as_an_array
    assert_array Int32, [[4, 5, 6]] * 2, @a.repeat(UInt8[0, 2], axis: 0)
    assert_error(ArgumentError, "-1") { @a.repeat(Int32[1, -1], axis: 0) }
    assert_error(ArgumentError, "1.5") { @a.repeat(DFloat[1.5, 1], axis: 0) }
  end

  def test_repeat_at_the_highest_rank
    ones = [1] * 30
    repeated = @a.reshape(*ones, 2, 3).repeat(2, axis: -1)
    assert_equal [*ones, 2, 6], repeated.shape
    assert_array Int32, [1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6], repeated.flatten
  end

  def test_insert_and_delete
    assert_array Int32, [[1, 7, 2, 3], [4, 8, 5, 6]], @a.insert(1, [7, 8], axis: 1)
    assert_array Int32, [9, 1, 2, 7, 8], Int32[1, 2].insert([2, -1, 0], [7, 8, 9])
    assert_array Int32, [1, 7, 8, 2], Int32[1, 2].insert(1, [7, 8])
    assert_raises(IndexError) { @a.insert(7, 0) }
    assert_array Int32, [[1, 3], [4, 6]], @a.delete(1, 1)
    assert_array Int32, [1, 5, 6], @a.delete(1..3)
  end

  def test_deleting_an_index_or_a_range_agrees_with_an_array
    row = counting(Int32, 5)
    ends = [*-5..4, nil]
    ranges = ends.product(ends, [true, false]).map { Range.new(*_1) }
    [*-5..4, *ranges].each do |gone|
      assert_equal row.to_a - Array(row.to_a[gone]), row.delete(gone).to_a, gone.inspect
    end
    assert_equal [2, 0], @a.delete(0..2, 1).shape
    assert_raises(IndexError) { row.delete(5) }
    assert_raises(RangeError) { row.delete(3..5) }
  end

  def test_inserting_at_one_place_agrees_with_an_array
    (-3..2).each do |place|
      assert_equal @a.to_a.insert(place, [7, 8, 9]), @a.insert(place, [7, 8, 9], axis: 0).to_a
      assert_equal [1, 2].insert(place, 7, 7), Int32[1, 2].insert([place, place], 7).to_a
    end
    assert_array Int32, [7], Int32[].insert(0, 7)
  end

  def test_rearranging_neither_gathers_nor_sorts
    a = counting(DFloat, 300, 200)
    turned = a.transpose
    { flatten: -> { turned.flatten + 1 }, append: -> { turned.append(a) },
      repeat: -> { turned.repeat(3, axis: 0) }, flat_repeat: -> { turned.repeat(2) },
      insert: -> { a.insert(5, 0, axis: 1) }, delete: -> { a.delete(5..9, 1) },
      flat_delete: -> { turned.delete(-1) } }.each do |name, work|
      assert_empty native_calls(&work) & %i[gather sort_indices where store []=], name
    end
    assert_includes native_calls { a.delete([5, 9], 1) }, :gather
  end

  def test_copies_and_differences_wait_to_be_read
    a = counting(DFloat, 300, 200)
    results = nil
    passes = passes_run do
      results = [a.transpose.flatten, a.reshape(true), a.tile(2, 2), a.repeat(2, axis: 1), a.diff]
    end
    assert_equal [0, 1], [passes, passes_run { results.last.eval }]
  end

  def test_an_array_without_axes_has_none_when_flattened
    assert_empty DFloat.cast(5).flatten.shape
    assert_array DFloat, [5, 6], DFloat.cast(5).append(6)
  end

  def test_a_flattened_view_with_gaps_follows_and_writes_its_array
    flat = @a.transpose.flatten
    before = flat + 0
    @a[0, 1] = 9
    flat[-2] = 8
    flat[0..1] = 0
    assert_array Int32, [0, 0, 9, 5, 8, 6], flat
    assert_array Int32, [[0, 9, 8], [0, 5, 6]], @a
    assert_array Int32, [1, 4, 2, 5, 3, 6], before
  end

  def test_selections_are_rearranged_as_their_elements_are
    kind = Class.new(Int32)
    picked = kind.cast(@a)[[1, 0], true]
    plain = kind[[4, 5, 6], [1, 2, 3]]
    [[:tile, 2], [:repeat, 2], [:delete, 1, 1], [:insert, 1, 0], [:append, 0], [:diff],
     [:concatenate, plain], [:flatten]].each do |call|
      expected = plain.send(*call)
      assert_array expected.class, expected.to_a, picked.send(*call)
    end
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

  private

  # The names of the extension's functions and methods that the block calls.
  def native_calls(&)
    names = []
    native = Skerry.const_get(:Native)
    trace = TracePoint.new(:c_call) do |call|
      names << call.method_id if native.equal?(call.self) || call.defined_class == NArray
    end
    trace.enable(&)
    names
  end
end
