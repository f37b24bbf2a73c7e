# frozen_string_literal: true

require_relative "test_case"

class ObjectsTest < NumoTest
  def letters = RObject[%w[a b c], %w[d e f]]

  def test_cast_chooses_it_for_anything_but_numbers
    assert_array RObject, [["a", 1], [nil, 0]], NArray[["a", 1], [nil]]
    assert_array RObject, [:a, 1, 2, { b: 1 }], NArray.cast([:a, 1..2, { b: 1 }])
    assert_array RObject, [[1, 2], %w[a b]], NArray[Int32[1, 2], RObject["a", "b"]]
    assert_array RObject, [nil, nil], RObject.new(2)
    assert_equal [0], RObject[].shape
    assert_array DFloat, [[0.5, NAN]], DFloat.cast(RObject[[1/2r, nil]])
    assert_error(TypeError, "String") { DFloat.cast(letters) }
  end

  def test_it_indexes_as_the_other_types_do
    assert_equal %w[e f f], [letters[1, 1], letters[-1], letters[-1, -1]]
    { [true, 1] => %w[b e], [[5, 0, 1]] => %w[f a b], [Bit[0, 1], 0..1] => [%w[d e]],
      [0, :reverse, :new] => [%w[c], %w[b], %w[a]] }
      .each { |indices, picked| assert_array RObject, picked, letters[*indices] }
    assert_array RObject, %w[b d], letters.at([0, 1], [1, 0])
    assert_array RObject, %w[a f], Bit[[1, 0, 0], [0, 0, 1]].mask(letters)
    [[6], [2, 0], [0, 0, 0]].each { |indices| assert_raises(IndexError) { letters[*indices] } }
  end

  def test_views_share_their_elements_and_copies_dont
    array = letters
    copy = array.dup
    array.transpose[2, true] = :x
    array[true, [0, 0, 1]][0, 2] = nil
    array.flatten[3..4] = [[7]].flatten
    assert_array RObject, [["a", nil, :x], [7, 0, :x]], array
    assert_equal letters, copy
    assert_raises(FrozenError) { array.freeze[0, true][0] = 1 }
  end

  def test_it_is_rearranged_and_joined_with_numbers
    assert_array RObject, [%w[a b], %w[c d], %w[e f]], letters.reshape(3, 2)
    assert_array RObject, [["a", 1.5], ["b", 2.5]],
                 NArray.column_stack([RObject["a", "b"], DFloat[1.5, 2.5]])
    assert_array RObject, [%w[a z b c], %w[d z e f]], letters.insert(1, "z", axis: 1)
    assert_array RObject, [%w[a c], %w[d f]], letters.delete(1, 1)
    assert_array RObject, [%w[a b c], [0, "e", "f"]], letters.triu
  end

  def test_it_computes_with_the_elements_own_methods
    assert_array RObject, [%w[ax by cz], %w[dx ey fz]], letters + %w[x y z]
    assert_array RObject, [1/2r, 2**70], Int32[1, 2] * RObject[1/2r, 2**69]
    assert_array RObject, [1/2r], 1 - RObject[1/2r]
    assert_array Bit, [[0, 0, 1], [1, 1, 1]], letters >= "c"
    assert_array Bit, [0, 1, 0], RObject["a", NAN, nil].isnan
    assert_array RObject, [false, true], RObject[1, nil].map(&:nil?)
    assert_equal [RObject[1, 2]] * 2, [Int32[1, 2]] * 2
    assert_raises(NArray::ShapeError) { letters + %w[x y] }
  end

  def test_it_reduces
    assert_equal ["abcdef", "a", "f", 5], [letters.sum, *letters.minmax, letters.max_index]
    assert_array RObject, %w[ad be cf], letters.sum(0)
    assert_array RObject, [%w[a ab abc], %w[d de def]], letters.cumsum(1)
    assert_array Int32, [2, 2], letters.argmax(axis: 1)
    assert_array Int32, [0, 3], letters.min_index(axis: 1)
    assert_equal [2.0, 1.0, 4],
                 [RObject[1, 2, 3].mean, RObject[1, 2, 3].var, RObject[1, NAN, 3].sum(nan: true)]
    assert_equal 5/6r, RObject[1/2r, 1/3r].dot([1, 1])
  end

  def test_it_lacks_what_numos_lacks
    refute_respond_to letters, :sort
    assert_raises(NoMethodError) { letters.to_binary }
  end

  def test_it_is_shown_and_marshalled_as_numo_does
    assert_equal %(Numo::RObject(view)#shape=[2]\n["a", "d"]), letters[true, 0].inspect
    saved = "\x04\bU:\x12Numo::RObject[\ti\x06[\x06i\ai\x00[\a:\x06ai\x06".b
    assert_equal saved, Marshal.dump(RObject[:a, 1])
    assert_array RObject, [:a, 1], Marshal.load(saved) # rubocop:disable Security/MarshalLoad
    assert_array RObject, [%w[1.0 2.5]], DFloat[[1, 2.5]].format("%.1f")
  end

  def test_a_large_one_keeps_its_objects_through_collections
    array = RObject.cast(Array.new(100_000, &:to_s))[DFloat.new(100_000).seq >= 99_998]
    GC.compact
    assert_equal [%w[99998 99999], "cpu"], [array.to_a, array.device]
  end
end
