# frozen_string_literal: true

require_relative "../test_case"

# The values in detail are tested through the C ABI.
class ResamplingTest < SkerryTest
  def test_resize_takes_extents_or_a_scale
    image = counting(SFloat, 4, 6)
    assert_equal [[2, 9]] * 4, [image.resize(2, 9), image.resize([2, 9]),
                                image.resize(scale: [0.5, 1.5]),
                                image.resize(9, 2, axes: [1, 0])].map(&:shape)
    assert_equal [[4, 3], [1, 1], [10]],
                 [image.resize(3), image.resize(scale: 0.01), image[0, 0..4].resize(scale: 2)]
                   .map(&:shape)
  end

  def test_resize_keeps_the_type_and_the_brightness_of_the_edges
    assert_array UInt8, [0, 3, 8, 10], UInt8[0, 10].resize(4, interpolation: :linear)
    assert_array SFloat, [0, 2.5, 7.5, 10],
                 UInt8[0, 10].resize(4, interpolation: :linear, type: SFloat)
    assert_array UInt8, [[200] * 7] * 2, UInt8.new(5, 3).fill(200).resize(2, 7)
    assert_array Bit, [0, 0, 1, 1], Bit[0, 1].resize(4)
  end

  def test_shrinking_is_antialiased_unless_told_not_to_be
    spikes = DFloat.cast([0, 9, 0] * 4)
    options = { interpolation: :linear, boundary: :wrap }
    assert_close [3] * 4, spikes.resize(4, **options)
    assert_close [9] * 4, spikes.resize(4, antialias: false, **options)
  end

  def test_a_cubic_overshoot_saturates
    edge = UInt8[0, 0, 0, 255, 255, 255]
    exact = edge.resize(24, type: DFloat)
    assert_operator exact.max, :>, 260
    assert_array UInt8, exact.to_a.map { _1.round.clamp(0, 255) }, edge.resize(24)
  end

  def test_rotate_turns_each_channel_anticlockwise
    picture = counting(UInt8, 5, 6, 3)
    assert_array UInt8, picture.to_a.transpose.reverse, picture.rotate(90, axes: [0, 1])
    turned = picture.rotate(45, axes: 0..1, reshape: false, fill: 9)
    assert_equal [[5, 6, 3], [9, 9, 9]], [turned.shape, turned[0, 0, true].to_a]
  end

  def test_affine_transform_takes_each_of_scipys_forms_of_matrix
    image = counting(DFloat, 5, 6)
    expected = image[[1, 3], 2..4]
    [[[2, 1], { offset: [1, 2] }], [[[2, 0], [0, 1]], { offset: Int32[1, 2] }],
     [[[2, 0, 1], [0, 1, 2]], {}], [DFloat[[2, 0, 1], [0, 1, 2], [0, 0, 1]], {}]]
      .each do |matrix, offset|
      assert_close expected, image.affine_transform(matrix, extents: [2, 3], **offset)
    end
    assert_close image.roll(-1, axis: 0),
                 image.affine_transform([1], offset: 1, axes: 0, boundary: :wrap)
  end

  def test_map_coordinates_keeps_the_channels_after_the_points
    picture = counting(SFloat, 4, 5, 2)
    points = [[0, 1.5, NAN], [4, 0.5, 0]]
    assert_array SFloat, [[8, 9], [16, 17], [-1, -1]],
                 picture.map_coordinates(points, axes: [0, 1], interpolation: :linear, fill: -1)
  end

  def test_complex_parts_are_resampled_alike
    parts = [counting(DFloat, 4, 5), counting(DFloat, 5, 4).transpose]
    re, im = parts.map { _1.rotate(20) }
    assert_close re + (im * 1i), (parts[0] + (parts[1] * 1i)).rotate(20)
    assert_error(TypeError, "real part") { DComplex[1, 2].resize(3, type: DFloat) }
  end

  def test_a_likely_colour_picture_needs_its_axes
    picture = UInt8.zeros(5, 6, 3)
    assert_error(ArgumentError, "resize needs axes:", "[0, 1]") { picture.resize(2, 2) }
    assert_error(ArgumentError, "rotate needs axes:") { picture.rotate(5) }
    assert_error(ArgumentError, "needs axes:") { picture.affine_transform(DFloat.eye(3)) }
  end

  def test_bad_arguments_are_named
    image = counting(SFloat, 4, 6)
    assert_error(ArgumentError, "extents or scale:") { image.resize }
    assert_error(ArgumentError, "scale", "-1") { image.resize(scale: -1) }
    assert_error(TypeError, "extent", "2.5") { image.resize(2.5, 3) }
    assert_error(ArgumentError, "needs 2 axes") { image.rotate(5, axes: 0) }
    assert_error(TypeError, "angle", '"5"') { image.rotate("5") }
    assert_error(ArgumentError, ":sinc", ":linear") { image.rotate(5, interpolation: :sinc) }
    assert_error(ArgumentError, "order") { image.rotate(5, order: 1) }
    assert_error(TypeError, "type: :f32") { image.rotate(5, type: :f32) }
    assert_error(NArray::ShapeError, "[2, 4]") { image.affine_transform(DFloat.ones(2, 4)) }
    assert_error(ArgumentError, "last row") { image.affine_transform(DFloat.ones(3, 3)) }
    assert_error(ArgumentError, "offset") { image.affine_transform([[1, 0, 0]] * 2, offset: 1) }
    assert_error(NArray::ShapeError, "[7, 2]") { image.map_coordinates(DFloat.ones(7, 2)) }
    assert_error(ArgumentError, "not 4") { DFloat.ones(5, 5, 5, 5).resize(2, 2, 2, 2) }
  end
end
