#pragma once

#include <span>

#include "plan/order_plan.hpp"

namespace skr::cpu {

/// The inner loops of the filters that pick by rank, for one type of element.
struct OrderLoops {
  /// A loop over rows of keys may run on past their ends by less than this.
  static constexpr int64_t padding = 128;

  /// A SelectionNetwork::Exchange between numbered rows. Its shifts and reach are in bytes.
  struct Exchange {
    int32_t a;
    int32_t b;
    int32_t low;
    int32_t high;
    int64_t a_shift;
    int64_t b_shift;
    int64_t reach;
  };

  /// Strides count elements.
  void (*encode)(portable::order::Coding coding, const std::byte* values, int64_t stride,
                 std::byte* keys, int64_t key_stride, int64_t count);
  void (*decode)(portable::order::Coding coding, const std::byte* keys, std::byte* values,
                 int64_t stride, int64_t count);
  /// The least of one to four rows of keys. `to` may be one of them, or start before it.
  void (*least)(std::span<const std::byte* const> rows, std::byte* to, int64_t bytes);
  void (*exchange)(std::span<const Exchange> steps, std::byte* const* rows, int64_t bytes);
};

OrderLoops find_order_loops(const OrderPlan& plan);

}  // namespace skr::cpu
