// A filter shares its pass with the formulas before and after it.
#include <gmock/gmock.h>

#include "support/filters.hpp"
#include "support/joins.hpp"
#include "support/one_pass.hpp"
#include "support/sliding.hpp"

namespace test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Filter = std::function<Value(const Value&, skr_boundary)>;

Value correlate(const Value& image, const Value& mask, skr_boundary boundary = symmetric,
                skr_mode mode = SKR_MODE_SAME, skr_method method = SKR_METHOD_DIRECT) {
  const skr_convolve_options options{sizeof options, 0, mode, boundary, 2, method, 0};
  return Value::made_by(
      [&](skr_array* out) { return skr_correlate2d(image, mask, &options, out); });
}

std::string explained(const Value& array) {
  const char* text = nullptr;
  ok(skr_explain(array, &text));
  return text;
}

Filter with_mask(const Shape& shape, skr_mode mode) {
  return [mode, mask = grid(shape, 7)](const Value& image, skr_boundary boundary) {
    return correlate(image, mask, boundary, mode);
  };
}

std::vector<Filter> filters() {
  return {with_mask({3, 3}, SKR_MODE_SAME),
          with_mask({6, 5}, SKR_MODE_FULL),
          with_mask({2, 3}, SKR_MODE_VALID),
          with_mask({35, 2}, SKR_MODE_SAME),
          with_mask({1, 15}, SKR_MODE_SAME),
          [](const Value& image, skr_boundary rule) { return gaussian(image, 1.5, -1, rule, 2); },
          [](const Value& image, skr_boundary rule) { return box(image, 4, 3, rule, 2); }};
}

class EachFilter : public testing::TestWithParam<size_t> {
 protected:
  const Filter filter_ = filters().at(GetParam());
};

TEST_P(EachFilter, TakesOnePassWithItsFormulas) {
  // Short rows go several to a tile, narrow images are turned, and wide ones are cut into panels.
  for (const Shape& shape : std::vector<Shape>{{70, 300}, {40, 3}, {3, 2, 33, 20}, {9, 2500}}) {
    const Value a = grid(shape, 1);
    const Value row = grid({shape.back()}, 2);
    const Value weights = grid(filter_(a, symmetric).eval().shape(), 3);
    for (const skr_boundary boundary : all_boundaries) {
      SCOPED_TRACE(testing::PrintToString(shape) + ", boundary " + std::to_string(boundary));
      expect_one_pass([&](const Finish& finish) {
        const Value filtered = finish(filter_(finish(a * row + 1.0), boundary));
        return apply(SKR_OP_ABS, filtered) * weights - filtered;
      });
    }
  }
}

TEST_P(EachFilter, TakesOnePassWithLongFormulas) {
  const Value a = grid({50, 130}, 1);
  expect_one_pass([&](const Finish& finish) {
    const Value before = finish(apply(SKR_OP_EXP, a) * apply(SKR_OP_SIN, roll(a, 1, 1)));
    return apply(SKR_OP_TANH, finish(filter_(before, SKR_BOUNDARY_FILL))).cast(SKR_F32);
  });
}

INSTANTIATE_TEST_SUITE_P(FilterFusion, EachFilter, testing::Range<size_t>(0, 7));

TEST(FilterFusion, OtherTypesAndInterleavedChannelsAreNotCopiedFirst) {
  const Value bytes = (grid({40, 50, 3}) * 100.0 + 128.0).cast(SKR_U8).eval();
  const Value planes = transpose(bytes, {2, 0, 1});
  expect_one_pass([&](const Finish& finish) {
    return finish(gaussian(finish(planes.cast(SKR_U8)), 1)).cast(SKR_U8);
  });
  const Value ones = Value::full({3, 3}, 1, SKR_I64).eval();
  expect_one_pass([&](const Finish& finish) {
    return finish(correlate(finish(planes.cast(SKR_I64) - 128.0), ones)) / 9.0;
  });
}

