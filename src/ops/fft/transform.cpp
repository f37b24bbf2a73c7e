#include "ops/fft/transform.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "ops/join.hpp"
#include "ops/view.hpp"
#include "schedule/core.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

using Kind = Fourier::Kind;

/// A transform along one axis.
struct Turn {
  size_t axis;
  int64_t length;
  Kind kind;
};

/// In NumPy's order, which matters where an axis is named twice.
std::vector<Turn> turns_of(const Dims& shape, const FftOptions& options) {
  const bool is_inverse = options.kind == Kind::Inverse || options.kind == Kind::RealInverse;
  std::vector<Turn> turns;
  for (size_t i = 0; i < options.axes.size(); ++i) {
    const size_t axis = check_axis(options.axes[i], shape);
    const Kind complex = is_inverse ? Kind::Inverse : Kind::Forward;
    const Kind kind = i + 1 == options.axes.size() ? options.kind : complex;
    const int64_t usual = kind == Kind::RealInverse ? 2 * (shape[axis] - 1) : shape[axis];
    const int64_t length = options.lengths ? (*options.lengths)[i] : usual;
    if (length < 1 && options.lengths) {
      fail(SKR_ERROR_ARGUMENT, "an FFT's length must be at least 1, not {}", length);
    }
    if (length < 1) {
      fail(SKR_ERROR_SHAPE,
           "axis {} of shape {} is too short for an FFT unless its length is given", axis,
           to_string(shape));
    }
    turns.push_back({axis, length, kind});
  }
  if (options.kind != Kind::RealInverse) {
    std::ranges::reverse(turns);
  }
  return turns;
}

/// One transform that does turns along different axes.
Fourier joined(std::span<const Turn> turns, Dims shape, DType real, FftOptions::Norm norm) {
  const Turn& halved = turns.front().kind == Kind::RealForward ? turns.front() : turns.back();
  Fourier transform{halved.kind, real, std::move(shape), {}};
  double points = 1;
  for (const Turn& turn : turns) {
    transform.shape[turn.axis] = turn.length;
    points *= static_cast<double>(turn.length);
    if (&turn != &halved || !transform.is_real()) {
      transform.axes.push_back(static_cast<int64_t>(turn.axis));
    }
  }
  std::ranges::sort(transform.axes);
  if (transform.is_real()) {
    transform.axes.push_back(static_cast<int64_t>(halved.axis));
  }
  const bool is_divided = transform.is_inverse() == (norm == FftOptions::Norm::Backward);
  transform.scale = norm == FftOptions::Norm::Ortho ? 1 / std::sqrt(points)
                    : is_divided                    ? 1 / points
                                                    : 1;
  check_shape(transform.shape, complex_of(real));
  return transform;
}

/// Cropped, and padded with zeros.
Array fitted(Backends& backends, Array array, const Dims& shape) {
  Dims margins;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    array = narrow(array, axis, 0, std::min(array.shape()[axis], shape[axis]));
    margins.push_back(shape[axis] - array.shape()[axis]);
  }
  return array.shape() == shape ? array
                                : pad(backends, array, Dims(shape.size(), 0), margins,
                                      Boundary::Fill, scalar(backends, false));
}

NodePtr make_fft(Backend& backend, const Fourier& transform, const Source& source) {
  make_way_for_core(backend, source);
  Source input = as_elements(backend, transform.input_type(), source);
  NodePtr node = start_pending(
      backend, {.primitive = Recipe::Primitive::Fft, .working = transform.output_type()},
      transform.output_shape());
  node->fourier = std::make_unique<const Fourier>(transform);
  const GraphLock lock;
  node->add_input(std::move(input.node), input.view);
  return node;
}

Array transformed(Backends& backends, const Array& array, const Fourier& transform) {
  const int64_t count = element_count(transform.shape);
  const Place place = place_op(backends, {&array, 1}, count);
  if (count == 0 || array.view.count() == 0) {
    return Array::of(
        make_constant(place.backend, transform.output_type(), transform.output_shape(), {}),
        place.by_hand);
  }
  Backend& backend = place.backend.can_run(transform) ? place.backend : place.backend.host();
  NodePtr node =
      make_fft(backend, transform, fitted(backends, array, transform.input_shape()).source());
  if (&backend != &place.backend) {
    node = make_copy(place.backend, transform.output_type(), whole(std::move(node)));
  } else if (backend.takes_formulas(transform)) {
    return held_core(std::move(node), place.by_hand);
  }
  evaluate(node);
  return Array::of(std::move(node), place.by_hand);
}

}  // namespace

Array fourier_transform(Backends& backends, const Array& array, const FftOptions& options) {
  if (options.kind == Kind::RealForward && is_complex(array.type())) {
    fail(SKR_ERROR_TYPE, "a real FFT can't take {}: use a complex FFT, or take the real part",
         name_of(array.type()));
  }
  if (options.axes.empty()) {
    if (options.kind >= Kind::RealForward) {
      fail(SKR_ERROR_ARGUMENT, "a real FFT needs at least one axis");
    }
    return copy_as(backends, array, complex_of(array.type()));
  }
  const std::vector<Turn> turns = turns_of(array.shape(), options);
  const DType real = real_of(complex_of(array.type()));
  Array result = array;
  for (auto first = turns.begin(); first != turns.end();) {
    auto end = first + 1;
    while (end != turns.end() && std::ranges::find(first, end, end->axis, &Turn::axis) == end) {
      ++end;
    }
    result =
        transformed(backends, result, joined({first, end}, result.shape(), real, options.norm));
    first = end;
  }
  return result;
}

}  // namespace skr
