#include <algorithm>

#include "backends/cpu/cpu_backend.hpp"
#include "base/parallel.hpp"
#include "plan/portable/op_bodies.hpp"

namespace skr::cpu {
namespace {

/// Several searches in step and with no branch, so that their loads overlap.
template <class T, bool counts_equals, size_t together>
void search_together(const T* sorted, int64_t length, const T* values, int64_t* places) {
  const auto comes_before = [](T element, T value) {
    return counts_equals ? element <= value : element < value;
  };
  std::array<const T*, together> firsts;
  firsts.fill(sorted);
  for (int64_t left = length; left > 1; left -= left / 2) {
    const int64_t half = left / 2;
#pragma GCC unroll 8
    for (size_t k = 0; k < together; ++k) {
      firsts[k] += half & -static_cast<int64_t>(comes_before(firsts[k][half - 1], values[k]));
    }
  }
  for (size_t k = 0; k < together; ++k) {
    places[k] = firsts[k] - sorted + (comes_before(*firsts[k], values[k]) ? 1 : 0);
  }
}

template <class T, bool counts_equals>
void search_all(const SearchPlan& plan) {
  const T* sorted = reinterpret_cast<const T*>(plan.sorted);
  const T* values = reinterpret_cast<const T*>(plan.values);
  auto* places = reinterpret_cast<int64_t*>(plan.output);
  int64_t place_of_nan = plan.length;
  for (int64_t step = power_of_two_within(plan.length); !counts_equals && step > 0; step /= 2) {
    const bool is_nan = step <= place_of_nan && portable::op_isnan(sorted[place_of_nan - step]);
    place_of_nan -= is_nan ? step : 0;
  }
  parallel_for(plan.count, 1 << 12, [&](int64_t begin, int64_t end) {
    int64_t i = begin;
    for (; i + 8 <= end; i += 8) {
      search_together<T, counts_equals, 8>(sorted, plan.length, values + i, places + i);
    }
    for (; i < end; ++i) {
      search_together<T, counts_equals, 1>(sorted, plan.length, values + i, places + i);
    }
    for (i = begin; i < end; ++i) {
      if (portable::op_isnan(values[i])) [[unlikely]] {
        places[i] = place_of_nan;
      }
    }
  });
}

}  // namespace

void CpuBackend::run(const SearchPlan& plan, Stream& /*stream*/) {
  if (plan.length == 0) {
    std::fill_n(reinterpret_cast<int64_t*>(plan.output), plan.count, 0);
    return;
  }
  with_real(plan.type, [&]<class Given>(Given) {
    using T = std::conditional_t<std::is_same_v<Given, bool>, uint8_t, Given>;
    plan.counts_equals ? search_all<T, true>(plan) : search_all<T, false>(plan);
  });
}

}  // namespace skr::cpu
