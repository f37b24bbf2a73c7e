#include "ops/resample/resampler.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "ops/window/arrangement.hpp"
#include "ops/window/by_parts.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

/// One of the same size, all of whose values a plan's working type holds.
DType carrier_of(DType type) {
  const int64_t bytes = size_of(type);
  return bytes == 1 ? DType::U8 : bytes == 2 ? DType::U16 : bytes == 4 ? DType::F32 : DType::F64;
}

bool fits_f32(DType type) { return type == DType::F32 || size_of(type) <= 2; }

uint64_t working_fill(const Resampler& job) {
  if (!job.keeps_bits) {
    return job.working == DType::F32 ? std::bit_cast<uint32_t>(static_cast<float>(job.options.fill))
                                     : std::bit_cast<uint64_t>(job.options.fill);
  }
  uint64_t bits = 0;
  with_real(job.result, [&]<class T>(T) {
    const T element = portable::settled<T>(job.options.fill);
    std::memcpy(&bits, &element, sizeof element);
  });
  return size_of(job.result) <= 2 ? std::bit_cast<uint32_t>(static_cast<float>(bits)) : bits;
}

}  // namespace

Dims resampled_axes(const Array& image, const ResampleOptions& options) {
  if (options.axes.size() > image.view.rank()) {
    fail(SKR_ERROR_SHAPE, "shape {} has too few axes to resample {} of them",
         to_string(image.shape()), options.axes.size());
  }
  return distinct_axes("resampling", options.axes, image.shape());
}

Array Resampler::run(ResamplePlan plan, const Array& image, const Dims& shape, DType type,
                     const Array* coordinates, const Dims& rows) const {
  check_shape(shape, type);
  plan.working = working;
  plan.work.boundary = options.boundary;
  plan.work.fill = working_fill(*this);
  plan.output_type = keeps_bits ? carrier_of(type) : type;
  plan.input_type =
      keeps_bits || image.type() == DType::Bool ? carrier_of(image.type()) : image.type();
  const bool is_converted = plan.kind != ResamplePlan::Kind::Stretch &&
                            !reads_as_it_is(plan.input_type, working, plan.taps);
  plan.input_type = is_converted ? working : plan.input_type;
  const Source input =
      narrowed(dense(place, image, is_converted ? working : image.type()).source());
  Pass pass(place.backend);
  plan.input = read(pass, input);
  if (coordinates != nullptr) {
    plan.coordinate_type = coordinates->type();
    const std::byte* first = read(pass, narrowed(coordinates->source()));
    for (size_t axis = 0; axis < rows.size(); ++axis) {
      plan.coordinates[axis] = first + rows[axis] * plan.points() * size_of(plan.coordinate_type);
    }
  }
  const NodePtr output = make_output(pass, type, shape);
  plan.output = output->home->data();
  pass.run(plan);
  return Array::of(output, place.by_hand);
}

Array resample(Backends& backends, std::span<const Array> operands, const Dims& shape,
               const ResampleOptions& options,
               const std::function<Array(const Resampler&, const Array& image)>& body) {
  const Array& image = operands[0];
  const DType type = options.type.value_or(image.type());
  if (is_complex(image.type()) && !is_complex(type)) {
    fail(SKR_ERROR_TYPE, "resampling {} can't give {}: take the real part first",
         name_of(image.type()), name_of(type));
  }
  check_shape(shape, type);
  const int64_t count = element_count(shape);
  const Place place = place_op(backends, operands, count);
  if (count == 0) {
    return zeros(place, type, shape);
  }
  if (image.view.count() == 0) {
    fail(SKR_ERROR_SHAPE, "can't resample an empty image, of shape {}, to shape {}",
         to_string(image.shape()), to_string(shape));
  }
  const auto of_part = [&](std::span<const Array> parts, double fill) {
    const DType from = parts[0].type();
    const DType to = real_of(type);
    const bool keeps_bits = options.interpolation == Interpolation::Nearest && from == to;
    const bool is_narrow = keeps_bits ? size_of(to) <= 4 : fits_f32(from) && fits_f32(to);
    Resampler job{backends, place, options, to, is_narrow ? DType::F32 : DType::F64, keeps_bits};
    job.options.fill = fill;
    return body(job, parts[0]);
  };
  if (is_complex(image.type())) {
    return by_parts(backends, {&image, 1}, false, options.fill, of_part);
  }
  const Array result = of_part({&image, 1}, options.fill);
  return is_complex(type) ? copy_to(place, result, type) : result;
}

}  // namespace skr
