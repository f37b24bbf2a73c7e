# frozen_string_literal: true

require_relative "../test_case"

class StatisticsTest < SkerryTest
  def test_median
    a = DFloat[[7, 1, 4], [2, 9, 3]]
    assert_in_delta 3.5, a.median, 0
    assert_array DFloat, [[4], [3]], a.median(axis: 1, keepdims: true)
    assert_equal [110, -1], [Int8[100, 120].median, Int32[-3, 0].median]
    gaps = DFloat[[1, NAN, 3, 7], [NAN, 2, NAN, 5], [NAN] * 4, [4, 3, 2, 1]]
    assert_array DFloat, [3, 3.5, NAN, 2.5], gaps.median(1)
    assert_array DFloat, [NAN, NAN, NAN, 2.5], gaps.median(1, nan: true)
  end

  def test_percentile_interpolates
    assert_equal [1, 2.5, 10], [0, 25, 100].map { Int32[10, 1, 4].percentile(_1) }
    assert_array DFloat, [2, 5], Int32[[1, 8], [3, 2]].percentile(50, axis: 0)
    assert_error(ArgumentError, "101") { Int32[1].percentile(101) }
  end

  def test_percentile_takes_a_list_and_several_axes
    cube = counting(SFloat, 2, 3, 2)
    assert_array SFloat, [0, 5.5, 11], cube.percentile([0, 50, 100])
    assert_array SFloat, [[0.75, 2.75, 4.75], [7, 9, 11]],
                 cube.percentile(DFloat[25, 100], axis: [0, 2])
    assert_array DFloat, [[1.5]], Int8[[1, 2]].percentile(50, axis: 1, keepdims: true)
    assert_array Int8, [3, 8], Int8[[1, 8], [3, 2]].percentile(100, axis: 0)
    assert_error(ArgumentError, "nil") { cube.percentile([1, nil]) }
  end

  def test_percentile_ranks_nan_last_unless_it_skips_it
    gaps = DFloat[NAN, 3, 1, 2, NAN]
    assert_array DFloat, [1, 3, NAN], gaps.percentile([0, 50, 100])
    assert_array DFloat, [1, 2, 3], gaps.percentile([0, 50, 100], nan: true)
  end

  def test_medians_of_long_rows_agree_with_a_sort
    random = Random.new(1)
    [[40, 33], [3, 2501], [1, 120_001]].each do |rows, length|
      values = Array.new(rows) { Array.new(length) { random.rand(-1e6..1e6) } }
      gapped = DFloat.cast(values.map { [NAN, *_1] })
      assert_equal values.map { _1.sort[length / 2] }, gapped.median(1).to_a
    end
  end

  def test_unique
    a = Int16[[3, 1], [3, -2]]
    assert_array Int16, [-2, 1, 3], a.unique
    assert_equal [[-2, 1, 3], [3, 1, 0], [[2, 1], [2, 0]], [1, 1, 2]],
                 a.unique(index: true, inverse: true, counts: true).map(&:to_a)
    values, counts = SFloat[NAN, 1, NAN].unique(counts: true)
    assert_array SFloat, [1, NAN], values
    assert_array Int32, [1, 2], counts
  end

  def test_searchsorted
    row = UInt8[1, 3, 3, 200]
    assert_equal [1, 3], [row.searchsorted(3), row.searchsorted(3, side: :right)]
    assert_array Int32, [[0, 4], [3, 3]], row.searchsorted([[-1, 259], [3.5, 200]])
    assert_array Int32, [0, 4], row.searchsorted([-253, 2**40])
    assert_array Int32, [1, 4], row.searchsorted(SFloat[2.5, NAN])
    assert_equal 0, SFloat[0.7, 1].searchsorted(0.7)
    assert_error(ArgumentError, ":middle") { row.searchsorted(1, side: :middle) }
    assert_raises(NArray::ShapeError) { UInt8[[1]].searchsorted(1) }
  end

  def test_running_extremes
    assert_array Int8, [[3, 1, 1], [2, 2, -1]], Int8[[3, 1, 4], [2, 5, -1]].cummin(axis: 1)
    assert_array Int8, [[3, 3, 4], [4, 5, 5]], Int8[[3, 1, 4], [2, 5, -1]].cummax
    assert_array DFloat, [NAN, 1, 1, 2], DFloat[NAN, 1, NAN, 2].cummax
    assert_array DFloat, [1, NAN, NAN], DFloat[1, NAN, 0].cummin(nan: true)
    assert_array Bit, [0, 1, 1], Bit[0, 1, 0].cummax
  end

  def test_medians_do_not_overflow
    assert_equal rounded(SFloat, [3e38]), [SFloat[3e38, 3e38].median]
    assert_equal [Float::MAX, 5e-324], [Float::MAX, 5e-324].map { DFloat[_1, NAN, _1].median }
    assert_equal [(2**62) + 1, (2**64) - 2, 0, 1 - (2**63)],
                 [Int64[2**62, (2**62) + 2], UInt64[(2**64) - 3, (2**64) - 1],
                  Int64[-2**63, (2**63) - 1], Int64[-2**63, 1 - (2**63)]].map(&:median)
  end

  def test_percentiles_do_not_overflow_or_make_nan_beside_an_infinity
    infinity = Float::INFINITY
    assert_equal [4, 5, infinity, infinity],
                 [0, 50, 75, 100].map { DFloat[infinity, 5, 4].percentile(_1) }
    assert_array DFloat, [-infinity, infinity, 0],
                 DFloat[[-infinity, 1], [infinity] * 2, [-1e308, 1e308]].percentile(50, axis: 1)
    assert_equal [0], [DFloat[-1e308, 1e308].percentile(50)]
    assert_array DFloat, [0], Int8[[-100, 100]].percentile(50, axis: 1)
    assert_array DFloat, [0], Int64[[-2**62, 2**62]].percentile(50, axis: 1)
  end

  def test_rms_neither_overflows_nor_underflows
    { SFloat => [1e20, 1e-30], DFloat => [1e200, 1e-200] }.each do |type, scales|
      scales.each { assert_in_epsilon 5 * _1, type[_1, -7 * _1].rms, 1e-6 }
    end
    assert_array DFloat, [1e300, 0, 2, Float::INFINITY],
                 DFloat[[1e300, NAN], [0, 0], [2, -2], [1, Float::INFINITY]].rms(1, nan: true)
  end

  def test_single_precision_sums_that_skip_nan_do_not_overflow
    values = SFloat[3e38, NAN, 1e38]
    assert_in_epsilon 2e38, values.mean(nan: true), 1e-6
    assert_in_epsilon Math.sqrt(2) * 1e38, values.stddev(nan: true), 1e-6
  end

  def test_spreads_and_sums
    assert_array DFloat, [6, 0], DFloat[[1, NAN, 7], [2, 2, 2]].ptp(1)
    assert_in_delta 5, DFloat[1, NAN, 7].rms(nan: true), 0
    assert_array DFloat, [2, 3], DFloat[[1e100, 2, -1e100], [1, 1, 1]].kahan_sum(1)
    assert_equal(-72, Int8[100, 120].mulsum(Int8[2, 2]))
  end

  def test_covariance
    assert_array DFloat, [[1, -2], [-2, 4]], DFloat[1, 2, 3].cov([6, 4, 2])
    assert_array DFloat, [3], DFloat[1, 4].cov(fweights: [2, 1])
    assert_array DFloat, [8], DFloat[0, 4].cov(aweights: DFloat[3, 1])
    assert_error(ArgumentError, "freedom") { DFloat[1, 4].cov(fweights: [1, 0]) }
  end

  def test_elementwise_formulas
    assert_equal [[3, -3], [1, -1]], Int32[7, -7].divmod(2).map(&:to_a)
    assert_equal [[-0.5, 0], [-2, Float::INFINITY]], DFloat[-2.5, 1 / 0.0].modf.map(&:to_a)
    assert_array DFloat, [6, 17], DFloat[1, 2].poly(1, 2, 3)
    assert_array Bit, [1, 0], DFloat[1.0.next_float, 1 + 1e-14].nearly_eq(1)
    assert_array DFloat, [180], DFloat[Math::PI].rad2deg
    assert_array DFloat, [1], NMath.sinc([0])
    assert_equal [[0.5, 0, 0.5], [4, 0, -1073]], NMath.frexp([8, 0, 5e-324]).map(&:to_a)
    assert_array DFloat, [[8, 4e-323], [0.5, 0]], NMath.ldexp([1, 5e-324], [[3], [-1]])
    assert_equal [[1, 2, 4]] * 2,
                 [DFloat.logspace(0, 2, 3, 2), DFloat.new(3).logseq(0, 1, 2)].map { _1.round.to_a }
  end
end
