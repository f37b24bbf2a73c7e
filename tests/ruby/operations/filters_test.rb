# frozen_string_literal: true

require_relative "../test_case"

# Correlations and linear filters over any axes. The expected values are SciPy's.
class FiltersTest < SkerryTest
  def picture = UInt8.cast((Int32.new(5, 6, 3).seq * 37) % 256)

  def test_a_signal_takes_a_mask_of_rank_one
    signal = Int32[1, 2, 4, 8]
    assert_array Int64, [100, 201, 402, 804, 8], signal.correlate([1, 100])
    assert_array Int64, [108, 201, 402, 804],
                 signal.correlate([1, 100], mode: :same, boundary: :wrap)
    assert_array DFloat, [102, 204, 408], signal.convolve([1.0, 100], mode: :valid)
    assert_array SFloat, [1, 1.5, 3, 6], UInt8.cast(signal).box_filter(2)
  end

  def test_axes_follow_the_order_of_the_masks
    volume = Int32.new(2, 3, 2).seq
    assert_equal [[[60, 71], [82, 93], [104, 115]]],
                 volume.correlate([1, 10], axes: 0, mode: :valid).to_a
    assert_equal [[[60], [82], [104]]],
                 volume.correlate([[1, 10], [0, 0]], axes: [2, 0], mode: :valid).to_a
    assert_equal [[[36], [52]]], volume.convolve(Int32.ones(2, 2, 2), mode: :valid).to_a
  end

  def test_a_correlation_conjugates_a_complex_mask
    assert_equal [Complex(0, -2), Complex(1, 0)], DComplex[2, 1i].correlate([1i]).to_a
    assert_equal [Complex(0, 2), Complex(-1, 0)], DComplex[2, 1i].convolve([1i]).to_a
  end

  def test_colours_are_filtered_apart
    { gaussian_filter: [1, 2], box_filter: [4, 7], sobel_filter: 1 }.each do |name, size|
      whole = picture.public_send(name, size, axes: [0, 1])
      green = picture[true, true, 1].public_send(name, size)
      assert_operator (whole[true, true, 1] - green).abs.max, :<, 1e-4
    end
  end

  def test_a_short_last_axis_needs_axes
    assert_error(ArgumentError, "gaussian_filter", "axes: [0, 1]") { picture.gaussian_filter(2) }
    assert_error(ArgumentError, "axes:") { picture.box_filter(3, 3) }
    assert_error(ArgumentError, "axes:") { picture.sobel_filter }
    assert_equal [5, 6, 3], picture.box_filter(3, axes: [-2, -1]).shape
    assert_equal [5, 6, 3], picture.correlate2d([[1]]).shape
    assert_equal [3, 6, 5], picture.transpose.box_filter(3).shape
  end

  def test_a_type_is_rounded_and_saturated
    assert_array UInt8, [0, 0, 2, 255], DFloat[-9, 2, 3, 900].box_filter(2, type: UInt8)
    assert_array Int8, [127, 0, -128], UInt8[0, 200, 0].sobel_filter(axes: 0, type: Int8)
  end

  def test_bad_axes_and_sizes_are_named
    assert_error(NArray::DimensionError, "3") { picture.box_filter(3, axes: [0, 3]) }
    assert_error(ArgumentError, "twice") { picture.box_filter(3, axes: [0, -3]) }
    assert_error(ArgumentError, "[1, 2, 3]") { picture.gaussian_filter([1, 2, 3], axes: [0, 1]) }
    assert_error(ArgumentError, "one for each") { picture.correlate([1, 2], axes: [0, 1]) }
    assert_error(TypeError, "type") { picture.box_filter(3, axes: 0, type: :u8) }
  end
end
