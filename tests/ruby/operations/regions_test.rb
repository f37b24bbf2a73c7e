# frozen_string_literal: true

require_relative "../test_case"

class RegionsTest < SkerryTest
  PICTURE = [[0, 0, 5, 7], [2, 0, 0, 4], [0, 6, 0, 0]].freeze
  RING = [[0, 1, 0], [1, 0, 1], [0, 1, 0]].freeze

  def test_labels_follow_the_rows_and_come_with_their_count
    labels, count = UInt8[*PICTURE].gt(0).label
    assert_array Int32, [[0, 0, 1, 1], [2, 0, 0, 1], [0, 3, 0, 0]], labels
    assert_equal [3, 2, 2], [count, *[2, 8].map { DFloat[*PICTURE].label(connectivity: _1)[1] }]
  end

  def test_views_and_selections_are_labelled_as_they_look
    picture = Int16[*PICTURE]
    assert_array Int32, [[0, 1, 0], [0, 0, 2], [3, 0, 0], [3, 3, 0]], picture.transpose.label[0]
    assert_array Int32, [[1, 0, 0, 2], [0, 0, 2, 2], [0, 3, 0, 0]],
                 picture[[1, 0, 2], true].label[0]
  end

  def test_each_label_has_measures_of_its_values
    picture = UInt8[*PICTURE]
    regions = picture.label(connectivity: 2)[0].regions
    assert_array Int64, [3, 2], regions.area
    assert_array UInt64, [16, 8], regions.sum(picture)
    assert_array DFloat, [16 / 3.0, 4], regions.mean(PICTURE)
    assert_array UInt8, [4, 2], regions.min(picture)
    assert_array SFloat, [7, 6], regions.max(SFloat.cast(picture))
    assert_array DFloat, [[0.25, 43 / 16.0], [1.75, 0.75]], regions.centroid(picture)
  end

  def test_each_label_has_a_place_unless_it_is_absent
    regions = Int32[[0, 0, 1, 1], [3, 0, 0, 1], [0, 3, 9, 0]].regions(3)
    assert_array DFloat, [[1 / 3.0, 8 / 3.0], [NAN, NAN], [1.5, 0.5]], regions.centroid
    assert_array Int64, [[[0, 2], [2, 4]], [[0, 0], [0, 0]], [[1, 0], [3, 2]]], regions.bounding_box
    assert_equal [[0...2, 2...4], nil, [1...3, 0...2]], regions.ranges
    assert_equal "#<Skerry::Regions count=3 shape=[3, 4]>", regions.inspect
  end

  def test_a_picture_of_nothing_has_no_regions
    [Bit.zeros(3, 4), Bit.zeros(0, 4)].each do |mask|
      labels, count = mask.label
      assert_equal [mask.shape, 0], [labels.shape, count]
      assert_equal [[0, 2], []], [labels.regions.centroid.shape, mask.regions.ranges]
    end
  end

  def test_a_hole_is_background_that_cannot_reach_an_edge
    assert_array Bit, [[0, 1, 0], [1, 1, 1], [0, 1, 0]], Bit[*RING].fill_holes
    assert_array Bit, RING, SFloat[*RING].fill_holes(connectivity: 2)
  end

  def test_distances_take_a_spacing_for_each_axis
    cross = Bit[*RING].fill_holes
    assert_array DFloat, [[0, 3, 0], [4, 5, 4], [0, 3, 0]],
                 cross.distance_transform(sampling: [4, 3])
    assert_array SFloat, [1, 0.5, 0], Bit[1, 1, 0].distance_transform(sampling: 0.5, type: SFloat)
    assert_array DFloat, [Float::INFINITY] * 2, Bit[1, 1].distance_transform
  end

  def test_bad_calls_are_named
    picture = Int32[*PICTURE]
    assert_error(ArgumentError, "connectivity", "6") { picture.label(connectivity: 6) }
    assert_error(NArray::ShapeError, "[1, 1, 3, 4]") { picture.reshape(1, 1, 3, 4).fill_holes }
    assert_error(ArgumentError, "sampling", "-1") { picture.distance_transform(sampling: [1, -1]) }
    assert_error(TypeError, "i32") { picture.distance_transform(type: Int32) }
    assert_error(TypeError, "DFloat") { DFloat[1].regions }
    assert_error(ArgumentError, "-1") { picture.regions(-1) }
    assert_error(NArray::ShapeError, "[4, 3]") { picture.regions.sum(picture.transpose) }
  end
end
