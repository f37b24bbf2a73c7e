# frozen_string_literal: true

require_relative "../test_case"

# The expected values are scipy.ndimage's.
class MorphologyTest < SkerryTest
  GRID = [[5, 1, 9, 3], [7, 8, 2, 6], [0, 4, 11, 10]].freeze
  CORNER = [[1, 1], [0, 1]].freeze

  def test_filters_take_a_size_sizes_or_a_footprint
    grid = UInt8.cast(GRID)
    assert_equal [[5, 5, 3, 3], [5, 5, 6, 6], [4, 4, 8, 10]], grid.median_filter(3).to_a
    assert_equal [[5, 5, 5, 3], [7, 7, 6, 6], [7, 7, 7, 8]], grid.median_filter([2, 4]).to_a
    assert_equal [[3, 2, 3, 3], [3, 2, 3, 3], [3, 2, 3, 3]],
                 grid.percentile_filter(-70, 3, boundary: :wrap).to_a
    assert_equal [[4, 1, 4, 3], [5, 1, 2, 3], [0, 4, 2, 6]],
                 grid.minimum_filter(2, axes: 0, boundary: :fill, fill: 4).to_a
    assert_equal [[5, 5, 9, 9], [7, 8, 9, 9], [7, 8, 11, 10]],
                 grid.maximum_filter(footprint: CORNER).to_a
  end

  def test_grey_morphology_mirrors_a_dilation_s_footprint
    grid = Int16.cast(GRID)
    assert_equal [[5, 1, 1, 3], [5, 1, 1, 3], [0, 4, 2, 2]], grid.erode(footprint: CORNER).to_a
    assert_equal [[8, 8, 9, 6], [7, 11, 11, 10], [4, 11, 11, 10]],
                 grid.dilate(footprint: CORNER).to_a
    assert_equal [[5, 1, 3, 3], [5, 2, 2, 2], [0, 2, 2, 2]], grid.opening(2).to_a
    assert_equal [[5, 5, 9, 9], [8, 8, 6, 6], [4, 4, 11, 11]], grid.closing([1, 3]).to_a
  end

  def test_binary_morphology_has_a_cross_and_nothing_outside
    mask = Int32.cast(GRID).gt(0)
    assert_equal [[0, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 0]], mask.erode.to_a
    assert_equal [[0, 1, 1, 1], [0, 0, 1, 1], [0, 0, 0, 1]],
                 mask.erode(fill: true, iterations: 2).to_a
    assert_equal [[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0]], (~mask).dilate.to_a
    assert_equal [[0, 1, 1, 0], [1, 1, 1, 1], [0, 1, 1, 0]], mask.opening.to_a
    assert_equal [[0, 0, 0, 0], [0, 1, 1, 1], [0, 1, 1, 1]], mask.closing(footprint: CORNER).to_a
  end

  def test_colours_are_filtered_apart_and_never_by_a_guess
    picture = (Int32.new(5, 6, 3).seq * 37) % 256
    assert_equal picture[true, true, 1].median_filter(3).to_a,
                 picture.median_filter(3, axes: [0, 1])[true, true, 1].to_a
    assert_error(ArgumentError, "axes:") { picture.median_filter(3) }
    assert_error(ArgumentError, "axes:") { picture.erode(3) }
    assert_equal [5, 6, 3], picture.erode([3, 3, 3]).shape
  end

  def test_nan_spreads_through_extremes_and_sorts_last_in_a_median
    row = DFloat[1, 2, Float::NAN, 4, 5]
    assert_equal [0, 1, 1, 1, 0], row.minimum_filter(3).isnan.to_a
    assert_equal [1, 2, 4, 5, 5], row.median_filter(3).to_a
    assert_equal [1, 1, 2, 4, 4], row.percentile_filter(0, 3).to_a
  end

  def test_a_type_is_rounded_and_saturated
    result = SFloat[-4, -4, 2.6, 300, 300].median_filter(3, type: UInt8)
    assert_equal [UInt8, [0, 0, 3, 255, 255]], [result.class, result.to_a]
  end

  def test_bad_arguments_are_named
    grid = DFloat.cast(GRID)
    assert_error(ArgumentError, "a size or a footprint") { grid.median_filter }
    assert_error(ArgumentError, "not both") { grid.erode(3, footprint: CORNER) }
    assert_error(TypeError, "2.5") { grid.minimum_filter(2.5) }
    assert_error(TypeError, "footprint") { grid.dilate(footprint: 3) }
    assert_error(ArgumentError, "no element") { grid.dilate(footprint: [[0, 0]]) }
    assert_error(ArgumentError, "101") { grid.percentile_filter(101, 3) }
    assert_error(ArgumentError, "iterations") { grid.opening(iterations: 0) }
    assert_error(TypeError, "complex") { DComplex.cast(grid).median_filter(3) }
  end
end
