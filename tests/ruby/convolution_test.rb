# frozen_string_literal: true

require_relative "test_case"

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

  def test_the_result_is_dfloat_if_either_array_is
    assert_instance_of DFloat, SFloat[[1]].convolve2d(DFloat[[1]], mode: :valid)
    assert_instance_of SFloat, SFloat[[1]].convolve2d([[1]], mode: :valid)
  end

  def test_the_default_mode_is_full_and_not_yet_supported
    assert_error(Skerry::NotSupportedError, "full") { DFloat[[1]].convolve2d([[1]]) }
    assert_error(Skerry::NotSupportedError, "same") { DFloat[[1]].correlate2d([[1]], mode: :same) }
  end

  def test_bad_arguments_are_refused
    image = DFloat.ones(2, 3)
    assert_error(ArgumentError, ":vaild") { image.correlate2d([[1]], mode: :vaild) }
    assert_error(ArgumentError, "mood") { image.correlate2d([[1]], mood: :valid) }
    assert_error(NArray::CastError, "String") { image.correlate2d("mask", mode: :valid) }
    assert_raises(NArray::ShapeError) { image.correlate2d([1], mode: :valid) }
    assert_error(NArray::ShapeError, "[2, 3]", "[3, 3]") do
      image.correlate2d(DFloat.ones(3, 3), mode: :valid)
    end
  end

  private

  def correlation(image, mask)
    image.each_cons(mask.size).map do |band|
      band.transpose.each_cons(mask[0].size).map do |columns|
        columns.transpose.flatten.zip(mask.flatten).sum { |value, weight| value * weight }
      end
    end
  end
end
