#include "backends/cpu/order/order_loops.hpp"

#include "backends/cpu/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/order/order_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skr::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct RankedRows {
  using Coding = portable::order::Coding;
  using Key = portable::order::Key<T>;
  using Tag = hn::ScalableTag<Key>;
  static constexpr auto vector_bytes = static_cast<int64_t>(hn::MaxLanes(Tag()) * sizeof(Key));

  static HWY_INLINE hn::Vec<Tag> load(const std::byte* from) {
    return hn::LoadU(Tag(), reinterpret_cast<const Key*>(from));
  }
  static HWY_INLINE void store(hn::Vec<Tag> keys, std::byte* to) {
    hn::StoreU(keys, Tag(), reinterpret_cast<Key*>(to));
  }

  static void encode(Coding coding, const std::byte* values, int64_t stride, std::byte* keys,
                     int64_t key_stride, int64_t count) {
    const T* __restrict from = reinterpret_cast<const T*>(values);
    Key* __restrict to = reinterpret_cast<Key*>(keys);
    if (stride == 1 && key_stride == 1) {
      for (int64_t i = 0; i < count; ++i) {
        to[i] = coding.key_of(from[i]);
      }
      return;
    }
    for (int64_t i = 0; i < count; ++i) {
      to[i * key_stride] = coding.key_of(from[i * stride]);
    }
  }

  static void decode(Coding coding, const std::byte* keys, std::byte* values, int64_t stride,
                     int64_t count) {
    const Key* __restrict from = reinterpret_cast<const Key*>(keys);
    T* __restrict to = reinterpret_cast<T*>(values);
    if (stride == 1) {
      for (int64_t i = 0; i < count; ++i) {
        to[i] = coding.value_of<T>(from[i]);
      }
      return;
    }
    for (int64_t i = 0; i < count; ++i) {
      to[i * stride] = coding.value_of<T>(from[i]);
    }
  }

  static void least(std::span<const std::byte* const> rows, std::byte* to, int64_t bytes) {
    const std::byte* a = rows.front();
    const std::byte* b = rows.back();
    if (rows.size() <= 2) {
      for (int64_t i = 0; i < bytes; i += vector_bytes) {
        store(hn::Min(load(a + i), load(b + i)), to + i);
      }
      return;
    }
    const std::byte* c = rows[1];
    const std::byte* d = rows[2];
    for (int64_t i = 0; i < bytes; i += vector_bytes) {
      store(hn::Min(hn::Min(load(a + i), load(b + i)), hn::Min(load(c + i), load(d + i))), to + i);
    }
  }

  template <bool wants_low, bool wants_high>
  static HWY_INLINE void sort_pairs(const OrderLoops::Exchange& step, std::byte* const* rows,
                                    int64_t bytes) {
    const std::byte* a = rows[step.a] + step.a_shift;
    const std::byte* b = rows[step.b] + step.b_shift;
    std::byte* low = wants_low ? rows[step.low] : nullptr;
    std::byte* high = wants_high ? rows[step.high] : nullptr;
    for (int64_t pair = 0; pair < bytes; pair += 2 * vector_bytes) {
      for (int64_t i = pair; i < pair + 2 * vector_bytes; i += vector_bytes) {
        const auto x = load(a + i);
        const auto y = load(b + i);
        if constexpr (wants_low) {
          store(hn::Min(x, y), low + i);
        }
        if constexpr (wants_high) {
          store(hn::Max(x, y), high + i);
        }
      }
    }
  }

  static void exchange(std::span<const OrderLoops::Exchange> steps, std::byte* const* rows,
                       int64_t bytes) {
    for (const OrderLoops::Exchange& step : steps) {
      if (step.high < 0) {
        sort_pairs<true, false>(step, rows, bytes + step.reach);
      } else if (step.low < 0) {
        sort_pairs<false, true>(step, rows, bytes + step.reach);
      } else {
        sort_pairs<true, true>(step, rows, bytes + step.reach);
      }
    }
  }
};

OrderLoops order_loops_for(const OrderPlan& plan) {
  return plan.with_element([]<class T>(T) {
    using Rows = RankedRows<T>;
    using Keys = RankedRows<typename Rows::Key>;
    return OrderLoops{Rows::encode, Rows::decode, Keys::least, Keys::exchange};
  });
}

}  // namespace skr::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skr::cpu {

HWY_EXPORT(order_loops_for);

OrderLoops find_order_loops(const OrderPlan& plan) {
  return HWY_DYNAMIC_DISPATCH(order_loops_for)(plan);
}

}  // namespace skr::cpu
#endif
