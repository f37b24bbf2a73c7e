# frozen_string_literal: true

require "tmpdir"
require_relative "../test_case"

# The reference is Ruby's own Complex.
class ComplexTest < SkerryTest
  PARTS = { SComplex => SFloat, DComplex => DFloat }.freeze
  VALUES = [1 + 2i, -3.5 - 0.25i, 0.5i, 4].freeze
  INF = Float::INFINITY

  def test_elements_come_back_as_complex_floats
    PARTS.each_key do |type|
      z = type[1 + 2i, 3, Complex(1/2r, -0.0)]
      z[1] += 1i
      assert_equal "[(1.0+2.0i), (3.0+1.0i), (0.5-0.0i)]", z.to_a.inspect
      assert_equal [3 + 1i, 1 + 2i, 7i], [z[1], z[0..0].to_c, z.fill(7i).each.first]
    end
    assert_error(TypeError, "[1]", "String", "not a number") { DComplex[1, "2"] }
  end

  def test_arrays_and_ruby_values_promote_as_in_numo
    { [SComplex[1], SFloat[1]] => SComplex, [SComplex[1], DFloat[1]] => DComplex,
      [SComplex[1], Int64[1]] => SComplex, [SComplex[1], DComplex[1]] => DComplex,
      [SComplex[1], Bit[1]] => SComplex, [SComplex[1], 0.1] => SComplex,
      [SFloat[1], 1i] => SComplex, [Int8[1], 1i] => DComplex }.each do |(a, b), type|
      assert_equal [type] * 3, [(a * b).class, (b / a).class, a.class.upcast(b.class)]
    end
    assert_equal [0.5, 2i], (SFloat[1, 2] * [1/2r, 1i]).to_a
    assert_equal [DComplex] * 3, [NArray[1, 2i], NArray.cast(1i), NArray[1/2r, 2i]].map(&:class)
    assert_operator DFloat[1, 2], :==, [1 + 0.0i, 2]
    refute_operator DFloat[1, 2], :==, [1 + 1i, 2]
  end

  def test_scalars_that_differ_only_in_their_imaginary_parts_are_not_confused
    sums = Array.new(600) { |i| DComplex[0] + Complex(1, i / 2) }
    assert_equal(Array.new(600) { |i| Complex(1, i / 2) }, sums.map(&:to_c))
  end

  def test_arithmetic_with_a_number_on_either_side
    z = DComplex.cast(VALUES)
    %i[+ - * / **].product([2 - 1i, 3, 0.5]) do |op, number|
      assert_close VALUES.map { (_1 * 1.0).to_c.send(op, number) }, z.send(op, number)
      assert_close VALUES.map { (number * 1.0).send(op, _1) }, number.send(op, z)
    end
    assert_equal VALUES.map { _1**3 }, (z**3).to_a
    assert_close VALUES.map { 1 + (2i * _1) + (3 * _1 * _1) }, z.poly(1, 2i, 3)
    assert_array DFloat, [1.5], Int32[3].quo(2)
  end

  def test_parts_and_angles_are_real_arrays
    PARTS.each do |type, real|
      z = type.cast(VALUES)
      %i[real imag abs arg angle].each do |name|
        assert_instance_of real, z.send(name)
        assert_close VALUES.map(&name), z.send(name), 1e-6
      end
      assert_equal [VALUES.map(&:conj), VALUES.map { _1 * 1i }], [z.conjugate.to_a, z.im.to_a]
    end
    a = Int8[2, -1]
    assert_equal [[2, -1], [0, 0], [0, Math::PI]], [a.real, a.imag, a.arg].map(&:to_a)
  end

  def test_parts_are_set_and_joined_without_touching_each_other
    z = DComplex[[1 + 2i, 3 + 4i], [5 + 6i, 7 + 8i]]
    z[0, true].real = INF
    z[[3, 0, 1]].imag = [-1, -2, -3]
    assert_equal [[Complex(INF, -2), Complex(INF, -3)], [5 + 6i, 7 - 1i]], z.to_a
    joined = NArray.complex(SFloat[[1], [2]], [INF, 0])
    assert_equal [SComplex, [[Complex(1, INF), 1], [Complex(2, INF), 2]]],
                 [joined.class, joined.to_a]
    assert_raises(FrozenError) { z.freeze.real = 0 }
    assert_raises(TypeError) { DFloat[1].imag = 1 }
  end

  def test_numos_methods_that_take_each_part_by_itself
    z = DComplex[2.5 - 0.5i, Complex(-INF, 0)]
    assert_equal [[1 - 1i, -1], [3 - 1i, -INF], [-2.5 + 0.5i, -INF], [0, 1], [0, 0]],
                 [z.sign, z.round, z.copysign(-1 + 1i), z.isneginf, z.isposinf].map(&:to_a)
  end

  def test_an_array_in_place_takes_only_complex_results
    z = DComplex[3 + 4i]
    assert_equal [[5], [3]], [z.inplace.abs.to_a, z.inplace.real.to_a]
    NMath.sqrt(z.inplace.conj).im
    assert_close [1 + 2i], z
  end

  def test_math_functions_keep_to_the_side_of_a_cut
    assert_equal [2i, -2i], NMath.sqrt([Complex(-4, 0.0), Complex(-4, -0.0)]).to_a
    assert_close VALUES.map { Complex.polar(Math.exp(_1.real), _1.imag) }, NMath.exp(VALUES)
    assert_close [1, Math.sinh(1)], NMath.sinc(SComplex[0, 1i]), 1e-6
    assert_instance_of SComplex, NMath.log(SComplex[1])
  end

  def test_reductions_with_and_without_nan
    mean = VALUES.sum / 4
    variance = VALUES.sum { (_1 - mean).abs2 } / 3
    expected = { sum: VALUES.sum, kahan_sum: VALUES.sum, prod: VALUES.inject(:*), mean:,
                 var: variance, stddev: Math.sqrt(variance),
                 rms: Math.sqrt(VALUES.sum(&:abs2) / 4) }
    PARTS.to_a.product(expected.to_a) do |(type, real), (name, value)|
      assert_close value, type.cast(VALUES).send(name), 1e-6
      skipping = type[[Complex(1, NAN), *VALUES]].send(name, axis: 1, nan: true)
      assert_close [value], skipping, 1e-6
      assert_instance_of value.real? ? real : type, skipping
    end
    assert_close 5e200, DComplex[3e200 + 4e200i].rms
    assert_equal [1i, 1i, -2], DComplex[1i, NAN, 2i].cumprod(nan: true).to_a
  end

  def test_of_the_products_only_cov_conjugates
    z = DComplex.cast(VALUES)
    assert_equal [VALUES.sum { _1 * _1 }] * 3, [z.dot(z), z.inner(z), z.mulsum(z)]
    assert_equal 2 + 1i, DFloat[1, 2].dot([1i, 1])
    assert_close [[2, -2i], [2i, 2]], DComplex[[1, -1], [1i, -1i]].cov
    assert_close [[2, -2i], [2i, 2]], DComplex[[1, -1], [1i, -1i]].cov(fweights: [1, 1])
  end

  def test_filling_by_a_rule
    assert_equal [1i, 1, 2 - 1i], SComplex.new(3).seq(1i, 1 - 1i).to_a
    assert_equal [1, 0.5 + 1i, 2i], DComplex.linspace(1, 2i, 3).to_a
    assert_close [1, 1i, -1], DComplex.logspace(0, Math::PI * 1i, 3, Math::E)
    assert_close [1, 1i, -1], DComplex.new(3).logseq(0, 0.5, -1)
    assert_close [1, 10, 100], DComplex.logspace(0, 2, 3)
    assert_equal [[[1, 0], [0, 1]], [[0, 2i], [0, 0]]],
                 [DComplex.eye(2).to_a, DComplex.new(2, 2).eye(2i, 1).to_a]
  end

  def test_random_parts_are_independent_and_within_their_own_bounds
    uniform = DComplex.new(4000).rand(1 - 3i, 2 - 1i)
    assert_close [1, 2, -3, -1], uniform.real.minmax + uniform.imag.minmax, 0.01
    assert_close 0.5 + 0.5i, SComplex.new(4000).rand.mean, 0.05
    normal = DComplex.new(4000).rand_norm(1i, 2)
    assert_close 1i, normal.mean, 0.25
    assert_close [[4, 0], [0, 4]], normal.real.cov(normal.imag), 0.15
  end

  def test_convolution_takes_a_complex_image_or_mask
    assert_equal [[1i, 2 + 2i, 4]], SFloat[[1, 2]].convolve2d([[1i, 2]]).to_a
    assert_equal [[1 + 4i]], DComplex[[1i, 2i]].correlate2d([[1i, 2]], mode: :valid).to_a
    image = SComplex.new(5, 6).rand
    [[:gaussian_filter, 1], [:box_filter, 3], [:sobel_filter, 0]].each do |call|
      assert_close NArray.complex(image.real.send(*call), image.imag.send(*call)),
                   image.send(*call), 1e-5
    end
  end

  def test_text
    z = DComplex[1 + 2i, Complex(-0.0, -1e10), Complex(NAN, INF)]
    assert_equal "Skerry::DComplex#shape=[3]\n[1+2i, -0-1e+10i, nan+infi]", z.inspect
    assert_equal [["1+2i"], ["1.0+2.0i"]], [z[0..0].format_to_a, z[0..0].format("%s")]
    assert_equal [[1 + 2i, 3], [-0.5i, 4]], NArray.parse("1+2i 3; -0.5i 4").to_a
  end

  def test_bytes_hold_each_real_part_before_its_imaginary_one
    { SComplex => %w[e* g*], DComplex => %w[E* G*] }.each do |type, (little, big)|
      z = type.from_binary([1, 2, 3, 4].pack(little))
      assert_equal [[1 + 2i, 3 + 4i], [1, 2, 3, 4].pack(big)], [z.to_a, z.to_network.to_binary]
      loaded = Dir.mktmpdir { NArray.load_npy("#{_1}/z.npy".tap { |path| z.save_npy(path) }) }
      [loaded, Marshal.load(Marshal.dump(z))].each do |copy|
        assert_equal [type, z.to_a], [copy.class, copy.to_a]
      end
    end
  end

  def test_a_formula_is_one_pass
    x = DFloat.new(100_000).seq.eval
    assert_equal(1, passes_run { ((NMath.exp(x * 1i).conj * x) + 1).abs.eval })
  end

  def test_whatever_needs_an_order_says_so
    z = DComplex[1i, 2]
    calls = %i[min max minmax ptp argmin argmax min_index max_index cummin cummax sort sort_index
               median unique histogram].map { [_1] } +
            %i[< <= > >= percentile searchsorted].map { [_1, 1] } + [[:clip, 0, 1]]
    calls.each do |call|
      assert_error(TypeError, "`#{call[0]}`", "DComplex", "no order") { z.send(*call) }
    end
    assert_error(TypeError, "no order") { NArray.maximum(z, 1) }
    assert_error(TypeError, "no order") { DFloat[1] < 1i }
    [[:%, 2], [:divmod, 2], [:modf], [:signbit], [:bincount], [:&, 1]].each do |call|
      assert_error(TypeError, "`#{call[0]}`", "DComplex") { z.send(*call) }
    end
  end

  def test_nothing_drops_an_imaginary_part
    z = DComplex[1i, 1 + 1i]
    a = DFloat[1, 2]
    [-> { SFloat.cast(z) }, -> { a.store(z) }, -> { a[[1, 0]] = z }, -> { a[0] = 1i },
     -> { a[a > 1] = 1i }, -> { a.fill(1i) }, -> { a.append(z) }, -> { a.concatenate(z) },
     -> { a.insert(0, z) }, -> { a.pad(1, fill: 1i) }, -> { a.map { 1i } }, -> { a.seq(1i) },
     -> { a.rand(1i) }, -> { a.rand_norm(1i) }, -> { a.logseq(1i, 1) }, -> { a.poly(1i) },
     -> { a.clip(z, nil) }, -> { a.scatter_add([0, 1], z) }, -> { a.searchsorted(z) },
     -> { a.histogram(z) }, -> { a.histogram(weights: z) }, -> { Int32[0, 1].bincount(z) },
     -> { a[z] }, -> { a.repeat(z) }, -> { a.copysign(z) }, -> { z.real = z }, -> { z[0..0].to_f },
     -> { DFloat.select([1, 0], z, 0) }, -> { DFloat.linspace(0, 1i) }, -> { NMath.erf(z) },
     -> { NMath.frexp(z) }, -> { NMath.ldexp(z, 1) }, -> { NMath.hypot(a, z) },
     -> { z[:new, true].convolve2d([[1]], fill: 1i) }].each_with_index do |attempt, index|
      assert_raises(TypeError, NArray::CastError, RangeError, "attempt #{index}", &attempt)
    end
    assert_error(NArray::CastError, "real, imag or abs") { z.cast_to(Int32) }
    assert_equal [[1, 2], [1, 1], [1, 2]],
                 [a.to_a, Bit.cast(z).to_a, DFloat.select(z, a, 0).to_a]
  end

  def test_a_kernel_takes_a_complex_for_a_pair_of_floats
    need_gpu
    program = Skerry::Module.compile(<<~CUDA)
      __global__ void put(double2* out, float2 narrow, double2 wide) {
        out[0] = make_double2(narrow.x, narrow.y);
        out[1] = wide;
      }
    CUDA
    out = DComplex.zeros(2)
    program.kernel("put").launch(out, 1 + 2i, 0.1 - 3i, grid: 1, block: 1)
    assert_equal [1 + 2i, 0.1 - 3i], out.to_a
  end
end
