// How many passes each kind of program takes. The random programs check far more values.
#include <gmock/gmock.h>

#include <cmath>

#include "support/joins.hpp"
#include "support/one_pass.hpp"

namespace test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(Passes, ViewsOfAFormulaTakeOne) {
  const Value a = grid({60, 50});
  const Value row = grid({50});
  const std::vector<std::function<Value(const Value&)>> views{
      [](const Value& x) { return slice(x, {range(59, 20, -3), range(1, 7, 7)}); },
      [](const Value& x) { return transpose(x); },
      [](const Value& x) { return diagonal(x, 0, 1, 2); },
      [](const Value& x) { return reshape(x, {3000}); },
      [](const Value& x) { return reshape(x, {3, 20, 5, 10}); },
      [](const Value& x) { return slice(reshape(x, {3000}), {range(47, 9, 13)}); }};
  for (const auto& view : views) {
    expect_one_pass([&](const Finish& finish) { return view(finish(a * row + 1.0)) * 2.0; });
  }
}

TEST(Passes, AFewElementsOfAVastFormulaCostOnlyThemselves) {
  constexpr int64_t count = int64_t{1} << 33;
  ok(skr_stats_reset_peak());
  const int64_t before = stats().peak_bytes;
  const Value doubled = sequence(SKR_F64, {count}) * 2.0;
  EXPECT_THAT(slice(doubled, {range(5, 3)}).doubles(), ElementsAre(10, 12, 14));
  EXPECT_THAT((slice(doubled, {range(0, 3, count / 4)}) + 1.0).doubles(),
              ElementsAre(1, count / 2 + 1, count + 1));
  EXPECT_THAT(slice(roll(doubled, 1, 0), {range(0, 2)}).doubles(), ElementsAre(2 * count - 2, 0));
  const Value indices = Value::of({3}, std::vector<int64_t>{-1, 7, count / 2});
  EXPECT_THAT(gather(doubled, indices, 0).doubles(), ElementsAre(2 * count - 2, 14, count));
  EXPECT_LT(stats().peak_bytes - before, 1 << 20);
}

TEST(Passes, ReadingEveryElementOfAFormulaSoonStoresIt) {
  const Value roots = apply(SKR_OP_SQRT, grid({5000}) + 2.0);
  EXPECT_LE(passes([&] {
              for (int64_t i = 0; i < 5000; ++i) {
                double value = 0;
                ok(skr_array_get_element(roots, i, &value, sizeof value));
                ASSERT_GE(value, 1);
              }
            }),
            10);
}

TEST(Passes, AFormulaOverShiftedCopiesTakesOne) {
  const Value a = grid({70, 90});
  expect_one_pass([&](const Finish& finish) {
    const Value square = finish(a * a);
    return finish(roll(square, 1, 0)) + finish(roll(square, -1, 1)) + finish(roll(a, 45, 1));
  });
  for (const skr_boundary boundary : {0, 1, 2, 3, 4}) {
    expect_one_pass([&](const Finish& finish) {
      const Value wide = finish(pad(a, {1, 2}, {1, 2}, boundary));
      return slice(wide, {range(0, 70), range(0, 90)}) - slice(wide, {range(2, 70), range(4, 90)});
    });
  }
  expect_one_pass([&](const Finish& finish) {
    return finish(concatenate({a, finish(a * 2.0), slice(a, {range(0, 1)}), a}, 0, SKR_F32)) + 1.0;
  });
}

TEST(Passes, ResultsThatShareInputsShareOne) {
  const Value a = grid({40, 50}, 1);
  const Value b = grid({40, 50}, 2);
  const Value temporary = a * b;
  const Value sum = temporary + a;
  const Value difference = a - b;
  const int64_t before = stats().live_bytes;
  EXPECT_EQ(passes([&] { sum.eval(), difference.eval(); }), 1);
  EXPECT_LT(stats().live_bytes - before, 3 * 40 * 50 * 8) << "the temporary was stored";
  EXPECT_EQ(difference.doubles(), (a - b).doubles());
}

TEST(Passes, ALongListOfResultsIsEvaluatedOneAtATime) {
  const Value a = grid({1000});
  std::vector<Value> results(20);
  std::ranges::generate(results, [&] { return a + 1.0; });
  const int64_t before = stats().live_bytes;
  results[0].eval();
  EXPECT_LT(stats().live_bytes - before, 2 * 8000);
}