TEST(FilterFusion, AnFftTakesItsFormulasOnTheCpuOnly) {
  const Value mask = grid({15, 15}, 2);
  for (const Shape& shape : std::vector<Shape>{{200, 700}, {5, 40, 30}}) {
    const Value a = grid(shape);
    // The empty regions send tiles to the audit, which reads the image again.
    for (const double least : {-2.0, 0.99}) {
      const auto make = [&](const Finish& finish) {
        const Value image = finish(apply(SKR_OP_MAXIMUM, a, least) - least);
        return (finish(correlate(image, mask, SKR_BOUNDARY_WRAP, SKR_MODE_SAME, SKR_METHOD_FFT)) *
                a)
            .eval();
      };
      Value result;
      EXPECT_EQ(passes([&] { result = make([](const Value& each) { return each; }); }),
                a.info().device == SKR_DEVICE_CPU ? 1 : 3);
      EXPECT_EQ(result.doubles(), make([](const Value& each) { return each.eval(); }).doubles());
    }
  }
}

TEST(FilterFusion, ATimeLoopTakesOnePassAStep) {
  const Value start = grid({40, 50});
  const Value mask = grid({3, 3}, 2);
  const auto run = [&](const Finish& finish) {
    Value u = start;
    for (int step = 0; step < 30; ++step) {
      u = finish(u + finish(correlate(u, mask)) * 0.01);
    }
    return u.eval();
  };
  Value result;
  EXPECT_EQ(passes([&] { result = run([](const Value& each) { return each; }); }), 30);
  EXPECT_EQ(result.doubles(), run([](const Value& each) { return each.eval(); }).doubles());
}

TEST(FilterFusion, AFilterThatSeveralResultsReadRunsOnce) {
  const Value a = grid({40, 50});
  EXPECT_EQ(passes([&] {
              const Value dy = sobel(a, 0);
              const Value dx = sobel(a, 1);
              const std::array products{dx * dx, dy * dy, dx * dy};
              const std::array smooth{gaussian(products[0], 1), gaussian(products[1], 1),
                                      gaussian(products[2], 1)};
              (smooth[0] * smooth[1] - smooth[2] * smooth[2]).eval();
            }),
            5);
}

TEST(FilterFusion, ALaterWriteToTheImageOrTheMaskDoesNotShow) {
  const Doubles expected = correlate(grid({40, 50}) * 2.0, grid({3, 3})).doubles();
  for (const bool writes_mask : {false, true}) {
    const Value image = grid({40, 50});
    const Value mask = grid({3, 3});
    const Value result = correlate(image * 2.0, mask);
    slice(writes_mask ? mask : image, {at(1)}).assign(5.0);
    EXPECT_EQ(result.doubles(), expected);
  }
}

TEST(FilterFusion, ExplainShowsTheFormulasOrWhyTheyWereCut) {
  const Value a = grid({60, 50});
  const std::string fused = explained(sobel(a * 2.0, 0) + 1.0);
  EXPECT_THAT(fused, StartsWith("1 pass"));
  EXPECT_THAT(fused, HasSubstr("multiply(v0, v1)\n  correlate v2\n  f64 v0 = the correlation"));
  EXPECT_THAT(explained(sobel(transpose(a), 0)), HasSubstr("reads across rows"));
  EXPECT_THAT(explained(slice(sobel(a, 0), {range(1, 50)}) + 1.0), HasSubstr("it is a filter"));
}

TEST(FilterFusion, AWaitOrTheNextFilterSendsOneThatNothingReads) {
  const Value a = grid({40, 50});
  const Value first = sobel(a, 0);
  EXPECT_THAT(explained(first), StartsWith("1 pass"));
  const Value second = sobel(a, 1);
  EXPECT_THAT(explained(first), StartsWith("0 passes"));
  ok(skr_synchronize());
  EXPECT_THAT(explained(second), StartsWith("0 passes"));
}

}  // namespace
}  // namespace test
