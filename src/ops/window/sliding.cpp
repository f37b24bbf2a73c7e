#include "ops/window/sliding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "ops/join.hpp"
#include "ops/view.hpp"
#include "schedule/write.hpp"

namespace skr {
namespace {

DType type_of_sums(std::span<const Array> operands) {
  DType widest = DType::I64;
  for (const Array& operand : operands) {
    widest = is_float(operand.type()) && widest != DType::F64 ? operand.type() : widest;
  }
  return widest;
}

void check_into(const ConvolveOptions& options, const Dims& shape) {
  if (!options.into) {
    return;
  }
  require_writable(*options.into);
  if (options.into->shape() != shape) {
    fail(SKR_ERROR_SHAPE, "the result has shape {}, but the array to write it to has shape {}",
         to_string(shape), to_string(options.into->shape()));
  }
}

}  // namespace

Dims Sliding::shape() const {
  Dims all = image.shape();
  std::ranges::copy(outputs, all.end() - outputs.size());
  return all;
}

uint64_t Sliding::fill_bits() const {
  return type == DType::F32   ? std::bit_cast<uint32_t>(static_cast<float>(fill))
         : type == DType::F64 ? std::bit_cast<uint64_t>(fill)
                              : static_cast<uint64_t>(static_cast<int64_t>(fill));
}

Correlation Sliding::planes() const {
  CorrelationPlan plan;
  plan.type = type;
  plan.top = before.size() > 1 ? before[0] : 0;
  plan.left = before.back();
  plan.boundary = boundary;
  plan.fill = fill_bits();
  return {place, image, shape(), plan};
}

Array Sliding::extended(Backends& backends, size_t nth, int64_t length) const {
  const size_t rank = image.view.rank();
  const size_t axis = rank - before.size() + nth;
  Dims front(rank, 0);
  Dims back(rank, 0);
  front[axis] = std::max<int64_t>(before[nth], 0);
  back[axis] = std::max<int64_t>(length - before[nth] - image.shape()[axis], 0);
  const Array padded = front[axis] + back[axis] == 0
                           ? image
                           : pad(backends, copy_to(place, image, type), front, back, boundary,
                                 scalar(backends, fill));
  return narrow(padded, axis, front[axis] - before[nth], length);
}

Sliding check_sliding(Backends& backends, const char* name, std::span<const Array> operands,
                      const Dims& axes, const Dims& mask_shape, bool leans_back,
                      const ConvolveOptions& options) {
  using Mode = ConvolveOptions::Mode;
  const Array& image = operands[0];
  if (std::ranges::min(mask_shape) == 0) {
    fail(SKR_ERROR_SHAPE, "{}: the mask is empty, with shape {}", name, to_string(mask_shape));
  }
  check_shape(mask_shape, DType::F64);
  const DType type = type_of_sums(operands);
  Dims shape = image.shape();
  Dims outputs;
  Dims before;
  for (size_t nth = 0; nth < axes.size(); ++nth) {
    int64_t& extent = shape[static_cast<size_t>(axes[nth])];
    const int64_t reach = mask_shape[nth] - 1;
    if (options.mode == Mode::Valid && reach >= extent) {
      fail(SKR_ERROR_SHAPE,
           "{} in valid mode: the mask, of shape {}, doesn't fit the image, of shape {}", name,
           to_string(mask_shape), to_string(image.shape()));
    }
    if (options.mode == Mode::Full && extent == 0) {
      fail(SKR_ERROR_SHAPE, "{} in full mode: the image is empty, with shape {}", name,
           to_string(image.shape()));
    }
    if (options.mode == Mode::Same) {
      before.push_back((reach + (leans_back ? 1 : 0)) / 2);
    } else {
      before.push_back(options.mode == Mode::Full ? reach : 0);
      extent += options.mode == Mode::Full ? reach : -reach;
    }
    outputs.push_back(extent);
  }
  check_shape(shape, type);
  check_into(options, shape);
  const double fill = options.boundary == Boundary::Fill ? options.fill : 0;
  if (!is_float(type) && (fill != std::trunc(fill) || fill < -0x1p63 || fill >= 0x1p63)) {
    fail(SKR_ERROR_ARGUMENT, "{} of integers needs a fill that is a 64-bit integer, not {}", name,
         fill);
  }
  constexpr int64_t taps_per_element_of_work = 16;
  const int64_t weight =
      std::min<int64_t>(1 + element_count(mask_shape) / taps_per_element_of_work, 1 << 20);
  const int64_t work = std::min(element_count(shape), int64_t{1} << 40) * weight;
  const Boundary boundary = options.mode == Mode::Valid ? Boundary::Nearest : options.boundary;
  return {place_op(backends, operands, work), image, outputs, before, type, boundary, fill};
}

void check_method(const char* name, const Array& image, const Array& mask,
                  const ConvolveOptions& options) {
  if (options.method == ConvolveOptions::Method::Fft && !is_float(image.type()) &&
      !is_float(mask.type())) {
    fail(SKR_ERROR_TYPE, "{} of {} with {} can't use the fft method, which is only for floats",
         name, name_of(image.type()), name_of(mask.type()));
  }
}

Array deliver(const Array& result, const ConvolveOptions& options) {
  check_into(options, result.shape());
  if (options.into) {
    write(*options.into, result.source());
  }
  return options.into.value_or(result);
}

Array flipped(Array mask, bool flip) {
  for (size_t axis = 0; flip && axis < mask.view.rank(); ++axis) {
    mask.view.offset += (mask.view.shape[axis] - 1) * mask.view.strides[axis];
    mask.view.strides[axis] *= -1;
  }
  return mask;
}

}  // namespace skr
