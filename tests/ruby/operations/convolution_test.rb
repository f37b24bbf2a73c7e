# frozen_string_literal: true

require_relative "../test_case"

class ConvolutionTest < SkerryTest
  def test_a_valid_correlation_gives_the_known_values
    TYPES.each_key do |type|
      result = (counting(type, 4, 9) + 1).correlate2d(counting(type, 3, 3) + 3, mode: :valid)
      assert_instance_of type, result
      assert_equal [861.step(1239, 63).to_a, 1428.step(1806, 63).to_a], result.to_a
    end
  end

  def test_both_methods_agree_with_explicit_sums
    random = Random.new(1)
    TYPES.keys.product([[1, 1], [3, 3], [2, 5], [7, 7], [9, 4]]) do |type, mask_shape|
      image, mask = [[23, 37], mask_shape].map do |height, width|
        Array.new(height) { Array.new(width) { random.rand(-9..9) } }
      end
      array = type.cast(image)
      assert_equal correlation(image, mask), array.correlate2d(type.cast(mask), mode: :valid).to_a
      assert_equal correlation(image, mask.reverse.map(&:reverse)),
                   array.convolve2d(type.cast(mask), mode: :valid).to_a
    end
  end

  def test_leading_axes_are_a_batch
    images = counting(DFloat, 2, 3, 4)
    assert_equal images.to_a.map { |image| correlation(image, [[1, -2]]) },
                 images.correlate2d([[1, -2]], mode: :valid).to_a
  end

  def test_a_float_image_gives_its_type_to_a_ruby_mask
    assert_instance_of DFloat, SFloat[[1]].convolve2d(DFloat[[1]])
    assert_instance_of SFloat, SFloat[[1]].convolve2d([[0.1]])
  end

  def test_integers_give_int64_unless_the_mask_has_a_float
    assert_array Int64, [[-60_000]], UInt8[[200]].correlate2d([[-300]])
    assert_array Int64, [[3 << 40]], UInt8[[3]].correlate2d([[1 << 40]])
    assert_array DFloat, [[100]], UInt8[[200]].correlate2d([[0.5]])
  end

  def test_the_default_is_full_with_zeros_around
    assert_array DFloat, [[1, 4, 10, 20, 25, 24, 16]], row.convolve2d(row)
  end

  def test_same_aligns_an_even_mask_as_scipy_does
    assert_array DFloat, [[20, 30, 20, 11]], row.correlate2d(row, mode: :same)
    assert_array DFloat, [[4, 10, 20, 25]], row.convolve2d(row, mode: :same)
  end

  def test_each_boundary_extends_a_row_in_its_own_way
    { fill: [9, 9, 9, 9], wrap: [3, 4, 1, 2], symmetric: [2, 1, 4, 3], nearest: [1, 1, 4, 4],
      mirror: [3, 2, 3, 2] }.each do |boundary, ends|
      assert_array DFloat, [ends.dup.insert(2, 1, 2, 3, 4)],
                   row.correlate2d([[0, 0, 1, 0, 0]], boundary:, fill: 9)
    end
  end

  def test_a_method_can_be_forced
    %i[direct fft].each do |method|
      result = nil
      assert_includes Skerry.explain { result = row.correlate2d(row, mode: :valid, method:) },
                      "#{method} method"
      assert_in_delta 30, result[0], 1e-13
    end
  end

  def test_a_separable_mask_is_the_product_of_a_column_and_a_row
    image = counting(DFloat, 4, 5)**2
    options = { mode: :same, boundary: :fill, fill: 7 }
    mask = [[1, 2, 5], [-3, -6, -15]]
    assert_equal image.correlate2d(mask, **options).to_a,
                 image.correlate2d_separable([1, -3], [1, 2, 5], **options).to_a
    assert_equal image.convolve2d(mask).to_a,
                 image.convolve2d_separable(Int8[1, -3], DFloat[1, 2, 5]).to_a
  end

  def test_selections_serve_as_image_and_mask
    picked = row[true, [3, 0]]
    assert_array DFloat, [[4, 17, 4]], picked.correlate2d(picked)
  end

  def test_a_gaussian_turns_a_point_into_a_bell
    point = DFloat.zeros(11, 11).tap { |image| image[5, 5] = 1 }
    { nil => 4, 1 => 1 }.each do |radius, reach|
      bell = (-5..5).map { |x| x.abs > reach ? 0 : Math.exp(-x * x / 2.0) }
      bell.product(bell).zip(point.gaussian_filter(1, radius:).to_a.flatten) do |(y, x), actual|
        assert_in_delta y * x / (bell.sum**2), actual, 1e-15
      end
    end
  end

  def test_filters_reflect_the_image_by_default
    assert_array SFloat, [[1.5, 1.75, 2.5, 3.25]], UInt8.cast(row).box_filter(1, 4)
    assert_array DFloat, [[1, 1.5, 2.5, 3.5]], row.box_filter(2)
    assert_array DFloat, [[4, 8, 8, 4]], row.sobel_filter
    assert_array DFloat, [[0, 0, 0, 0]], row.sobel_filter(0)
    assert_array DFloat, [[-6, 4, 4, 4]], row.sobel_filter(1, boundary: :fill, fill: 5)
  end

  def test_unknown_symbols_are_refused_with_the_choices
    assert_error(ArgumentError, ":full, :same or :valid", '"same"') do
      row.correlate2d(row, mode: "same")
    end
    assert_error(ArgumentError, ":symmetric", ":symm") { row.convolve2d(row, boundary: :symm) }
    assert_error(ArgumentError, ":fft", ":fast") { row.convolve2d(row, method: :fast) }
    assert_error(ArgumentError, ":mirror", ":reflect") { row.box_filter(3, boundary: :reflect) }
    assert_error(ArgumentError, "method") { row.convolve2d_separable([1], [1], method: :fft) }
    assert_error(ArgumentError, "radius") { row.sobel_filter(radius: 1) }
  end

  def test_integers_refuse_what_would_round_them
    image = Int32[[1]]
    assert_error(TypeError, "fft") { image.correlate2d([[1]], method: :fft) }
    assert_error(ArgumentError, "0.5") { image.correlate2d([[1]], fill: 0.5) }
    assert_error(RangeError, "9007199254740993") { image.correlate2d([[1]], fill: (2**53) + 1) }
  end

  def test_bad_filters_are_refused
    assert_error(ArgumentError, "sigma", "-1") { row.gaussian_filter(-1) }
    assert_error(TypeError, "sigma", "nil") { row.gaussian_filter(nil) }
    assert_error(ArgumentError, "radius", "-1") { row.gaussian_filter(1, radius: -1) }
    assert_error(TypeError, "side", "2.5") { row.box_filter(2.5) }
    assert_error(TypeError, "fill", ":nan") { row.box_filter(3, fill: :nan) }
    assert_error(IndexError, "2") { row.sobel_filter(2) }
    assert_error(NArray::ShapeError, "rank") { DFloat[1, 2].sobel_filter }
  end

  def test_bad_arguments_are_refused
    image = DFloat.ones(2, 3)
    assert_error(ArgumentError, ":vaild") { image.correlate2d([[1]], mode: :vaild) }
    assert_error(ArgumentError, "mood") { image.correlate2d([[1]], mood: :valid) }
    assert_error(NArray::CastError, "String") { image.correlate2d("mask", mode: :valid) }
    assert_error(NArray::ShapeError, "rank") { image.correlate2d([1]) }
    assert_error(NArray::ShapeError, "empty") { image.correlate2d([[]]) }
    assert_error(NArray::ShapeError, "rank 1") { image.correlate2d_separable([[1]], [1]) }
    assert_error(NArray::ShapeError, "[2, 3]", "[3, 3]") do
      image.correlate2d(DFloat.ones(3, 3), mode: :valid)
    end
  end

  private

  def row = DFloat[[1, 2, 3, 4]]

  def correlation(image, mask)
    image.each_cons(mask.size).map do |band|
      band.transpose.each_cons(mask[0].size).map do |columns|
        columns.transpose.flatten.zip(mask.flatten).sum { |value, weight| value * weight }
      end
    end
  end
end
