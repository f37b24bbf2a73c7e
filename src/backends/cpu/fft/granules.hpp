#pragma once

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {

/// A parallel_for over part of a row's transform, whose ranges begin at multiples of `granule`. An
/// item has `weight` elements.
template <class Body>
void in_granules(int64_t count, int64_t granule, int64_t weight, const Body& body) {
  constexpr int64_t elements_per_task = int64_t{1} << 14;
  parallel_for(
      divide_up(count, granule), divide_up(elements_per_task, granule * weight),
      [&](int64_t begin, int64_t end) { body(begin * granule, std::min(count, end * granule)); });
}

}  // namespace skr::cpu
