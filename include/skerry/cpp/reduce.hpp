// Reductions, running totals, sorting and matrix products.
#ifndef SKERRY_CPP_REDUCE_HPP
#define SKERRY_CPP_REDUCE_HPP

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "skerry/cpp/promotion.hpp"
#include "skerry/reduce.h"

namespace skerry {

class Axes;

namespace detail {
template <class Options>
Options options_for(const Axes& axes);
}  // namespace detail

/// The axes to reduce: all by default, one, or a list.
class Axes {
 public:
  Axes() = default;
  Axes(std::int64_t axis) : list_(std::in_place, 1, axis) {}
  Axes(std::initializer_list<std::int64_t> axes) : list_(axes) {}
  Axes(std::vector<std::int64_t> axes) : list_(std::move(axes)) {}

  /// The same axes, which stay in the result with extent 1.
  [[nodiscard]] Axes kept() const {
    Axes axes = *this;
    axes.kept_ = true;
    return axes;
  }

 private:
  template <class Options>
  friend Options detail::options_for(const Axes& axes);

  std::optional<std::vector<std::int64_t>> list_;
  bool kept_ = false;
};

/// The options point into `axes`.
template <class Options>
Options detail::options_for(const Axes& axes) {
  auto options = sized<Options>();
  if (axes.list_) {
    options.axes = axes_data(*axes.list_);
    options.axis_count = count_of(*axes.list_);
  }
  options.keepdims = axes.kept_ ? 1 : 0;
  return options;
}

/// Any reduction, in a type that you choose.
inline Computed reduce(skr_reduction reduction, const Array& x, DType type, const Axes& axes = {},
                       double correction = 0) {
  auto options = detail::options_for<skr_reduce_options>(axes);
  options.correction = correction;
  return detail::array_of(skr_reduce, reduction, x.handle(), static_cast<skr_dtype>(type),
                          &options);
}

/// A running sum, product or extreme, in a type that you choose.
inline Computed cumulate(skr_reduction reduction, const Array& x, DType type, std::int64_t axis) {
  return detail::array_of(skr_cumulate, reduction, x.handle(), axis, static_cast<skr_dtype>(type));
}

namespace detail {

constexpr DType total_type(DType type) {
  return is_float(real_type(type)) ? type : integer_type(!is_unsigned(type), 64);
}

}  // namespace detail

// Totals are u64 for unsigned integers, and i64 for signed ones and bools.
inline Computed sum(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_SUM, x, detail::total_type(x.dtype()), axes);
}
inline Computed product(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_PRODUCT, x, detail::total_type(x.dtype()), axes);
}
inline Computed cumulative_sum(const Array& x, std::int64_t axis) {
  return cumulate(SKR_REDUCE_SUM, x, detail::total_type(x.dtype()), axis);
}
inline Computed cumulative_product(const Array& x, std::int64_t axis) {
  return cumulate(SKR_REDUCE_PRODUCT, x, detail::total_type(x.dtype()), axis);
}

// These are NaN from the first NaN on.
inline Computed cumulative_min(const Array& x, std::int64_t axis) {
  return cumulate(SKR_REDUCE_MIN, x, x.dtype(), axis);
}
inline Computed cumulative_max(const Array& x, std::int64_t axis) {
  return cumulate(SKR_REDUCE_MAX, x, x.dtype(), axis);
}

/// Each element less the one before it, taken `order` times.
inline Computed diff(const Array& x, std::int64_t order = 1, std::int64_t axis = -1) {
  return detail::array_of(skr_diff, x.handle(), order, axis, static_cast<skr_dtype>(x.dtype()));
}

inline Computed mean(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_MEAN, x, detail::float_type(x.dtype()), axes);
}

// The divisor is the count less `correction`.
inline Computed variance(const Array& x, const Axes& axes = {}, double correction = 0) {
  return reduce(SKR_REDUCE_VARIANCE, x, detail::float_type(x.dtype()), axes, correction);
}
inline Computed stddev(const Array& x, const Axes& axes = {}, double correction = 0) {
  return reduce(SKR_REDUCE_STDDEV, x, detail::float_type(x.dtype()), axes, correction);
}

// Not `min` and `max`, since `max(x, 0)` would read as elementwise. The nan forms skip NaN.
inline Computed amin(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_MIN, x, x.dtype(), axes);
}
inline Computed amax(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_MAX, x, x.dtype(), axes);
}
inline Computed nanmin(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_FMIN, x, x.dtype(), axes);
}
inline Computed nanmax(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_FMAX, x, x.dtype(), axes);
}
inline Computed argmin(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_ARGMIN, x, x.dtype(), axes);
}
inline Computed argmax(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_ARGMAX, x, x.dtype(), axes);
}
inline Computed nanargmin(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_ARGFMIN, x, x.dtype(), axes);
}
inline Computed nanargmax(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_ARGFMAX, x, x.dtype(), axes);
}

inline Computed any(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_ANY, x, x.dtype(), axes);
}
inline Computed all(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_ALL, x, x.dtype(), axes);
}
inline Computed count_nonzero(const Array& x, const Axes& axes = {}) {
  return reduce(SKR_REDUCE_COUNT, x, x.dtype(), axes);
}

[[nodiscard]] inline Computed sort(const Array& x, std::int64_t axis = -1) {
  return detail::array_of(skr_sort, x.handle(), axis);
}
inline Computed argsort(const Array& x, std::int64_t axis = -1) {
  return detail::array_of(skr_sort_indices, x.handle(), axis);
}

inline Computed matmul(const Array& left, const Array& right) {
  return detail::array_of(skr_matmul, left.handle(), right.handle(),
                          static_cast<skr_dtype>(promote(left.dtype(), right.dtype())));
}

}  // namespace skerry

#endif
