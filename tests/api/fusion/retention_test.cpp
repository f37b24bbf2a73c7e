// What pending results keep alive. SKERRY_TEST_SEED chooses the random programs.
#include <cstdlib>
#include <random>

#include "support/array_calls.hpp"

namespace test {
namespace {

constexpr int64_t MiB = 1 << 20;
/// What the library may leave to pending results without looking.
constexpr int64_t allowance = 4 * MiB;

class Retention : public testing::Test {
 protected:
  Retention() { ok(skr_stats_reset_peak()); }

  int64_t live() const { return stats().live_bytes - before_; }
  int64_t peak() const { return stats().peak_bytes - before_; }

  /// Stored, with element i equal to `first + i`.
  static Value stored(const Shape& shape, double first) {
    return sequence(SKR_F64, shape, first).eval();
  }

 private:
  const int64_t before_ = stats().live_bytes;
};

/// Memory on the default device that stays the test's own.
template <class T>
class Owned {
 public:
  explicit Owned(const std::vector<T>& values)
      : bytes_(std::ssize(values) * int64_t{sizeof(T)}), data_(allocate(bytes_)) {
    ok(skr_memory_copy(data_, values.data(), bytes_, 0));
  }
  Owned(const Owned&) = delete;
  ~Owned() { EXPECT_EQ(skr_memory_free(data_), SKR_OK); }

  Value wrap(const Shape& shape, const Shape& strides) const {
    return Value::wrap(dtype_of<T>(), shape, strides, data_);
  }
  void clear() const {
    ok(skr_memory_copy(data_, std::vector<char>(static_cast<size_t>(bytes_)).data(), bytes_, 0));
  }

 private:
  int64_t bytes_;
  void* data_;
};

Value copy(const Value& array) { return array.cast(array.dtype()); }

TEST_F(Retention, AFewUsedTemporariesAreLeftToTheCollectorButManyAreNot) {
  constexpr int64_t count = MiB / 4;
  const auto used_temporary = [&] {
    Value sum = stored({count}, 0);
    for (int i = 1; i < 5; ++i) {
      sum = sum + stored({count}, i);
    }
    (sum * 2.0).eval();
    return sum;
  };
  const auto is_pending = [](const Value& array) {
    const char* text = nullptr;
    ok(skr_explain(array, &text));
    return !std::string_view(text).starts_with("0 passes");
  };
  std::vector<Value> kept{used_temporary()};
  for (int pass = 0; pass < 20; ++pass) {
    stored({count}, 0);
  }
  EXPECT_TRUE(is_pending(kept[0]));
  EXPECT_EQ(live(), 8 * count) << "asking for the figures spares nothing";
  EXPECT_EQ(kept[0].doubles()[1], 15);

  std::generate_n(std::back_inserter(kept), 30, used_temporary);
  EXPECT_LT(peak(), (31 + 31) * 8 * count) << "unevaluated, each would hold five times its size";
}

/// A result of at most an eighth of its input's size, and its last element.
struct Kept {
  Value result;
  double last = 0;
};

Kept small_result(uint64_t kind, const Value& input, double first) {
  const int64_t rows = input.shape()[0];
  const int64_t columns = input.shape()[1];
  const auto last = first + static_cast<double>(rows * columns - 1);
  const Value last_row = slice(input, {at(rows - 1)});
  switch (kind % 7) {
    case 0: return {copy(last_row), last};
    case 1: return {slice(input, {whole_axis, at(columns - 1)}) * 2.0, 2 * last};
    case 2: return {apply_as(SKR_OP_GREATER, SKR_F64, {input, first}), 1};
    case 3: return {((input - last) * -1.0 + 3.0).cast(SKR_U8), 3};
    case 4: return {copy(slice(input + 1.0, {at(rows - 1), range(columns - 5, 5)})), last + 1};
    case 5: return {last_row - slice(input, {at(0)}), static_cast<double>((rows - 1) * columns)};
    default: return {copy(slice(transpose(input), {range(0, 2), range(0, 1)})), first + 1};
  }
}

TEST_F(Retention, SmallResultsOfLargeInputsHoldAboutTheirOwnSize) {
  const char* given = std::getenv("SKERRY_TEST_SEED");
  const uint64_t seed = given != nullptr ? std::stoull(given) : 1;
  SCOPED_TRACE(testing::Message() << "seed " << seed);
  std::mt19937_64 random(seed);
  const auto extent = [&] { return static_cast<int64_t>(400 + 200 * (random() % 4)); };

  std::vector<Kept> kept;
  int64_t own_bytes = 0;
  for (int step = 0; step < 100; ++step) {
    const Value input = stored({extent(), extent()}, step);
    for (uint64_t results = 1 + random() % 2; results > 0; --results) {
      kept.push_back(small_result(random(), input, step));
      own_bytes += kept.back().result.info().count * bytes_of(kept.back().result.dtype());
    }
    if (random() % 4 == 0) {
      slice(input, {at(0)}).assign(Value(-1));
    }
  }
  // Nothing has asked for the figures, which would have released what was due.
  EXPECT_LE(peak(), 2 * own_bytes + 64 * MiB);
  EXPECT_LE(live(), 2 * own_bytes + allowance);
  for (const Kept& each : kept) {
    ASSERT_EQ(each.result.doubles().back(), each.last);
  }
}

/// A stencil loop that keeps the middle row of each step.
struct RowsOfALoop {
  static constexpr int64_t side = 1000;
  static constexpr int64_t steps = 100;

