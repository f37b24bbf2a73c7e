# frozen_string_literal: true

require_relative "../test_case"

class InplaceTest < SkerryTest
  def test_a_marked_operand_on_either_side_takes_the_result
    a = DFloat[4, 9]
    marked = a.inplace
    assert_same marked, (NMath.sqrt(marked) + 1) * 2
    assert_array DFloat, [6, 8], a
    assert_same marked, 10 - marked
    assert_array DFloat, [4, 2], a
    refute_predicate a, :inplace?
    refute_same marked, marked.out_of_place! + 1
  end

  def test_a_result_of_another_type_or_shape_is_a_new_array
    a = Int32[1, 2]
    assert_array DFloat, [1.5, 2.5], a.inplace + 0.5
    assert_array Int32, [[2, 3], [3, 4]], a.inplace + [[1], [2]]
    assert_array Int32, [1, 2], a
  end

  def test_sorting_scanning_clipping_and_mapping_honour_the_mark
    a = Int32[4, 1, 2]
    a.inplace.sort.cumsum.clip(2, 6).map { _1 * 10 }
    assert_array Int32, [20, 30, 60], a
    assert_predicate a[[0, 2]].inplace - 1, :inplace?
    assert_array Int32, [19, 30, 59], a
  end

  def test_questions_about_a_marked_array_leave_it_alone
    a = DFloat[[3, 1], [2, 5]].inplace!
    [[:var, { nan: true }], [:percentile, 50, { axis: 0 }], [:median, {}], [:rms, {}], [:cov, {}],
     [:modf, {}], [:divmod, 2, {}], [:nearly_eq, a, {}], [:mulsum, a, {}], [:kron, a, {}],
     [:outer, a, {}], [:dot, 2, {}], [:diff, {}], [:ptp, {}]].each do |name, *given, keywords|
      a.public_send(name, *given, **keywords)
      assert_equal [[3, 1], [2, 5]], a.to_a, name
    end
    mask = Bit[1, 0, 0].inplace!
    assert_equal [2, [1, 2], true], [mask.count_false, mask.where2[1].to_a, mask == [1, 0, 0]]
    assert_equal [1, 0, 0], mask.to_a
  end

  def test_a_frozen_array_takes_no_result
    assert_raises(FrozenError) { DFloat[1].freeze.inplace + 1 }
  end

  def test_reshape_bang_keeps_the_storage
    a = counting(Int32, 2, 3)
    row = a[1, true]
    assert_same row, row.reshape!(1, 1, 1, 3, true)
    row[0] = 9
    assert_array Int32, [[0, 1], [2, 9], [4, 5]], a.reshape!(3, 2)
    assert_error(NArray::OperationError, "contiguous") { a.transpose.reshape!(6) }
    assert_array Int32, [0, 2, 4, 1, 9, 5], (a.transpose + 0).reshape!(6)
  end

  def test_contiguity
    a = counting(Int32, 2, 3)
    views = [a, a[1, true], a.transpose, a[true, 1..], a[[1, 0], true]]
    assert_equal [true, true, false, false, false], views.map(&:contiguous?)
    assert_equal [false, true, true, false, false], views.map(&:fortran_contiguous?)
  end

  def test_explain_shows_an_assignments_passes_and_no_more
    a = counting(DFloat, 4, 3).eval
    b = counting(DFloat, 2, 3).eval
    assert_equal(1, passes_run { Skerry.explain { a[1..-2, true] = b * 2 } })
    assert_equal(1, passes_run { Skerry.explain { a[true, true] = a * 2 } })
    assert_equal [0, 4, 8], a[1, true].to_a
  end
end
