// Every norm is formed with its reduced axes kept, which are dropped at the end.
#include "ops/linalg/norm.hpp"

#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "ops/formula.hpp"
#include "ops/linalg/decompose.hpp"
#include "ops/view.hpp"

namespace skr::linalg {
namespace {

class Norms {
 public:
  Norms(Backends& backends, const Array& array, const Dims& axes)
      : backends_(backends),
        reals_(backends),
        array_(array),
        axes_(axes),
        type_(working_type(array.type())) {}

  Array euclidean() const {
    if (is_inexact(array_.type()) && array_.backend().device().is_host()) {
      const Array sums = sum_of_squares(backends_, array_, real_of(type_), along(axes_));
      if (are_in_range(sums)) {
        return apply(backends_, Op::sqrt, sums.type(), {sums});
      }
    }
    // Only a square of an f64 can leave f64's range.
    if (real_of(array_.type()) != DType::F64 || array_.view.count() == 0) {
      return reals_(Op::sqrt, sum_of_squares(backends_, array_, DType::F64, along(axes_)));
    }
    const Array most = total(Reduction::Max, greater_parts(), axes_);
    const Array scale = reals_(Op::select, reals_(Op::greater, most, 0x1p400), 0x1p-600,
                               reals_(Op::select, reals_(Op::less, most, 0x1p-400), 0x1p600, 1));
    const auto square = [&](Op part) {
      return reals_(Op::square, reals_(Op::multiply, of_elements(part), scale));
    };
    const Array squares =
        is_complex(type_) ? reals_(Op::add, square(Op::real), square(Op::imag)) : square(Op::real);
    return reals_(Op::divide, reals_(Op::sqrt, total(Reduction::Sum, squares, axes_)), scale);
  }

  Array of_vectors(double p) const {
    if (p == 2) {
      return euclidean();
    }
    if (p == 0) {
      return reduce(backends_, Reduction::Count, array_, type_, along(axes_));
    }
    const Array sizes = of_elements(Op::abs);
    if (p == 1) {
      return total(Reduction::Sum, sizes, axes_);
    }
    Array chief = extreme(p, sizes, axes_);
    if (std::isinf(p)) {
      return chief;
    }
    // The chief term becomes 1, unless it settles the result by itself.
    const Array is_ordinary = apply(backends_, Op::bit_and, DType::Bool,
                                    {reals_(Op::greater, chief, 0), reals_(Op::isfinite, chief)});
    const Array powers = reals_(Op::pow, reals_(Op::divide, sizes, chief), p);
    const Array root = reals_(Op::pow, total(Reduction::Sum, powers, axes_), 1 / p);
    return reals_(Op::select, is_ordinary, reals_(Op::multiply, root, chief), chief);
  }

  Array of_matrices(double order) const {
    if (std::abs(order) == 2) {
      return extreme(order, singular_values(), {-1});
    }
    if (std::abs(order) != 1 && !std::isinf(order)) {
      fail(SKR_ERROR_ARGUMENT,
           "a matrix has no norm of order {}: it has 1, 2, infinity and their negatives", order);
    }
    const size_t summed = std::isinf(order) ? 1 : 0;
    return extreme(order, total(Reduction::Sum, of_elements(Op::abs), {axes_[summed]}),
                   {axes_[1 - summed]});
  }

  Array nuclear() const { return total(Reduction::Sum, singular_values(), {-1}); }

 private:
  static ReduceOptions along(const Dims& axes) { return {.axes = axes, .keepdims = true}; }

  Array total(Reduction reduction, const Array& values, const Dims& axes) const {
    return reduce(backends_, reduction, values, values.type(), along(axes));
  }

  /// The least for a negative order. The greatest of no sizes is 0, like their sum.
  Array extreme(double order, const Array& sizes, const Dims& axes) const {
    return total(order < 0                 ? Reduction::Min
                 : sizes.view.count() == 0 ? Reduction::Sum
                                           : Reduction::Max,
                 sizes, axes);
  }

