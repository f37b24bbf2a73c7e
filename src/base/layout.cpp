#include "base/layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "base/arithmetic.hpp"
#include "base/error.hpp"

namespace skr {
namespace {

/// An axis as a term `step * k` of a position, with k in [least, most].
struct Term {
  int64_t step;
  int64_t least;
  int64_t most;
};
using Terms = SmallVector<Term, 8>;

/// Adds the view's axes to `terms`, times `sign`. Terms stay sorted, largest step first.
void add_terms(Terms& terms, const Layout& view, int64_t sign) {
  for (size_t axis = 0; axis < view.rank(); ++axis) {
    const int64_t step = std::abs(view.strides[axis]);
    if (step == 0 || view.shape[axis] == 1) {
      continue;
    }
    size_t at = 0;
    while (at < terms.size() && terms[at].step > step) {
      ++at;
    }
    if (at == terms.size() || terms[at].step != step) {
      terms.insert(at, {step, 0, 0});
    }
    const int64_t reach = (view.shape[axis] - 1) * (view.strides[axis] < 0 ? -sign : sign);
    (reach < 0 ? terms[at].least : terms[at].most) += reach;
  }
}

/// Whether terms[first...] can add up to `total`. Answers true once `effort` is spent.
bool can_sum_to(const Terms& terms, size_t first, int64_t total, int& effort) {
  if (first == terms.size()) {
    return total == 0;
  }
  int64_t rest_least = 0;
  int64_t rest_most = 0;
  for (size_t i = first + 1; i < terms.size(); ++i) {
    rest_least += terms[i].step * terms[i].least;
    rest_most += terms[i].step * terms[i].most;
  }
  const Term& term = terms[first];
  const int64_t from = std::max(term.least, -floor_divide(rest_most - total, term.step));
  const int64_t to = std::min(term.most, floor_divide(total - rest_least, term.step));
  for (int64_t k = from; k <= to; ++k) {
    --effort;
    if (effort < 0 || can_sum_to(terms, first + 1, total - k * term.step, effort)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::string to_string(const Dims& dims) {
  std::string text = "[";
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    text += (axis == 0 ? "" : ", ") + std::to_string(dims[axis]);
  }
  return text + "]";
}

void check_shape(const Dims& shape, DType type) {
  if (shape.size() > max_rank) {
    fail(SKR_ERROR_SHAPE, "rank {} is above the limit of {}", shape.size(), max_rank);
  }
  // Leaves room to cast to the widest type, and to add and subtract offsets.
  constexpr int64_t max_elements = int64_t{1} << 58;
  int64_t count = 1;
  for (const int64_t extent : shape) {
    if (extent < 0) {
      fail(SKR_ERROR_SHAPE, "shape {} has a negative extent", to_string(shape));
    }
    if (__builtin_mul_overflow(count, std::max<int64_t>(extent, 1), &count) ||
        count > max_elements) {
      fail(SKR_ERROR_SHAPE, "shape {} of {} is too large: its size overflows", to_string(shape),
           name_of(type));
    }
  }
}

Dims permuted(const Dims& dims, const Dims& order) {
  Dims result(order.size());
  for (size_t axis = 0; axis < order.size(); ++axis) {
    result[axis] = dims[static_cast<size_t>(order[axis])];
  }
  return result;
}

Dims memory_order(const Dims& strides) {
  Dims order(strides.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t axis) {
    return std::pair(-std::abs(strides[static_cast<size_t>(axis)]), axis);
  });
  return order;
}

size_t check_axis(int64_t axis, const Dims& shape) {
  const auto rank = static_cast<int64_t>(shape.size());
  if (axis < -rank || axis >= rank) {
    fail(SKR_ERROR_INDEX, "axis {} is out of range for shape {}", axis, to_string(shape));
  }
  return static_cast<size_t>(axis < 0 ? axis + rank : axis);
}

Dims broadcast_shapes(const Dims& a, const Dims& b) {
  const Dims& shorter = a.size() < b.size() ? a : b;
  Dims shape = a.size() < b.size() ? b : a;
  const size_t skipped = shape.size() - shorter.size();
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    int64_t& extent = shape[skipped + axis];
    if (extent == 1) {
      extent = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != extent) {
      fail(SKR_ERROR_SHAPE, "shapes {} and {} don't match", to_string(a), to_string(b));
    }
  }
  return shape;
}

Dims Layout::strides_in(const Dims& target) const {
  Dims result(target.size(), 0);
  const size_t skipped = target.size() - rank();
  for (size_t axis = 0; axis < rank(); ++axis) {
    result[skipped + axis] = shape[axis] == 1 ? 0 : strides[axis];
  }
  return result;
}

bool may_overlap(const Layout& a, const Layout& b) {
  if (a.count() == 0 || b.count() == 0 || a.highest() < b.lowest() || b.highest() < a.lowest()) {
    return false;
  }
  Terms terms;
  add_terms(terms, a, 1);
  add_terms(terms, b, -1);
  int effort = 64;
  return can_sum_to(terms, 0, b.offset - a.offset, effort);
}

bool may_repeat(const Layout& view) {
  if (view.is_dense()) {
    return false;
  }
  // No repeat if each axis steps past everything that the finer axes reach together.
  for (size_t axis = 0; axis < view.rank(); ++axis) {
    const int64_t step = std::abs(view.strides[axis]);
    int64_t finer_reach = 0;
    for (size_t other = 0; other < view.rank(); ++other) {
      const int64_t other_step = std::abs(view.strides[other]);
      if (other != axis && other_step <= step) {
        finer_reach += other_step * (view.shape[other] - 1);
      }
    }
    if (view.shape[axis] > 1 && step <= finer_reach) {
      return true;
    }
  }
  return false;
}

}  // namespace skr
