// The general kernel must give the tuned kernels' bits. The random programs check that for small
// arrays in any company, and these cases for each op and each order of sums.
#include "support/cpp_checks.hpp"

namespace test {
namespace {

using skerry::Array;
using skerry::DType;

class GeneralKernel : public testing::Test {
 protected:
  void SetUp() override {
    if (default_device() == SKR_DEVICE_CPU) {
      GTEST_SKIP() << "only a GPU has kernels";
    }
  }

  static void expect_same_bits(const std::function<Array()>& make, const std::string& what) {
    const auto under = [&](const char* tuning) {
      const Setting setting("tuning", tuning);
      return make().eval();
    };
    const Array general = under("never");
    const Array tuned = under("eager");
    if (!skerry::detail::is_float(tuned.dtype())) {
      const auto words = [](const Array& x) { return x.astype(DType::i64).to_vector<int64_t>(); };
      EXPECT_TRUE(words(general) == words(tuned)) << what;
      return;
    }
    const auto numbers = [](const Array& x) { return x.astype(DType::f64).to_vector<double>(); };
    const auto same = [](double a, double b) {
      return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
    };
    EXPECT_TRUE(std::ranges::equal(numbers(general), numbers(tuned), same)) << what;
  }

  /// Of many magnitudes, so that any other order of additions rounds differently.
  static Array spread(const skerry::Shape& shape, DType type, uint64_t seed = 1) {
    const Array normal = skerry::random_normal(shape, DType::f64, seed);
    return (normal * skerry::exp(skerry::random_normal(shape, DType::f64, ~seed) * 6))
        .astype(type)
        .eval();
  }
};

TEST_F(GeneralKernel, DoesEveryOpAndCast) {
  int32_t ops = 0;
  ok(skr_op_count(&ops));
  for (skr_dtype type = SKR_BOOL; type <= SKR_F64; ++type) {
    const std::array operands{spread({4000}, DType{type}, 1), spread({4000}, DType{type}, 2),
                              spread({4000}, DType{type}, 3)};
    const std::array handles{operands[0].handle(), operands[1].handle(), operands[2].handle()};
    for (skr_op op = 0; op < ops; ++op) {
      auto info = skerry::detail::sized<skr_op_info>();
      ok(skr_op_describe(op, &info));
      if ((info.dtypes >> type & 1) != 0 && info.gives_complex == 0) {
        expect_same_bits(
            [&] {
              return skerry::detail::array_of(skr_apply, op, info.arity, handles.data(), type);
            },
            testing::PrintToString(std::pair(info.name, type)));
      }
    }
    for (skr_dtype to = SKR_BOOL; to <= SKR_F64; ++to) {
      expect_same_bits([&] { return operands[0].astype(DType{to}); },
                       testing::PrintToString(std::tuple("cast", type, to)));
    }
  }
}

TEST_F(GeneralKernel, ReducesAndScansInTheSameOrder) {
  for (const DType type : {DType::f32, DType::f64}) {
    for (const skerry::Shape& shape :
         {skerry::Shape{1, 1'000'003}, {3, 400'000}, {700, 1001}, {50'000, 12}, {5, 7}}) {
      const Array x = spread(shape, type);
      for (const int64_t axis : {0, 1}) {
        const std::string what = testing::PrintToString(std::tuple(int(type), shape, axis));
        for (const skr_reduction reduction :
             {SKR_REDUCE_SUM, SKR_REDUCE_STDDEV, SKR_REDUCE_MAX, SKR_REDUCE_ARGFMIN}) {
          expect_same_bits([&] { return skerry::reduce(reduction, x, type, axis); }, what);
        }
        expect_same_bits([&] { return skerry::product(skerry::sin(x) / 99 + 1, axis); }, what);
        expect_same_bits([&] { return skerry::cumulative_sum(x, axis); }, what);
        expect_same_bits([&] { return skerry::cumulative_product(skerry::sin(x) / 99 + 1, axis); },
                         what);
        expect_same_bits([&] { return x - skerry::mean(x, skerry::Axes(axis).kept()); }, what);
      }
    }
  }
}

TEST_F(GeneralKernel, FiltersInTheSameOrder) {
  for (const skerry::Shape& thin : {skerry::Shape{2, 20'000, 3}, {2, 40'000}}) {
    for (const auto boundary : {skerry::Boundary::fill, skerry::Boundary::mirror}) {
      const skerry::ConvolveOptions full{.mode = skerry::Mode::full,
                                         .boundary = boundary,
                                         .fill = 3,
                                         .method = skerry::Method::direct};
      expect_same_bits(
          [&] {
            return skerry::correlate2d(spread(thin, DType::f32), spread({2, 4}, DType::f32), full);
          },
          testing::PrintToString(thin));
    }
  }
  for (const DType type : {DType::f32, DType::f64, DType::i32}) {
    const Array image = spread({2, 90, 610}, type);
    for (const auto& size : {std::pair{1, 2}, {3, 3}, {1, 40}, {6, 31}, {33, 5}, {47, 65}}) {
      const std::string what = testing::PrintToString(std::pair(int(type), size));
      const Array mask = spread({size.first, size.second}, type, 2);
      const skerry::ConvolveOptions direct{.mode = skerry::Mode::same,
                                           .boundary = skerry::Boundary::fill,
                                           .fill = 3,
                                           .method = skerry::Method::direct};
      expect_same_bits([&] { return skerry::correlate2d(image, mask, direct); }, what);
      expect_same_bits([&] { return skerry::box_filter(image, size.first, size.second); }, what);
      expect_same_bits([&] { return skerry::gaussian_filter(image * 2, size.second / 9.0) + 1; },
                       what);
    }
  }
}

}  // namespace
}  // namespace test