TEST(Passes, AnInteriorAndItsBoundaryTakeOne) {
  const Value start = grid({50, 60});
  expect_one_pass([&](const Finish& finish) {
    const Value u = start.cast(SKR_F64);
    const auto part = [&](int64_t top) { return slice(u, {range(top, 48), range(1, 58)}); };
    part(1).assign(part(0) + part(2));
    slice(finish(u), {at(0)}).assign(slice(u, {at(1)}));
    slice(finish(u), {at(-1)}).assign(slice(u, {at(1)}));
    slice(finish(u), {whole_axis, at(0)}).assign(7.0);
    slice(finish(u), {whole_axis, at(-1)}).assign(slice(u, {whole_axis, at(-2)}) * 0.5);
    return finish(u);
  });
}

TEST(Passes, ChainsOfRowReductionsTakeOne) {
  for (const int64_t length : {3, 32, 1000, 16384}) {
    const Value x = grid({37, length});
    expect_one_pass([&](const Finish& finish) {
      const auto along_rows = [&](skr_reduction reduction, const Value& of) {
        return finish(reduce_as(reduction, SKR_F64, of, {1}, true));
      };
      const Value weights = finish(apply(SKR_OP_EXP, x - along_rows(SKR_REDUCE_MAX, x)));
      const Value shares = finish(weights / along_rows(SKR_REDUCE_SUM, weights));
      return shares * apply(SKR_OP_SQRT, along_rows(SKR_REDUCE_VARIANCE, shares));
    });
  }
}

TEST(Passes, AGatherAndTheFormulaAfterItTakeOneBesidesTheCheck) {
  const Value a = Value::of(ramp(500));
  const Value indices = sequence(SKR_I32, {400}, 499, -1).eval();
  Value result;
  EXPECT_EQ(passes([&] { result = (gather(a, indices, 0) * 2.0 + 1.0).eval(); }), 2);
  EXPECT_EQ(result.doubles(), ramp(400, 999, -2));
}

TEST(Passes, AFewPicksFromAVastJoinCostOnlyThemselves) {
  constexpr int64_t rows = 1 << 20;
  constexpr int64_t columns = 1 << 18;
  const Value left = sequence(SKR_I64, {rows, columns});
  const Value joined = concatenate({left, Value::full({rows, 3}, -1), left * -2.0}, 1, SKR_F64);
  constexpr int64_t width = 2 * columns + 3;
  const std::vector<int64_t> places{7 * width + 5, columns + 2, columns + 4, rows * width - 1};
  EXPECT_THAT(gather(joined, Value::of({4}, places), SKR_AXIS_FLAT).doubles(),
              ElementsAre(7 * columns + 5, -1, -2, -2.0 * (rows * columns - 1)));
  const Value across = slice(reshape(joined, {rows * width}), {range(width - 1, 3)});
  EXPECT_THAT(across.doubles(), ElementsAre(-2.0 * (columns - 1), columns, columns + 1));
}

TEST(Passes, PicksFromAPendingWriteSeeBothItAndWhatIsAround) {
  const Value a = sequence(SKR_F64, {300, 400}).eval();
  slice(a, {range(1, 298), range(2, 396)}).assign(Value(-1));
  const std::vector<int64_t> places{402, 2, 401, 797, 798, 298 * 400 + 2, 299 * 400 + 2};
  EXPECT_THAT(gather(a, Value::of({7}, places), SKR_AXIS_FLAT).doubles(),
              ElementsAre(-1, 2, 401, -1, 798, -1, 299 * 400 + 2));
}

TEST(Passes, APlainCopyIsNotStoredBesideAResultThatReadsTheSameData) {
  const Value a = sequence(SKR_F64, {1 << 16}).eval();
  const Value copy = a.cast(SKR_F64);
  const Value twice = a * 2.0;
  const int64_t before = stats().live_bytes;
  twice.eval();
  EXPECT_EQ(stats().live_bytes - before, 8 << 16);
}

TEST(Passes, ManyLikeViewsOfOneArrayAreJoinedInOne) {
  const Value a = sequence(SKR_I32, {6, 40, 5}).eval();
  for (const int64_t step : {0, 1, 7}) {  // repeated, evenly spaced, and scattered
    std::vector<Value> parts;
    parts.reserve(20);
    for (int64_t k = 0; k < 20; ++k) {
      parts.push_back(slice(a, {range(5, 3, -2), range(k * step % 38, 2)}));
    }
    Doubles expected;
    for (int64_t i = 0; i < int64_t{3} * 40 * 5; ++i) {
      const int64_t row = i / 10 % 20 * step % 38 + i / 5 % 2;
      const int64_t position = (5 - i / 200 * 2) * 200 + row * 5 + i % 5;
      expected.push_back(static_cast<double>(position));
    }
    Value joined;
    EXPECT_EQ(passes([&] { joined = concatenate(parts, 1, SKR_F32).eval(); }), 1);
    EXPECT_EQ(joined.shape(), (Shape{3, 40, 5}));
    EXPECT_EQ(joined.doubles(), expected);
  }
}

