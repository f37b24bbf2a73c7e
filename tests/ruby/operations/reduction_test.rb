# frozen_string_literal: true

require_relative "../test_case"

class ReductionTest < SkerryTest
  SHAPE = [3, 4, 5].freeze
  AXES = [[0], [1], [2], [0, 2], [1, 2], [0, 1, 2]].freeze

  def setup
    @values = Array(-30...30).shuffle(random: Random.new(1))
    @cube = DFloat.cast(@values).reshape(*SHAPE)
  end

  def test_reductions_over_any_axes_agree_with_ruby
    variance = ->(run) { run.sum { (_1 - run.sum.fdiv(run.size))**2 } / (run.size - 1) }
    references = { sum: :sum.to_proc, prod: -> { _1.inject(:*) }, min: :min.to_proc,
                   max: :max.to_proc, mean: -> { _1.sum.fdiv(_1.size) }, var: variance,
                   stddev: -> { Math.sqrt(variance[_1]) }, argmin: -> { _1.index(_1.min) },
                   argmax: -> { _1.index(_1.max) } }
    references.to_a.product(AXES) do |(name, reference), axes|
      result = @cube.send(name, axis: axes, keepdims: true)
      assert_equal SHAPE.map.with_index { |n, axis| axes.include?(axis) ? 1 : n }, result.shape
      runs(axes).zip(result.to_a.flatten) do |run, actual|
        expected = reference.call(@values.values_at(*run))
        assert_in_delta expected, actual, 1e-13 * [expected.abs, 1].max, "#{name} over #{axes}"
      end
    end
  end

  def test_min_index_and_max_index_are_positions_in_the_whole_array
    { min_index: :min_by, max_index: :max_by }.to_a.product(AXES) do |(name, finder), axes|
      expected = runs(axes).map { |run| run.send(finder) { @values[_1] } }
      assert_equal expected, Array(@cube.send(name, *axes)).flatten
    end
    assert_array Int32, [1, 2, 5], Int32[[3, 9, 2], [7, 1, 8]].transpose.max_index(1)
  end

  def test_sorts_and_running_totals_go_through_any_axes_in_row_major_order
    references = { sort: ->(run) { @values.values_at(*run).sort },
                   sort_index: ->(run) { run.sort_by { @values[_1] } },
                   cumsum: ->(run) { run.each_index.map { @values.values_at(*run[0.._1]).sum } } }
    references.to_a.product(AXES) do |(name, reference), axes|
      result = @cube.send(name, *axes)
      assert_equal SHAPE, result.shape
      flat = result.to_a.flatten
      runs(axes).each { |run| assert_equal reference[run], flat.values_at(*run), "#{name} #{axes}" }
    end
  end

  def test_axes_may_be_given_in_several_ways
    [@cube.sum(1, 2), @cube.sum(axis: 1..), @cube.sum(axis: [-1, 1]), @cube.sum(1...3)].each do |s|
      assert_array DFloat, @values.each_slice(20).map(&:sum), s
    end
    assert_equal ["-30.0"] * 3, [@cube.sum, @cube.sum(0, 1, 2), @cube.sum(axis: [])].map(&:inspect)
  end

  def test_integers_are_summed_in_64_bits_and_averaged_as_floats
    assert_array UInt64, [400], UInt8[[200], [200]].sum(0)
    assert_array Int64, [-16_256], Int8[[-128, 127]].prod(1)
    assert_equal "[1.5, 2, [1, 2]]", [Int32[1, 2].mean, Bit[1, 1].sum, Int32[2, 1].minmax].inspect
    assert_array UInt8, [200, 144], UInt8[200, 200].cumsum
    assert_array Int32, [2, 6, 24], Int32[2, 3, 4].cumprod
  end

  def test_sums_heed_nan_and_extremes_ignore_it_unless_told_otherwise
    array = DFloat[3, NAN, 1, 8]
    { sum: 12, prod: 24, mean: 4, var: 13, stddev: Math.sqrt(13) }.each do |name, expected|
      assert_predicate array.send(name), :nan?
      assert_in_delta expected, array.send(name, nan: true), 1e-14
    end
    { min: [1.0, NAN], max: [8.0, NAN], min_index: [2, 1], argmax: [3, 1] }.each do |name, both|
      assert_equal both.inspect, [array.send(name), array.send(name, nan: true)].inspect
    end
    assert_array DFloat, [NAN, 3, 3, 4], DFloat[NAN, 3, NAN, 1].cumsum(nan: true)
    assert_array DFloat, [1, 3, 8, NAN], array.sort
  end

  def test_a_lane_with_too_few_numbers_has_no_mean_or_variance
    array = SFloat[[NAN, NAN], [NAN, 2], [1, 3]]
    assert_array SFloat, [NAN, 2, 2], array.mean(1, nan: true)
    assert_array SFloat, [NAN, NAN, 2], array.var(1, nan: true)
  end

  def test_bits_are_counted_and_tested
    bits = Bit[[1, 0, 0], [1, 1, 0]]
    assert_equal [3, 3, true, false, false],
                 [bits.count, bits.count_false, bits.any?, bits.all?, bits.none?]
    assert_array Int64, [2, 1, 0], bits.count(0)
    assert_array Bit, [1, 0, 0], bits.all?(0)
    assert_array Bit, [[0, 0, 1]], bits.none?(axis: 0, keepdims: true)
    assert_equal [0, false, false], [Bit[].count, Bit[].any?, Bit[].all?]
  end

  def test_an_array_without_dimensions_reduces_to_its_element
    array = DFloat.cast(2)
    assert_equal [2, 0, [2], [2]], [array.sum, array.max_index, array.sort.to_a, array.cumsum.to_a]
  end

  def test_dot_multiplies_matrices_and_vectors
    left = [[1, 2, 3], [4, 5, 6]]
    [DFloat, SFloat, Int32].each do |type|
      matrix = type.cast(left)
      assert_array type, [[14, 32], [32, 77]], matrix.dot(matrix.transpose)
      assert_array type, [-2, -2], matrix.dot([1, 0, -1])
      assert_array type, [9, 12, 15], type[1, 2].dot(matrix)
      assert_equal 32, matrix[0, true].dot(matrix[1, true])
    end
    assert_array DFloat, [3, 7.5], Int32.cast(left).dot(0.5)
  end

  def test_argsort_counts_along_one_axis
    matrix = DFloat[[3, 1, 2], [0, 5, 0]]
    assert_array Int32, [[1, 2, 0], [0, 2, 1]], matrix.argsort
    assert_array Int32, [[1, 0, 1], [0, 1, 0]], matrix.argsort(0)
    assert_array Int32, [3, 5, 1, 2, 0, 4], matrix.argsort(axis: nil)
    assert_raises(NArray::DimensionError) { matrix.argsort(axis: 2) }
  end

  private

  # The row-major positions that each element of a result over these axes is made from.
  def runs(axes)
    indices = SHAPE.map { Array(0..._1) }.then { |first, *rest| first.product(*rest) }
    indices.each_index.group_by { |i| indices[i].values_at(*[0, 1, 2] - axes) }.values
  end
end
