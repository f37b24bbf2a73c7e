// Complex arrays through each kind of pass. Parts are small whole numbers, so that sums are exact.
#include <gmock/gmock.h>

#include <complex>
#include <cstring>
#include <numeric>
#include <random>

#include "support/cpp_checks.hpp"

namespace {

using skerry::Array;
using skerry::DType;
using skerry::Shape;
using skerry::Slice;
using test::raises;
using Z = std::complex<double>;
using Zs = std::vector<Z>;

Zs whole_numbers(int64_t count, unsigned seed = 1) {
  std::mt19937 random(seed);
  const auto part = [&] { return static_cast<double>(random() % 9) - 4; };
  Zs numbers(static_cast<size_t>(count));
  std::ranges::generate(numbers, [&] { return Z{part(), part()}; });
  return numbers;
}

Zs values_of(const Array& array) { return array.astype(DType::cf64).to_vector<Z>(); }

class ComplexArrays : public testing::TestWithParam<DType> {
 protected:
  static Array array_of(const Zs& numbers, const Shape& shape) {
    return skerry::upload(numbers).astype(GetParam()).reshape(shape).eval();
  }
  static Array array_of(const Zs& numbers) { return array_of(numbers, {std::ssize(numbers)}); }
};

INSTANTIATE_TEST_SUITE_P(BothTypes, ComplexArrays, testing::Values(DType::cf32, DType::cf64),
                         [](const auto& given) { return to_string(given.param); });

TEST_P(ComplexArrays, AreMadeLikeAnyOther) {
  EXPECT_EQ(values_of(skerry::zeros({2}, GetParam())), Zs(2));
  EXPECT_EQ(values_of(skerry::eye(2, 2, 0, GetParam())), (Zs{1, 0, 0, 1}));
  EXPECT_EQ(values_of(skerry::sequence<Z>({3}, {1, 2}, {0.5, -1})), (Zs{{1, 2}, {1.5, 1}, {2, 0}}));
  EXPECT_EQ(values_of(skerry::sequence<std::complex<float>>({2}, {0, 1})), (Zs{{0, 1}, {1, 1}}));
  const Array noise = skerry::random_normal({20000}, GetParam(), 1).astype(DType::cf64);
  EXPECT_NEAR(variance(real(noise)).item<double>(), 1, 0.05);
  EXPECT_NEAR(variance(imag(noise)).item<double>(), 1, 0.05);
  EXPECT_NEAR(mean(real(noise) * imag(noise)).item<double>(), 0, 0.05);
  const Array wide = skerry::full({3}, Z(1, 2));
  wide.set(1, Z(3, -4));
  EXPECT_EQ(wide.get<Z>(1), Z(3, -4));
  EXPECT_EQ(wide.get<Z>(2), Z(1, 2));
}

TEST_P(ComplexArrays, AFormulaIsOnePassWithTheBitsOfItsSteps) {
  const Array z = (array_of(whole_numbers(70001)) / 3.0).eval();
  const Array x = real(array_of(whole_numbers(70001, 2))).eval();
  const auto formula = [&](const auto& finish) {
    const Array wave = finish(exp(finish(x * Z(0, 0.7))));
    const Array mixed = finish(finish(finish(z * wave) + Z(1, -2)) / finish(conj(z) + 7.0));
    return select(finish(finish(abs(mixed)) > 0.3), finish(sqrt(mixed)), finish(log(mixed))).eval();
  };
  const Zs expected = values_of(formula([](const Array& each) { return each.eval(); }));
  for (int trip = 0; trip < 4; ++trip) {  // later ones take a remembered expression
    Array fused;
    EXPECT_EQ(test::passes([&] { fused = formula([](const Array& each) { return each; }); }), 1);
    EXPECT_EQ(fused.dtype(), GetParam());
    EXPECT_EQ(values_of(fused), expected);
  }
}

TEST_P(ComplexArrays, EachTripOfALoopHasItsOwnScalars) {
  const Array z = array_of({{1, 2}, {3, 4}});
  for (const double k : {0, 1, 2, 3, 4}) {
    EXPECT_EQ(values_of((z + Z(k, -k)) * Z(0, k)),
              (Zs{Z(1 + k, 2 - k) * Z(0, k), Z(3 + k, 4 - k) * Z(0, k)}));
  }
}

TEST_P(ComplexArrays, StencilsStepAsLoopsDo) {
  for (const Shape& shape : {Shape{1, 1, 70000}, Shape{1, 260, 270}, Shape{40, 41, 42}}) {
    const int64_t count = shape[0] * shape[1] * shape[2];
    Zs field = whole_numbers(count);
    Array u = array_of(field, shape);
    const Shape strides{shape[1] * shape[2], shape[2], 1};
    for (int step = 0; step < 3; ++step) {
      Array sum = u;
      Zs next = field;
      for (size_t axis = 0; axis < 3; ++axis) {
        sum = sum + roll(u, 1, static_cast<int64_t>(axis)) * Z(0, 1);
        for (int64_t i = 0; i < count; ++i) {
          const bool is_first = i / strides[axis] % shape[axis] == 0;
          next[i] += field[i + strides[axis] * (is_first ? shape[axis] - 1 : -1)] * Z(0, 1);
        }
      }
      u = sum;
      field = next;
    }
    EXPECT_EQ(values_of(u), field);
  }
}

TEST_P(ComplexArrays, ViewsAndWritesMoveBothParts) {
  const int64_t side = 270;
  Zs numbers = whole_numbers(side * side);
  Array z = array_of(numbers, {side, side});
  const Zs turned = values_of(z.transpose().copy());
  const Array before = z + 1;
  z.slice({Slice::counted(1, side - 1)}).assign(Z(5, -6));
  z.slice({0, Slice::counted(0, 2, 2)}) *= Z(0, 1);
  const Zs old = values_of(before - 1);
  const Zs written = values_of(z);
  for (int64_t i = 0; i < side * side; ++i) {
    ASSERT_EQ(turned[i % side * side + i / side], numbers[i]);
    ASSERT_EQ(old[i], numbers[i]);
    ASSERT_EQ(written[i], i >= side ? Z(5, -6) : numbers[i] * (i == 0 || i == 2 ? Z(0, 1) : 1));
  }
}

TEST_P(ComplexArrays, ArePickedJoinedAndScattered) {
  Array z = array_of({{1, 2}, {0, 0}, {0, 3}, {4, 0}});
  const Array indices = skerry::upload(std::vector{3, 0, 3});
  EXPECT_EQ(values_of(gather(z, indices)), (Zs{{4, 0}, {1, 2}, {4, 0}}));
  EXPECT_EQ(values_of(compress(z, z)), (Zs{{1, 2}, {0, 3}, {4, 0}}));
  EXPECT_EQ(count_nonzero(z).item<int64_t>(), 3);
  EXPECT_EQ(values_of(skerry::concatenate({z.slice({Slice::counted(0, 1)}), indices})),
            (Zs{{1, 2}, 3, 0, 3}));
  scatter_add(z, indices, array_of({{1, 1}, {0, -2}, {2, 5}}));
  EXPECT_EQ(values_of(z), (Zs{{1, 0}, {0, 0}, {0, 3}, {7, 6}}));
  Array ends = z.slice({Slice::counted(3, 2, -3)});
  scatter_add(ends, skerry::upload(std::vector{1, 1}), array_of({{0, 1}, {0, 1}}));
  scatter(z, skerry::upload(std::vector{1, 2, 1}), array_of({{9, 9}, {8, 7}, {6, 5}}));
  EXPECT_EQ(values_of(z), (Zs{{1, 2}, {6, 5}, {8, 7}, {7, 6}}));
}

TEST_P(ComplexArrays, SumAndRunAlongEveryAxis) {
  for (const Shape& shape :
       {Shape{1, 200001}, Shape{3000, 40}, Shape{70, 1500}, Shape{9000, 5}, Shape{3, 2}}) {
    const Zs numbers = whole_numbers(shape[0] * shape[1]);
    const Array z = array_of(numbers, shape);
    for (const int64_t axis : {0, 1}) {
      Zs totals(static_cast<size_t>(shape[1 - axis]));
      Zs running = numbers;
      for (int64_t i = 0; i < std::ssize(numbers); ++i) {
        running[i] = totals[axis == 0 ? i % shape[1] : i / shape[1]] += numbers[i];
      }
      ASSERT_EQ(values_of(sum(z, axis)), totals);
      ASSERT_EQ(values_of(cumulative_sum(z, axis)), running);
    }
    const Zs rows = values_of(sum(z, 1));
    const Zs centred = values_of(z - sum(z, skerry::Axes(1).kept()));
    for (int64_t i = 0; i < std::ssize(numbers); ++i) {
      ASSERT_EQ(centred[i], numbers[i] - rows[i / shape[1]]);
    }
  }
}

TEST_P(ComplexArrays, HaveProductsMeansAndRealVariances) {
  const Array z = array_of({{1, 2}, {3, -2}, {-1, 6}});
  EXPECT_EQ(values_of(product(z)), (Zs{{-31, 38}}));
  EXPECT_EQ(values_of(cumulative_product(z, 0)), (Zs{{1, 2}, {7, 4}, {-31, 38}}));
  EXPECT_EQ(values_of(product(array_of(Zs(100001, {0, 1})))), (Zs{{0, 1}}));
  EXPECT_EQ(values_of(product(array_of({INFINITY}))), (Zs{INFINITY}));
  EXPECT_EQ(values_of(mean(z)), (Zs{{1, 2}}));
  EXPECT_EQ(values_of(diff(z)), (Zs{{2, -4}, {-4, 8}}));
  EXPECT_EQ(variance(z).dtype(), real(z).dtype());
  EXPECT_EQ(variance(z, {}, 1).astype(DType::f64).item<double>(), 20);
  EXPECT_NEAR(stddev(z * 1e30, {}, 1).astype(DType::f64).item<double>(), std::sqrt(20) * 1e30,
              2e24);
  const Array none = skerry::zeros({0}, GetParam());
  EXPECT_EQ(values_of(product(none)), Zs{1});
  EXPECT_TRUE(std::isnan(values_of(mean(none))[0].imag()));
}

TEST_P(ComplexArrays, MatrixProductsConjugateNothing) {
  for (const auto& [batch, m, k, n] : std::vector<std::array<int64_t, 4>>{
           {1, 40, 30, 20}, {3, 12, 9, 10}, {500, 3, 4, 2}, {1, 50, 60, 1}, {1, 1, 70, 1}}) {
    const Zs a = whole_numbers(batch * m * k);
    const Zs b = whole_numbers(k * n, 2);
    Zs expected(static_cast<size_t>(batch * m * n));
    for (int64_t i = 0; i < batch * m * n * k; ++i) {
      expected[i / k] += a[i / k / n * k + i % k] * b[i / k % n * k + i % k];
    }
    EXPECT_EQ(values_of(matmul(array_of(a, {batch, m, k}), array_of(b, {n, k}).transpose())),
              expected)
        << m;
  }
}

TEST_P(ComplexArrays, CorrelationConjugatesItsMaskAndConvolutionFlipsIt) {
  const Zs pixels = whole_numbers(int64_t{20} * 30);
  const Zs column = whole_numbers(3, 2);
  const Zs row = whole_numbers(4, 3);
  const Array image = array_of(pixels, {20, 30});
  const Array mask = array_of(column, {3, 1}) * array_of(row);
  for (const bool flips : {false, true}) {
    Zs expected(size_t{22} * 33);
    for (int64_t i = 0; i < std::ssize(expected) * 12; ++i) {
      const auto [p, q] = std::pair(i % 12 / 4, i % 4);
      const auto [y, x] = std::pair(i / 12 / 33 + p - 2, i / 12 % 33 + q - 3);
      const Z pixel = y >= 0 && y < 20 && x >= 0 && x < 30 ? pixels[y * 30 + x] : 2;
      expected[i / 12] += pixel * (flips ? column[2 - p] * row[3 - q] : conj(column[p] * row[q]));
    }
    skerry::ConvolveOptions options;
    options.fill = 2;
    EXPECT_EQ(
        values_of(flips ? convolve2d(image, mask, options) : correlate2d(image, mask, options)),
        expected);
    EXPECT_EQ(
        values_of(flips ? convolve2d_separable(image, array_of(column), array_of(row), options)
                        : correlate2d_separable(image, array_of(column), array_of(row), options)),
        expected);
  }
  EXPECT_EQ(values_of(correlate2d(real(image), mask)),
            values_of(correlate2d(real(image).astype(GetParam()), mask)));
}

TEST_P(ComplexArrays, FiltersTakeEachPartByItself) {
  const Array image = array_of(whole_numbers(int64_t{20} * 30), {20, 30});
  for (const auto& filter : std::vector<std::function<Array(const Array&)>>{
           [](const Array& each) { return gaussian_filter(each, 1.5); },
           [](const Array& each) { return gaussian_filter(each, 0); },
           [](const Array& each) { return box_filter(each, 3, 5); },
           [](const Array& each) { return sobel_filter(each, 0); }}) {
    EXPECT_EQ(filter(image).dtype(), GetParam());
    EXPECT_EQ(values_of(filter(image)),
              values_of(make_complex(filter(real(image)), filter(imag(image)))));
  }
}

TEST_P(ComplexArrays, NothingDropsAnImaginaryPart) {
  const Array z = array_of({{1, 2}, {3, 4}});
  Array x = skerry::zeros({2}, DType::f64);
  const Array indices = skerry::upload(std::vector{0, 1});
  for (const auto& call : std::vector<std::function<void()>>{
           [&] { x = z.astype(DType::f64); }, [&] { x.assign(z); }, [&] { x += z; },
           [&] { x.slice({0}).assign(Z(1, 0)); }, [&] { scatter(x, indices, z); },
           [&] { scatter_add(x, indices, z); }, [&] { reduce(SKR_REDUCE_SUM, z, DType::f64); },
           [&] { cumulate(SKR_REDUCE_SUM, z, DType::f32, 0); },
           [&] { x = skerry::apply(SKR_OP_ADD, {x, z}, DType::f64); }}) {
    EXPECT_TRUE(raises(call, SKR_ERROR_TYPE, "would drop the imaginary parts"));
  }
  skr_array made = 0;
  const std::array handles{x.handle(), z.handle()};
  EXPECT_TRUE(test::failed(skr_concatenate(2, handles.data(), 0, SKR_F64, &made), SKR_ERROR_TYPE));
  EXPECT_TRUE(test::failed(skr_matmul(z.handle(), z.handle(), SKR_F64, &made), SKR_ERROR_TYPE));
  EXPECT_THAT(x.to_vector<double>(), testing::ElementsAre(0, 0));
}

TEST_P(ComplexArrays, WhatNeedsAnOrderIsRefused) {
  const Array z = array_of({{1, 2}, {3, 4}});
  for (const auto& call : std::vector<std::function<Array()>>{
           [&] { return z < z; }, [&] { return z % z; }, [&] { return maximum(z, z); },
           [&] { return erf(z); }, [&] { return amax(z); }, [&] { return argmin(z); },
           [&] { return cumulative_max(z, 0); }, [&] { return sort(z); }, [&] { return median(z); },
           [&] { return unique(z); }, [&] { return bincount(z); },
           [&] { return histogram(z, 2).totals; }, [&] { return searchsorted(real(z), z); },
           [&] { return gather(z, z); }}) {
    EXPECT_TRUE(raises(call, SKR_ERROR_TYPE, to_string(GetParam())));
  }
}

TEST_P(ComplexArrays, TheGeneralKernelGivesTheTunedKernelsBits) {
  SKIP_WITHOUT_GPU();
  const Array z = skerry::random_normal({300, 2500}, GetParam(), 1).eval();
  const auto results = [&](const char* tuning) {
    const test::Setting setting("tuning", tuning);
    std::vector<Zs> all;
    const Array few = z.slice({0});
    for (skr_op op = 0; const skr_op_info& info : skerry::operations()) {
      if (info.takes_complex != 0 && info.arity < 3) {
        all.push_back(values_of(info.arity == 1 ? skerry::apply(op, {few})
                                                : skerry::apply(op, {few, z.slice({1})})));
      }
      ++op;
    }
    const Array turns = exp(imag(z) * Z(0, 1));
    for (const Array& result :
         {sum(z * Z(2, 3)), mean(z, 0), product(turns, 1), cumulative_sum(z, 1),
          cumulative_product(turns, 0), z / sum(z, skerry::Axes(1).kept()), z - roll(z, 1, 0),
          gaussian_filter(z, 1), select(real(z) > 0, z, Z(1, -1)), z.astype(DType::boolean),
          make_complex(imag(z), 2)}) {
      all.push_back(values_of(result));
    }
    return all;
  };
  const std::vector<Zs> tuned = results("eager");
  const std::vector<Zs> general = results("never");
  for (size_t i = 0; i < tuned.size(); ++i) {
    EXPECT_TRUE(general[i] == tuned[i]) << i;
  }
}

TEST(ComplexTypes, TakeTheWiderPrecisionButNotANumbers) {
  const Array narrow = skerry::zeros({1}, DType::f32);
  EXPECT_EQ(promote(DType::cf32, DType::f64), DType::cf64);
  EXPECT_EQ(promote(DType::f32, DType::cf32), DType::cf32);
  EXPECT_EQ(promote(DType::cf64, DType::cf32), DType::cf64);
  EXPECT_EQ(promote(DType::i64, DType::cf32), DType::cf32);
  EXPECT_EQ((narrow * Z(0, 1)).dtype(), DType::cf32);
  EXPECT_EQ((narrow * Z(0, 1) + 2.0).dtype(), DType::cf32);
  EXPECT_EQ((skerry::zeros({1}, DType::i32) * Z(0, 1)).dtype(), DType::cf64);
}

TEST(ComplexTypes, LeaveTheRowsThatBuiltProgramsRead) {
  skr_op_info info{};
  std::memset(&info, 0x7f, sizeof info);
  info.size = offsetof(skr_op_info, takes_complex);
  test::ok(skr_op_describe(SKR_OP_SQRT, &info));
  EXPECT_EQ(info.dtypes, 1U << SKR_F32 | 1U << SKR_F64);
  EXPECT_EQ(info.takes_complex, 0x7f7f7f7f);
  EXPECT_EQ(skerry::operations()[SKR_OP_SQRT].takes_complex, 1);
}

TEST(ComplexTypes, WrappedArraysMayOverlapByAPart) {
  std::vector<double> parts(2001);
  std::iota(parts.begin(), parts.end(), 0);
  const auto wrapped = [&](size_t first) {
    return skerry::wrap(reinterpret_cast<Z*>(&parts[first]), {1000}, skerry::Device::cpu);
  };
  wrapped(1).assign(wrapped(0) * 2.0);
  for (size_t i = 1; i < parts.size(); ++i) {
    ASSERT_EQ(parts[i], 2.0 * static_cast<double>(i - 1));
  }
}

}  // namespace