  RowsOfALoop() {
    const auto part = [&](int64_t top, int64_t left) {
      return slice(u, {range(top, side - 2), range(left, side - 2)});
    };
    for (int64_t step = 0; step < steps; ++step) {
      part(1, 1).assign((part(0, 1) + part(2, 1) + part(1, 0) + part(1, 2)) * 0.25 + 1.0);
      rows.push_back(copy(slice(u, {at(side / 2)})));
    }
  }

  const Value u = Value::full({side, side}, 0).eval();
  std::vector<Value> rows;
};

// It reads no value, so that it can also run over the stand-in driver.
TEST_F(Retention, ARowKeptFromEachStepOfAStencilCostsARow) {
  constexpr int64_t row = RowsOfALoop::side * 8;
  constexpr int64_t grid = RowsOfALoop::side * row;
  const RowsOfALoop loop;
  EXPECT_LE(peak(), 8 * grid);
  EXPECT_LE(live(), grid + 2 * RowsOfALoop::steps * row + allowance);
}

TEST_F(Retention, ARowKeptFromEachStepOfAStencilHasThatStepsValues) {
  const RowsOfALoop loop;
  for (size_t step = 0; step < loop.rows.size(); ++step) {
    ASSERT_EQ(loop.rows[step].doubles()[RowsOfALoop::side / 2], static_cast<double>(step + 1));
  }
}

TEST_F(Retention, ResultsOfHalfTheSizeAreBoundedOverTheProcess) {
  std::vector<Value> kept;
  kept.reserve(64);
  for (int i = 0; i < 64; ++i) {
    kept.push_back(stored({MiB}, i).cast(SKR_F32));
  }
  EXPECT_LE(live(), 64 * 4 * MiB + 128 * MiB);
  EXPECT_EQ(kept[9].doubles()[1], 10);
}

TEST_F(Retention, PendingResultsAreEvaluatedBeforeMemoryRunsOut) {
  ok(skr_memory_trim());
  const Setting limit("memory_limit", std::to_string(stats().reserved_bytes + 260 * MiB));
  std::vector<Value> kept;
  kept.reserve(3);
  for (int i = 0; i < 3; ++i) {
    kept.push_back(stored({9 * MiB}, i).cast(SKR_F32));
  }
  EXPECT_EQ(item(slice(stored({12 * MiB}, 0), {at(7)})), Number(7.0));
  EXPECT_EQ(kept[2].doubles()[1], 3);
}

TEST_F(Retention, AProductOfWrappedIntegersIsNotStoredBroadcast) {
  constexpr int64_t side = 300;
  const Owned values(std::vector<int32_t>(side * side, 2));
  const Value wrapped = values.wrap({side, side}, {side, 1});
  const Value product =
      Value::made_by([&](skr_array* out) { return skr_matmul(wrapped, wrapped, SKR_I32, out); });
  values.clear();
  EXPECT_EQ(product.doubles(), Doubles(side * side, 4 * side));
  EXPECT_LE(peak(), 16 * side * side * 8);
}

TEST_F(Retention, ASumOverWrappedOperandsIsNotStoredBroadcast) {
  constexpr int64_t count = 4000;
  const Owned values(ramp(count));
  const Value column = values.wrap({count, 1}, {1, 1});
  const Value row = values.wrap({count}, {1});
  const Value differences = column - row;
  values.clear();
  EXPECT_EQ(reduce(SKR_REDUCE_MAX, differences, {1}).doubles(), ramp(count));
  EXPECT_LE(peak(), count * count * 8 / 16);
}

TEST_F(Retention, AMatrixSharedByABatchIsNotCopiedForEach) {
  constexpr int64_t side = 256;
  const Value shared = Value::full({side, side}, 1, SKR_F32).eval();
  const Value batch = Value::full({4, 50, 2, side}, 3).eval();
  const Value product =
      Value::made_by([&](skr_array* out) { return skr_matmul(batch, shared, SKR_F64, out); });
  EXPECT_EQ(product.doubles(), Doubles(400 * side, 3 * side));
  EXPECT_LE(peak(), 200 * side * side * 8 / 8);
}

TEST_F(Retention, VeryManySmallArraysKeepTheirValuesAndViews) {
  constexpr int count = 30'000;
  const auto small = [](double first) { return Value::of({3}, ramp(3, first), SKR_DEVICE_CPU); };
  const Value base = small(0);
  const Value view = slice(base, {range(1, 2)});
  const Value doubled = small(5) * 2.0;
  const Value constant = Value::full({2}, 7);
  std::vector<Value> kept;
  kept.reserve(count);
  for (int i = 0; i < count; ++i) {
    kept.push_back(small(i) + 1.0);
  }
  view.assign(Value(9));
  slice(kept[1], {at(0)}).assign(Value(-1));
  EXPECT_EQ(base.doubles(), (Doubles{0, 9, 9}));
  EXPECT_EQ(doubled.doubles(), ramp(3, 10, 2));
  EXPECT_EQ(constant.doubles(), (Doubles{7, 7}));
  for (size_t i = 2; i < kept.size(); ++i) {
    ASSERT_EQ(kept[i].read<double>(), ramp(3, static_cast<double>(i + 1)));
  }
  EXPECT_EQ(kept[1].doubles(), (Doubles{-1, 3, 4}));
}

}  // namespace
}  // namespace test