  Array of_elements(Op op) const { return apply(backends_, op, type_, {array_}); }

  Array greater_parts() const {
    const auto size = [&](Op part) { return reals_(Op::abs, of_elements(part)); };
    return is_complex(type_) ? reals_(Op::maximum, size(Op::real), size(Op::imag)) : size(Op::real);
  }

  /// Whether no square overflowed, and those that underflowed can't show. On the host, looking is
  /// cheaper than a wider type or a pass to find the scale.
  bool are_in_range(const Array& sums) const {
    const bool is_single = sums.type() == DType::F32;
    const double least = is_single ? 0x1p-60 : 0x1p-800;
    const double most = is_single ? 0x1p127 : 0x1p1023;
    if (sums.view.count() == 1) {
      const double sum = is_single ? value_of<float>(sums) : value_of<double>(sums);
      return sum >= least && sum <= most;
    }
    materialize(sums);
    const Array is_out = apply(backends_, Op::bit_or, DType::Bool,
                               {reals_(Op::less, sums, least), reals_(Op::greater, sums, most)});
    return !value_of<bool>(reduce(backends_, Reduction::Any, is_out, DType::Bool));
  }

  Array singular_values() const {
    const size_t last = array_.view.rank() - 1;
    const auto rows = static_cast<size_t>(axes_[0]);
    const auto columns = static_cast<size_t>(axes_[1]);
    const Array matrices =
        move_axis(move_axis(array_, rows, last), columns - (columns > rows ? 1 : 0), last);
    return svd(backends_, "norm", matrices, type_, SingularVectors::None)[1];
  }

  Backends& backends_;
  const Formula<double> reals_;
  const Array& array_;
  const Dims& axes_;
  const DType type_;
};

}  // namespace

Array sum_of_squares(Backends& backends, const Array& array, DType type,
                     const ReduceOptions& options) {
  const auto square = [&](const Array& x) { return apply(backends, Op::square, type, {x}); };
  const auto part = [&](Op op) { return apply(backends, op, array.type(), {array}); };
  return reduce(backends, Reduction::Sum,
                is_complex(array.type()) ? apply(backends, Op::add, type,
                                                 {square(part(Op::real)), square(part(Op::imag))})
                                         : square(array),
                type, options);
}

Array norm(Backends& backends, const Array& array, NormKind kind, double order,
           const ReduceOptions& options) {
  const Axes reduced = check_axes(options.axes, array.shape());
  Dims axes(array.view.rank());
  std::iota(axes.begin(), axes.end(), 0);
  axes = options.axes.value_or(axes);
  for (int64_t& axis : axes) {
    axis = static_cast<int64_t>(check_axis(axis, array.shape()));
  }
  if (kind == NormKind::Order && std::isnan(order)) {
    fail(SKR_ERROR_ARGUMENT, "a norm's order can't be NaN");
  }
  if (kind != NormKind::Euclidean && axes.size() != 2 &&
      (kind == NormKind::Nuclear || axes.size() != 1)) {
    fail(SKR_ERROR_ARGUMENT, "{}, not {} of shape {}",
         kind == NormKind::Nuclear ? "the nuclear norm is over two axes"
                                   : "a norm with an order is over one axis or two",
         axes.size(), to_string(array.shape()));
  }
  const Norms norms(backends, array, axes);
  const Array found = kind == NormKind::Euclidean ? norms.euclidean()
                      : kind == NormKind::Nuclear ? norms.nuclear()
                      : axes.size() == 1          ? norms.of_vectors(order)
                                                  : norms.of_matrices(order);
  Dims shape;
  for (size_t axis = 0; axis < array.view.rank(); ++axis) {
    if (!reduced[axis] || options.keepdims) {
      shape.push_back(reduced[axis] ? 1 : array.shape()[axis]);
    }
  }
  const DType real = real_of(working_type(array.type()));
  return reshape(found.type() == real ? found : copy_as(backends, found, real), shape);
}

}  // namespace skr::linalg