TEST(Passes, AMatrixProductReadsThroughACopy) {
  const Value a = Value::of({2, 3}, ramp(6)).eval();
  const Value copy = a.cast(SKR_F64);
  const auto square = [&] {
    return Value::made_by(
        [&](skr_array* out) { return skr_matmul(copy, transpose(copy), SKR_F64, out); });
  };
  EXPECT_EQ(passes([&] { EXPECT_THAT(square().read<double>(), ElementsAre(5, 14, 14, 50)); }), 1);
  slice(a, {at(0)}).assign(Value(9));
  EXPECT_THAT(square().doubles(), ElementsAre(5, 14, 14, 50));
}

TEST(Passes, AReductionStoresAnOperandThatKeepsBeingComputed) {
  const Value costly = apply(SKR_OP_ERF, grid({3000}) * 0.0);
  EXPECT_EQ(passes([&] {
              for (int i = 0; i < 3; ++i) {
                reduce(SKR_REDUCE_SUM, costly);
              }
              costly.eval();
            }),
            3);
  EXPECT_THAT(costly.doubles(), Each(0.0));
}

using Fields = std::vector<Value>;

void expect_steps_to_share_passes(const Fields& start, const std::function<void(Fields&)>& step) {
  const auto run = [&](int steps, bool one_by_one) {
    Fields fields;
    for (const Value& field : start) {
      fields.push_back(field.cast(field.dtype()));
    }
    for (int i = 0; i < steps; ++i) {
      step(fields);
      if (one_by_one) {
        std::ranges::for_each(fields, &Value::eval);
      }
    }
    std::ranges::for_each(fields, &Value::eval);
    return fields;
  };
  constexpr int steps = 120;
  Fields fused;
  int64_t count = 0;
  EXPECT_LE(compiles([&] { count = passes([&] { fused = run(steps, false); }); }), 6);
  EXPECT_LE(count, steps / 2 + 2);
  const Fields expected = run(steps, true);
  for (size_t i = 0; i < fused.size(); ++i) {
    EXPECT_EQ(fused[i].doubles(), expected[i].doubles());
  }
}

/// The interior, moved by `shift` along one axis.
Value interior(const Value& array, size_t axis = 0, int64_t shift = 0) {
  Slices slices;
  for (const int64_t extent : array.shape()) {
    slices.push_back(range(slices.size() == axis ? 1 + shift : 1, extent - 2));
  }
  return slice(array, slices);
}

TEST(Passes, StepsOfALoopShareThemInOneTwoAndThreeDimensions) {
  for (const Shape& shape : {Shape{3000}, {70, 150}, {12, 40, 66}}) {
    const Value rate = (grid(shape, 2) * 0.01 + 0.1).cast(SKR_F32).eval();
    expect_steps_to_share_passes({grid(shape).cast(SKR_F32).eval()}, [&](Fields& fields) {
      const Value& u = fields[0];
      Value change = interior(u) * (-2.0 * static_cast<double>(shape.size()));
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        change = change + interior(u, axis, -1) + interior(u, axis, 1);
      }
      interior(u).assign(interior(u) + interior(rate) * change);
      slice(u, {at(0)}).assign(0.5);
    });
  }
}

TEST(Passes, ARowKeptFromALoopNeedsNoWholeArrayLater) {
  Value u = grid({100, 200});
  std::vector<Value> rows;
  for (int step = 0; step < 300; ++step) {
    u = (roll(u, 1, 0) + roll(u, 1, 1) + u) * 0.3;
    rows.push_back(slice(u, {at(7)}) * 2.0);
  }
  const char* text = nullptr;
  ok(skr_explain(rows[100], &text));
  EXPECT_THAT(text, Not(HasSubstr("cut here")));
}

TEST(Passes, StepsOfTwoPeriodicFieldsShareThem) {
  const auto around = [](const Value& a) {
    return roll(a, 1, 0) + roll(a, -1, 0) + roll(a, 1, 1) + roll(a, -1, 1);
  };
  expect_steps_to_share_passes({grid({65, 131}, 1), grid({65, 131}, 2)}, [&](Fields& fields) {
    const Value exchange = fields[0] * fields[1] * 0.1;
    fields = {around(fields[0]) * 0.24 - exchange, around(fields[1]) * 0.2 + exchange};
  });
}

}  // namespace
}  // namespace test
