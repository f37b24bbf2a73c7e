// Each element's key is packed above its position, which makes Highway's unstable sort stable.
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "backends/cpu/cpu_backend.hpp"
#include "base/parallel.hpp"
#include "plan/portable/sort_key.hpp"

namespace skr::cpu {
namespace {

using portable::sort_key;

template <class T>
class RowSorter {
 public:
  RowSorter(const SortPlan& plan, int64_t begin, int64_t end) : plan_(plan) {
    for (int64_t row = begin; row < end; ++row) {
      plan.length <= longest_ranked ? rank_row(row * plan.length) : sort_row(row * plan.length);
    }
  }

 private:
  static constexpr int64_t longest_ranked = 24;

  /// Compares every pair, which takes no branch and no setting up.
  void rank_row(int64_t first) const {
    const T* values = reinterpret_cast<const T*>(plan_.values) + first;
    const auto length = static_cast<size_t>(plan_.length);
    std::array<portable::SortKey<T>, longest_ranked> keys;
    std::array<uint32_t, longest_ranked> ranks;
    for (size_t i = 0; i < length; ++i) {
      const portable::SortKey<T> key = keys[i] = sort_key(values[i]);
      uint32_t rank = 0;
      for (size_t j = 0; j < i; ++j) {
        const uint32_t is_later = keys[j] > key ? 1 : 0;
        ranks[j] += is_later;
        rank += 1 - is_later;
      }
      ranks[i] = rank;
    }
    for (size_t i = 0; i < length; ++i) {
      if (plan_.gives_indices) {
        reinterpret_cast<int64_t*>(plan_.output)[first + ranks[i]] = static_cast<int64_t>(i);
      } else {
        reinterpret_cast<T*>(plan_.output)[first + ranks[i]] = values[i];
      }
    }
  }

  void sort_row(int64_t first) {
    const std::span values(reinterpret_cast<const T*>(plan_.values) + first,
                           static_cast<size_t>(plan_.length));
    T* const sorted = reinterpret_cast<T*>(plan_.output) + first;
    const auto emit = [&](size_t to, uint64_t from) {
      if (plan_.gives_indices) {
        reinterpret_cast<int64_t*>(plan_.output)[first + to] = static_cast<int64_t>(from);
      } else {
        sorted[to] = values[from];
      }
    };
    const auto survives_as_key = [](T x) {
      return !portable::is_real<T> || x != T(0) || !std::signbit(x);
    };
    if (!plan_.gives_indices && std::ranges::all_of(values, survives_as_key)) {
      sort(keys_, [&](size_t i) { return sort_key(values[i]); });
      std::ranges::transform(keys_, sorted, portable::from_sort_key<T>);
    } else if (sizeof(T) <= 4 && values.size() >> 32 == 0) {
      sort(narrow_, [&](size_t i) { return uint64_t{sort_key(values[i])} << 32 | i; });
      for (size_t i = 0; i < values.size(); ++i) {
        emit(i, narrow_[i] & 0xffffffff);
      }
    } else {
      sort(wide_, [&](size_t i) { return hwy::uint128_t{i, sort_key(values[i])}; });
      for (size_t i = 0; i < values.size(); ++i) {
        emit(i, wide_[i].lo);
      }
    }
  }

  template <class Key, class Make>
  void sort(std::vector<Key>& keys, const Make& make) {
    keys.resize(static_cast<size_t>(plan_.length));
    for (size_t i = 0; i < keys.size(); ++i) {
      keys[i] = make(i);
    }
    sorter_(keys.data(), keys.size(), hwy::SortAscending());
  }

  const SortPlan& plan_;
  const hwy::Sorter sorter_;
  std::vector<portable::SortKey<T>> keys_;
  std::vector<uint64_t> narrow_;
  std::vector<hwy::uint128_t> wide_;
};

}  // namespace

void CpuBackend::run(const SortPlan& plan, Stream& /*stream*/) {
  parallel_for(
      plan.rows, divide_up(int64_t{1} << 13, plan.length), [&](int64_t begin, int64_t end) {
        with_type(plan.type, [&]<class T>(T) { const RowSorter<T> sorter(plan, begin, end); });
      });
}

}  // namespace skr::cpu
