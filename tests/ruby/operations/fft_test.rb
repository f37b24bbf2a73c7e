# frozen_string_literal: true

require_relative "../test_case"

# The reference is the definition, summed in Ruby.
class FftTest < SkerryTest
  ROW = [1.0, -2.5, 3, 0.25, 7, -1, 2].freeze
  GRID = [[1, 2i, 3], [4, 5, -6], [0.5, 1 + 1i, 2], [7, 0, 1]].freeze

  def test_a_row_is_cropped_or_padded_and_scaled
    [nil, 1, 4, 12].each do |n|
      row = Array.new(n || ROW.size) { ROW.fetch(_1, 0) }
      { nil => 1.0, backward: 1.0, "ortho" => Math.sqrt(row.size), forward: row.size.to_f }
        .each do |norm, divisor|
        assert_close dft(row).map { _1 / divisor }, FFT.fft(ROW, n:, norm:)
        assert_close dft(row, 1).map { _1 * divisor / row.size }, FFT.ifft(ROW, n:, norm:)
      end
    end
  end

  def test_real_transforms_keep_half_of_the_frequencies
    half = FFT.rfft(ROW)
    assert_close dft(ROW).first(4), half
    assert_close ROW, FFT.irfft(half, n: 7)
    assert_equal [6], FFT.irfft(half).shape
    assert_error(TypeError, "complex") { FFT.rfft(half) }
  end

  def test_single_precision_stays_so_and_everything_else_is_double
    { SFloat => SComplex, SComplex => SComplex, DFloat => DComplex, UInt8 => DComplex,
      Bit => DComplex }.each do |type, result|
      assert_instance_of result, FFT.fft(type[1, 0])
      assert_close [1, 1], FFT.fft(type[1, 0])
    end
    assert_equal [SFloat, DFloat], [SComplex, Int8].map { FFT.irfft(_1[1, 0]).class }
  end

  def test_any_axis_of_a_view_or_a_selection
    grid = DComplex.cast(GRID)
    assert_close GRID.transpose.map { dft(_1) }.transpose, FFT.fft(grid, axis: 0)
    assert_close GRID.transpose.map { dft(_1) }, FFT.fft(grid.transpose)
    assert_close GRID.values_at(3, 0, 1).map { dft(_1) }, FFT.fft(grid[[3, 0, 1], true])
  end

  def test_several_axes
    both = GRID.map { dft(_1) }.transpose.map { dft(_1) }.transpose
    assert_close [both], FFT.fft2([GRID])
    assert_close both, FFT.fftn(GRID)
    assert_close GRID, FFT.ifft2(both)
    assert_close GRID, FFT.ifftn(both, axes: 0..)
    assert_close GRID.map { dft(_1.first(2)) }, FFT.fftn(GRID, s: [2])
    assert_equal [4, 5], FFT.fft2(GRID, s: [-1, 5]).shape
  end

  def test_the_last_axis_named_is_the_one_that_is_halved
    a = DFloat.new(3, 4, 5).rand
    assert_close FFT.fft2(a)[false, 0..2], FFT.rfft2(a)
    assert_close FFT.fftn(a, axes: [0, 1])[0..1, false], FFT.rfftn(a, axes: [1, 0])
    assert_close a, FFT.irfft2(FFT.rfft2(a), s: [4, 5])
    assert_close a, FFT.irfftn(FFT.rfftn(a, axes: [2, 1]), axes: [2, 1])
  end

  def test_frequencies
    assert_array DFloat, [0, 0.25, -0.5, -0.25], FFT.fftfreq(4)
    assert_close [0, 2, 4, -4, -2], FFT.fftfreq(5, 0.1)
    assert_array SFloat, [0, 2, 4], FFT.rfftfreq(4, d: 1/8r, type: SFloat)
  end

  def test_shifts_put_frequency_zero_in_the_middle_and_back
    assert_array Int32, [3, 4, 0, 1, 2], FFT.fftshift(0..4)
    assert_array Int32, [0, 1, 2, 3, 4], FFT.ifftshift([3, 4, 0, 1, 2])
    assert_array Int8, [[5, 3, 4], [2, 0, 1]], FFT.fftshift(counting(Int8, 2, 3))
    assert_array Int8, [[2, 0, 1], [5, 3, 4]], FFT.fftshift(counting(Int8, 2, 3), axes: 1)
  end

  def test_bad_options_are_named
    assert_error(ArgumentError, "at least 1", "-1") { FFT.fft(ROW, n: -1) }
    assert_error(TypeError, "2.5") { FFT.fft(ROW, n: 2.5) }
    assert_error(ArgumentError, ":ortho", ":unit") { FFT.fft(ROW, norm: :unit) }
    assert_error(ArgumentError, "1 lengths", "2 axes") { FFT.fft2(GRID, s: [2]) }
    assert_error(ArgumentError, "at least 1") { FFT.fftfreq(0) }
    [-> { FFT.fft(ROW, axis: 1) }, -> { FFT.fft2(ROW) }, -> { FFT.fft(1) },
     -> { FFT.fftn(ROW, s: [2, 2]) }].each { assert_raises(NArray::DimensionError, &_1) }
    assert_raises(NArray::ShapeError) { FFT.fft(ROW, n: 2**61) }
  end

  def test_windows_are_a_view_that_is_writable_unless_they_overlap
    a = counting(Int32, 7)
    overlapping = a.windows(3, step: 2)
    a.windows(2, step: 3).fill(9)
    assert_array Int32, [[9, 9, 2], [2, 9, 9], [9, 5, 6]], overlapping
    assert_error(ArgumentError, "overlapping windows") { overlapping.fill(0) }
    assert_array Int32, [[[0, 2], [1, 3]], [[2, 4], [3, 5]]],
                 counting(Int32, 3, 2).windows(2, axis: 0)
    assert_array Int32, [[6, 9], [9, 5]], a[[6, 0, 5]].windows(2)
    assert_raises(NArray::ShapeError) { a.windows(8) }
    assert_raises(ArgumentError) { a.windows(2, step: 0) }
    assert_raises(TypeError) { a.windows(2.5) }
  end

  def test_a_spectrogram_is_one_pass
    signal = SFloat.new(1 << 16).rand.eval
    taper = SFloat.new(64).seq.eval
    power = FFT.rfft(signal.windows(64, step: 16) * taper).abs**2
    assert_equal(1, passes_run { power.eval })
    row = signal[16...80].to_a.each_with_index.map { |sample, i| sample * i }
    assert_close dft(row).first(33).map(&:abs2), power[1, true], 1e-5
  end

  private

  def dft(row, sign = -1)
    turn = sign * 2 * Math::PI / row.size
    row.each_index.map do |k|
      row.each_with_index.sum { |x, j| x * Complex.polar(1, turn * j * k) }
    end
  end
end
