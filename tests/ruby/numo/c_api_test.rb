# frozen_string_literal: true

require_relative "test_case"
require "skerry_test/probe"

class CApiTest < NumoTest
  Probe = Numo::Probe
  LARGE = 100_000 # which "auto" places on a GPU

  def test_a_gems_macros_read_each_kind_of_array
    matrix = counting(Int16, 2, 3)
    assert_equal [[2, 3], 6, 2, false, true], Probe.describe(matrix)
    assert_equal [[3, 2], 6, 2, true, false], Probe.describe(matrix.transpose.inplace)
    assert_equal [[3, 3], 9, 2, false, false], Probe.describe(matrix[[0, 1, 1], true])
    assert_equal [[6], 6, 2, false, true], Probe.describe(matrix.dup.reshape!(6))
    assert_equal [[1, 2, 1, 2, 1], 4, 16, false, true], Probe.describe(DComplex.new(1, 2, 1, 2, 1))
    assert_equal [[], 1, 8, false, true], Probe.describe(DFloat.cast(1))
    assert_equal [[1, 2], 2, 8, false, true], Probe.describe(RObject[%w[a b]])
    assert_raises(TypeError) { Probe.describe([1]) }
  end

  def test_a_pointer_leads_to_the_elements_in_row_major_order
    matrix = counting(UInt8, 3, 3)
    { matrix => [0, 1, 2], matrix[1, true] => [3, 4, 5], matrix.transpose => [0, 3, 6],
      matrix[[8, 0, 1]] => [8, 0, 1], matrix + 1 => [1, 2, 3],
      Bit[1, 0, 1, *[1] * 6] => [253, 1, 0] }
      .each { |array, start| assert_equal start, Probe.bytes(array, 3).bytes }
  end

  def test_writes_show_in_the_array_its_views_and_its_selections
    [4, LARGE].each do |size|
      array = UInt8.new(size).seq
      view = array[1..]
      picked = array[[1, 3, 0]]
      before = array + 1
      Probe.set_first_byte(view, 9)
      assert_equal [[0, 9, 2], 9, [9, 3, 0], 2], [array[0..2].to_a, view[0], picked.to_a, before[1]]
      Probe.set_first_byte(array.reverse, 7)
      Probe.set_first_byte(picked, 8)
      assert_equal [8, 7], [array[1], array[-1]]
    end
    assert_equal [0, 1, 1], Probe.set_first_byte(Bit[1, 0, 0], 6).to_a
  end

  def test_a_frozen_array_is_lent_only_for_reading
    [UInt8[1, 2].freeze, UInt8[1, 2].freeze.reverse, Bit[1].freeze,
     RObject[1].freeze].each do |array|
      assert_raises(FrozenError) { Probe.set_first_byte(array, 0) }
      assert_equal 1, Probe.bytes(array, 1).size
    end
  end

  def test_a_new_array_is_filled_through_its_pointer
    assert_equal LARGE * (LARGE - 1) / 2, Probe.count_up(LARGE).sum
  end

  def test_a_pointer_outlasts_callbacks_that_read_and_write_the_array
    [5, LARGE].each do |size|
      array = DFloat.zeros(size) + 10
      other = DFloat.ones(size)
      device = array.device
      picked = array[[0, 2, 1]]
      seen = []
      is_fixed = Probe.iterate(array, 3) do |x|
        seen << [x * other, x[1..].dup, x.dot(other) / size, picked.sum / 3]
        x.store(x * 2)
        x[[0, 1, 3]] = x[2]
      end
      assert is_fixed
      assert_equal([[11] * 4, [23] * 4, [47] * 4],
                   seen.map { |product, part, *means| [product.max, part.min, *means] })
      assert_equal [[94, 94], device], [(array * other).minmax, array.device]
    end
  end

  def test_operations_are_lazy_again_once_the_method_has_returned_or_raised
    array = DFloat.ones(LARGE)
    Probe.iterate(array, 1) { assert_equal(1, passes_run { array + 1 }) }
    assert_equal(0, passes_run { array + 1 })
    assert_raises(IOError) { Probe.iterate(array, 1) { raise IOError } }
    assert_equal [0, 3], [passes_run { array + 1 }, array.max]
  end

  def test_an_inner_method_leaves_the_outer_ones_pointer
    array = DFloat.zeros(LARGE)
    assert(Probe.iterate(array, 2) { Probe.iterate(array, 1) { array.sum } })
    assert_equal [4, 4], array.minmax
  end

  def test_a_pointer_lasts_while_its_fiber_is_suspended
    array = DFloat.zeros(LARGE)
    steps = Enumerator.new { |out| Probe.iterate(array, 2) { out << 1 } }
    steps.next
    Probe.bytes(array, 8)
    first = array + 0
    steps.next
    assert_equal [1, 2], [first.max, array.max]
  end

  def test_pointers_dont_keep_every_array_of_a_long_method_alive
    most = 0
    start = Skerry.stats[:live_bytes]
    last = Probe.churn(DFloat.zeros(MIB / 8), 200) do |step|
      GC.start if (step % 10).zero?
      most = [most, Skerry.stats[:live_bytes] - start].max
    end
    assert_equal 200, last[0]
    assert_operator most, :<, 64 * MIB
  end

  def test_wrapped_methods_keep_their_keywords_and_visibility
    assert_equal [[[{ a: 1 }], true], [[{ a: 1 }], false]],
                 [Probe.keywords(a: 1), Probe.keywords({ a: 1 })]
    assert Probe.private_method_defined?(:iterate)
    assert_raises(ArgumentError) { Probe.count_up }
  end

  def test_a_loop_casts_and_broadcasts
    assert_array DFloat, [[20, 41, 62], [23, 44, 65]],
                 Probe.add_scaled(counting(Int32, 2, 3), [10, 20, 30], 2)
    assert_array DFloat, [[1, 4], [3, 6]],
                 Probe.add_scaled(DFloat[[1], [3]], DFloat[3, 0].reverse, 1)
    assert_equal [0, 3], Probe.add_scaled(DFloat.new(0, 3), 1, 1).shape
    assert_equal 3 * LARGE, Probe.add_scaled(DFloat.ones(LARGE), 1, 2).sum
    assert_error(NArray::ShapeError, "2 and 3") { Probe.add_scaled([1, 2], [1, 2, 3], 1) }
  end

  def test_a_loop_works_in_place_on_a_marked_array
    [3, LARGE].each do |size|
      array = DFloat.ones(size, 2)
      before = array * 2
      Probe.add_scaled(array[true, 1].inplace, 1, 4)
      Probe.add_scaled(array.inplace, array, 1)
      assert_equal [[2, 10], 2], [array[-1, true].to_a, before.max]
    end
  end

  def test_a_loop_reduces_over_any_axes
    cube = counting(DFloat, 2, 3, 4)
    assert_equal 376, Probe.sum(cube)
    [[0], [1], [2], [0, 2], [0, 1]].each do |axes|
      assert_equal cube.sum(*axes) + 100, Probe.sum(cube, *axes)
      assert_equal cube.sum(*axes, keepdims: true) + 100,
                   Probe.sum(cube, axis: axes, keepdims: true)
      assert_equal cube.cumsum(*axes), Probe.running_sum(cube, *axes)
    end
    assert_raises(NArray::DimensionError) { Probe.sum(cube, 3) }
    assert_raises(NArray::ShapeError) { Probe.sum(DFloat[]) }
  end

  def test_a_loop_hands_over_whole_matrices_and_returns_several_results
    pairs, names = Probe.corners(counting(Int8, 2, 3, 2).transpose(0, 2, 1))
    assert_equal [[[0, 5], [6, 11]], RObject, %w[2x3 2x3]], [pairs.to_a, names.class, names.to_a]
    assert_equal "1x2", Probe.corners(DFloat[[1, 2]])[1]
    assert_raises(NArray::DimensionError) { Probe.corners(DFloat[1]) }
  end

  def test_a_loop_packs_bits
    values = DFloat.new(3, 45).rand(-1, 1)
    assert_equal values.gt(0), Probe.positive(values)
  end

  def test_a_loop_overwrites_views_and_selections
    matrix = counting(DFloat, 3, 2) + 1
    Probe.negate(matrix.transpose[0, true])
    Probe.negate(matrix[[2, 0], true][[1, 0], true][0..0, true])
    assert_array DFloat, [[1, -2], [-3, 4], [-5, 6]], matrix
    assert_raises(NArray::ValueError) { Probe.negate(DFloat[0, 1]) }
  end

  def test_an_exception_in_a_loop_leaks_nothing
    array = DFloat.ones(LARGE, 2).eval
    fail_often = lambda do
      [array, array.transpose].cycle(10) do |target|
        assert_raises(IOError) { Probe.negate(target) { raise IOError } }
      end
      GC.start
      Skerry.stats[:live_bytes]
    end
    assert_in_delta fail_often.call, fail_often.call, 4 * MIB
    assert_equal [0, 1], [passes_run { array + 1 }, array.min]
  end

  def test_it_survives_a_collection_at_every_allocation
    matrix = counting(DFloat, 2, 3) + 1
    GC.stress = 1 # minor collections, which are quick
    found = [Probe.corners(matrix.transpose).last, Probe.sum(matrix, 0).to_a,
             Probe.positive(matrix).count, Probe.churn(matrix, 18) { nil }[0],
             Probe.iterate(matrix.transpose, 2) { nil }, Probe.negate(matrix[true, [2, 0, 1]])]
    GC.stress = false
    assert_equal ["3x2", [105, 107, 109], 6, 19, true, nil], found
    assert_array DFloat, [[-3, -4, -5], [-6, -7, -8]], matrix
  ensure
    GC.stress = false
  end

  def test_it_survives_compaction_inside_a_callback
    array = DFloat.zeros(3)
    Probe.iterate(array, 2) { GC.compact }
    Probe.negate(array) { GC.compact }
    assert_array DFloat, [-2, -2, -2], array
  end

  def test_a_gem_that_needs_a_missing_function_is_refused_by_name
    { listed: "nary_info_str", unknown: "na_no_such_call",
      eager: "nary_info_str" }.each do |gem, name|
      path = $LOAD_PATH.resolve_feature_path("skerry_test/needy_#{gem}")[1]
      [-> { require path }, -> { require_relative path }, -> { Kernel.require path }].each do |load|
        assert_error(LoadError, name, "Skerry lacks", &load)
      end
      refute defined?(::Needy) && ::Needy.respond_to?(:call)
    end
  end
end
