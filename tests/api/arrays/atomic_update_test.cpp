// Each call that updates an array is atomic against other threads' calls on it.
#include <algorithm>
#include <thread>

#include "support/array_calls.hpp"

namespace test {
namespace {

constexpr int64_t thread_count = 4;

/// Half of the threads have streams of their own.
void in_threads(int rounds, const std::function<void(int64_t thread, int round)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int64_t thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&, thread] {
      const auto all_rounds = [&] {
        for (int round = 0; round < rounds; ++round) {
          work(thread, round);
        }
      };
      thread % 2 == 0 ? all_rounds() : Stream().use(all_rounds);
    });
  }
}

void add_into(const Value& target, const Value& step) {
  const std::vector<skr_array> operands{target, step};
  ok(skr_apply_into(SKR_OP_ADD, 2, operands.data(), SKR_F64, target));
}

TEST(AtomicUpdates, NoAdditionInPlaceIsLost) {
  for (const int64_t count : {3, 100'000}) {
    const Value ones = Value::full({count}, 1).eval();
    const Value total = Value::full({count}, 0).eval();
    in_threads(200, [&](int64_t, int) { add_into(total, ones); });
    EXPECT_EQ(total.doubles(), Doubles(static_cast<size_t>(count), 200 * thread_count));
  }
}

TEST(AtomicUpdates, NoAdditionToOverlappingViewsIsLost) {
  constexpr int64_t part = 20'000;
  const Value total = Value::full({part * (thread_count + 1)}, 0).eval();
  in_threads(100, [&](int64_t thread, int) {
    add_into(slice(total, {range(thread * part, 2 * part)}), 1.0);
  });
  Doubles expected(part * (thread_count + 1), 200);
  std::fill_n(expected.begin(), part, 100);
  std::fill_n(expected.rbegin(), part, 100);
  EXPECT_EQ(total.doubles(), expected);
}

TEST(AtomicUpdates, StoresThroughIndicesSurviveUpdatesOfTheWhole) {
  constexpr int64_t rounds = 50;
  constexpr int64_t each = 200;
  const Value array = Value::full({rounds * each * thread_count}, 0).eval();
  in_threads(rounds, [&](int64_t thread, int round) {
    const int64_t first = round * thread_count + thread;
    const Value indices = sequence(SKR_I64, {each}, first, rounds * thread_count);
    ok(skr_scatter(array, indices, 0, Value(1000)));
    add_into(array, 0.0);
  });
  EXPECT_EQ(array.doubles(), Doubles(rounds * each * thread_count, 1000));
}

TEST(AtomicUpdates, NoScatterAddIsLostWhileTwoArraysFeedEachOther) {
  constexpr int64_t count = 3000;
  const std::array arrays{Value::full({count}, 0).eval(), Value::full({count}, 0).eval()};
  const Value indices = sequence(SKR_I64, {count}, count - 1, -1).eval();
  in_threads(50, [&](int64_t thread, int) {
    const auto own = static_cast<size_t>(thread / 2);
    ok(skr_scatter_add(arrays[own], indices, 0, arrays[1 - own] * 0.0 + 1.0));
  });
  for (const Value& array : arrays) {
    EXPECT_EQ(array.doubles(), Doubles(count, 100));
  }
}

TEST(AtomicUpdates, WhereSeesOneVersionOfItsMask) {
  constexpr int64_t count = 20'000;
  const Value mask = Value::full({3 * count}, 0, SKR_BOOL).eval();
  const Value indices = sequence(SKR_I64, {count}, count).eval();
  in_threads(60, [&](int64_t thread, int round) {
    if (thread == 0) {
      slice(mask, {range(count, count)}).assign(Value(round % 2));
    } else if (thread == 1) {
      ok(skr_scatter(mask, indices, 0, Value(round % 2)));
    } else if (const Doubles seen = where(mask).doubles(); !seen.empty()) {
      EXPECT_TRUE(seen == ramp(count, count));
    }
  });
}

TEST(AtomicUpdates, AReaderSeesAllOfAStoreOrNone) {
  constexpr int64_t count = 60'000;
  const Value array = Value::full({count + 1}, 0).eval();
  const Value part = slice(array, {range(1, count)});
  const Value indices = sequence(SKR_I64, {count}, 1).eval();
  in_threads(60, [&](int64_t thread, int round) {
    if (thread == 0) {
      part.assign(Value(round));
    } else if (thread == 1) {
      ok(skr_scatter(array, indices, 0, Value(-round)));
    } else {
      const Doubles seen = thread == 2 ? part.read<double>() : (part * 1.0).read<double>();
      EXPECT_EQ(std::ranges::count(seen, seen[0]), count);
    }
  });
}

}  // namespace
}  // namespace test
