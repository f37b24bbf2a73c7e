// How formulas on the CPU scale over a program's own threads, each with arrays of its own.
#include <algorithm>
#include <array>
#include <atomic>
#include <barrier>
#include <numeric>
#include <thread>
#include <vector>

#include "measure.hpp"

namespace bench {
namespace {

skr_array applied(skr_op op, std::array<skr_array, 2> operands) {
  skr_array result = 0;
  ok(skr_apply(op, 2, operands.data(), SKR_F64, &result));
  return result;
}

/// Evaluates (a + b) * a - b, with the releases that a binding would make.
skr_array formula(skr_array a, skr_array b) {
  const skr_array sum = applied(SKR_OP_ADD, {a, b});
  const skr_array product = applied(SKR_OP_MULTIPLY, {sum, a});
  const skr_array result = applied(SKR_OP_SUBTRACT, {product, b});
  ok(skr_array_release(sum));
  ok(skr_array_release(product));
  ok(skr_eval(result));
  return result;
}

/// Formulas a second over all the threads, from when the last is ready until the last has stopped.
double rate(int threads, int64_t count) {
  std::vector<double> times;
  times.reserve(2);
  std::barrier together(threads, [&]() noexcept { times.push_back(now()); });
  std::atomic<int64_t> total = 0;
  const auto work = [&](int thread) {
    std::vector<double> values(static_cast<size_t>(count));
    std::iota(values.begin(), values.end(), thread);
    std::array<skr_array, 2> inputs{};
    for (skr_array& input : inputs) {
      ok(skr_array_upload(SKR_F64, 1, &count, values.data(), SKR_DEVICE_DEFAULT, &input));
    }
    skr_array result = formula(inputs[0], inputs[1]);
    int64_t formulas = 0;
    together.arrive_and_wait();
    for (const double end = times[0] + 0.04; formulas == 0 || now() < end; formulas += 4) {
      for (int i = 0; i < 4; ++i) {
        ok(skr_array_release(result));
        result = formula(inputs[0], inputs[1]);
      }
    }
    together.arrive_and_wait();
    total += formulas;
    std::vector<double> found(values.size());
    ok(skr_array_download(result, found.data(), count * 8));
    require(std::ranges::equal(found, values, {}, {}, [](double x) { return 2 * x * x - x; }),
            "a thread's formula gave wrong values");
    for (const skr_array array : {inputs[0], inputs[1], result}) {
      ok(skr_array_release(array));
    }
  };
  std::vector<std::jthread> workers;
  workers.reserve(static_cast<size_t>(threads));
  for (int thread = 0; thread < threads; ++thread) {
    workers.emplace_back(work, thread);
  }
  workers.clear();
  return static_cast<double>(total) / (times[1] - times[0]);
}

}  // namespace
}  // namespace bench

int main() {
  using namespace bench;
  ok(skr_setting_set("device", "cpu"));
  ok(skr_setting_set("threads", "1"));
  for (const int64_t count : {64, 4096, 262'144}) {
    for (const int threads : {1, 2, 4, 8}) {
      std::array<double, 3> rates{};
      std::ranges::generate(rates, [&] { return rate(threads, count); });
      std::ranges::sort(rates);
      report("threads with their own arrays (formulas a ms, in all)",
             std::to_string(count) + " elements",
             std::to_string(threads) + (threads == 1 ? " thread" : " threads"), rates[1] / 1e3);
    }
  }
}
