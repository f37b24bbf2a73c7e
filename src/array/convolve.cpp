#include "array/convolve.hpp"

#include "array/exchange.hpp"
#include "array/pass.hpp"
#include "array/write.hpp"
#include "base/error.hpp"

namespace skr {
namespace {

Dims output_shape(const Array& image, const Array& mask, const ConvolveOptions& options) {
  const char* name = options.flip ? "convolve2d" : "correlate2d";
  if (image.view.rank() < 2 || mask.view.rank() != 2) {
    fail(SKR_ERROR_SHAPE,
         "{} needs an image of rank 2 or more and a mask of rank 2, not shapes {} and {}", name,
         to_string(image.shape()), to_string(mask.shape()));
  }
  if (mask.view.count() == 0) {
    fail(SKR_ERROR_SHAPE, "{}: the mask is empty, with shape {}", name, to_string(mask.shape()));
  }
  if (options.mode != ConvolveOptions::Mode::Valid) {
    fail(SKR_ERROR_NOT_SUPPORTED, "{}: mode {} is not supported yet; only mode valid is", name,
         options.mode == ConvolveOptions::Mode::Full ? "full (the default)" : "same");
  }
  if (!is_float(image.type()) && !is_float(mask.type())) {
    fail(SKR_ERROR_NOT_SUPPORTED, "{} of {} with {} is not supported yet; cast one to a float",
         name, name_of(image.type()), name_of(mask.type()));
  }
  Dims shape = image.shape();
  for (size_t axis = 0; axis < 2; ++axis) {
    int64_t& extent = shape[shape.size() - 2 + axis];
    extent -= mask.shape()[axis] - 1;
    if (extent < 1) {
      fail(SKR_ERROR_SHAPE,
           "{} in valid mode: the mask, of shape {}, doesn't fit the image, of shape {}", name,
           to_string(mask.shape()), to_string(image.shape()));
    }
  }
  return shape;
}

bool has_contiguous_rows(const Layout& view) {
  const std::optional<Planes> planes = as_planes(view);
  return planes && planes->column_stride == 1;
}

Planes read_image(Pass& pass, Source image, DType type) {
  if (image.node->type != type || !has_contiguous_rows(image.view)) {
    image = whole(make_copy(pass.backend(), type, image));
  }
  return planes_at(image.view, pass.read(image));
}

/// Reads the mask on the host if it is there anyway, so that it can travel as a kernel parameter.
void read_mask(Pass& pass, Source mask, bool flip, CorrelationPlan& plan) {
  Backend& host = pass.backend().host();
  bool is_constant = false;
  {
    const GraphLock lock;
    const Node& node = *mask.node;
    is_constant = node.kind == Node::Kind::Constant;
    plan.mask_on_host = &pass.backend() == &host || &node.backend == &host || is_constant ||
                        (node.away && &node.away->memory() == &host.memory());
  }
  Backend& where = plan.mask_on_host ? host : pass.backend();
  if (mask.node->type != plan.type || is_constant) {
    mask = whole(make_copy(where, plan.type, mask));
  }
  for (size_t axis = 0; flip && axis < 2; ++axis) {
    mask.view.offset += (mask.view.shape[axis] - 1) * mask.view.strides[axis];
    mask.view.strides[axis] *= -1;
  }
  plan.mask = planes_at(mask.view, pass.read(mask, where));
}

/// The memory of `into`, if the kernel can write there: it is lent, so it has no second copy to
/// keep up and no pending readers, and it is apart from the inputs.
std::shared_ptr<Buffer> direct_target(const Array& into, const Pass& pass,
                                      const CorrelationPlan& plan) {
  const GraphLock lock;
  const NodePtr node = into.storage->node();
  if (node->borrows == 0 || !node->home || node->away || node->readers.head != nullptr ||
      node->kind != Node::Kind::Data || &node->backend != &pass.backend() ||
      node->type != plan.type || !has_contiguous_rows(into.view) || pass.reads_from(*node->home)) {
    return nullptr;
  }
  return node->home;
}

}  // namespace

Array convolve2d(Backends& backends, const Array& image, const Array& mask,
                 const ConvolveOptions& options) {
  const Dims shape = output_shape(image, mask, options);
  if (options.into) {
    require_writable(*options.into);
    if (options.into->shape() != shape) {
      fail(SKR_ERROR_SHAPE, "the result has shape {}, but the array to write it to has shape {}",
           to_string(shape), to_string(options.into->shape()));
    }
  }
  const bool wide = image.type() == DType::F64 || mask.type() == DType::F64;
  CorrelationPlan plan;
  plan.type = wide ? DType::F64 : DType::F32;
  const int64_t count = element_count(shape);
  constexpr int64_t taps_per_element_of_work = 16;
  const int64_t weight =
      std::min<int64_t>(1 + mask.view.count() / taps_per_element_of_work, 1 << 20);
  const Place place = place_op(backends, std::array{image, mask},
                               std::min<int64_t>(count, int64_t{1} << 40) * weight);

  std::shared_ptr<Buffer> output;
  {
    Pass pass(place.backend);
    if (count > 0) {
      plan.image = read_image(pass, image.source(), plan.type);
      read_mask(pass, mask.source(), options.flip, plan);
      plan.batch = count / (shape.back() * shape[shape.size() - 2]);
      if (const auto target = options.into ? direct_target(*options.into, pass, plan) : nullptr) {
        const Layout& view = options.into->view;
        plan.output = planes_at(view, target->data() + view.offset * size_of(plan.type));
        pass.write(target);
        pass.run(plan);
        return *options.into;
      }
    }
    output = pass.allocate(static_cast<size_t>(count * size_of(plan.type)));
    if (count > 0) {
      plan.output = planes_at(Layout::dense(shape), output->data());
      pass.run(plan);
    }
  }
  NodePtr result = make_data(place.backend, plan.type, shape, std::move(output));
  if (options.into) {
    write(*options.into, whole(std::move(result)));
    return *options.into;
  }
  return Array::of(std::move(result), place.by_hand);
}

}  // namespace skr
