#include "ops/window/correlation.hpp"

#include <algorithm>

#include "schedule/evaluate.hpp"
#include "schedule/write.hpp"

namespace skr {
namespace {

bool has_contiguous_rows(const Layout& view) {
  const std::optional<Planes> planes = as_planes(view);
  return planes && planes->column_stride == 1;
}

Planes read_image(Pass& pass, Source image, DType type) {
  if (image.node->type != type || !has_contiguous_rows(image.view)) {
    image = whole(make_copy(pass.backend(), type, image));
  }
  return planes_at(image.view, read(pass, image));
}

bool is_constant(const Node& node) {
  const GraphLock lock;
  return node.kind == Node::Kind::Constant;
}

bool is_on(const Backend& host, const Node& node) {
  const GraphLock lock;
  return &node.backend == &host || is_constant(node) ||
         (node.away && &node.away->memory().device() == &host.device());
}

/// Reads the masks on the host if they are there anyway and can travel as a kernel's parameter.
void read_masks(Pass& pass, std::span<const Array> masks, CorrelationPlan& plan) {
  const std::array planes{&plan.mask, &plan.row_mask};
  Backend& host = pass.backend().host();
  bool all_on_host = true;
  for (size_t i = 0; i < masks.size(); ++i) {
    *planes[i] = planes_at(masks[i].view, nullptr);
    all_on_host = all_on_host && is_on(host, *masks[i].storage->node());
  }
  plan.mask_on_host =
      &pass.backend() == &host || (all_on_host && pass.backend().takes_masks_from_host(plan));
  Backend& where = plan.mask_on_host ? host : pass.backend();
  for (size_t i = 0; i < masks.size(); ++i) {
    Source mask = masks[i].source();
    if (mask.node->type != plan.type || is_constant(*mask.node)) {
      mask = whole(make_copy(where, plan.type, mask));
    }
    *planes[i] = planes_at(mask.view, read(pass, mask, where));
  }
}

/// The memory of `into`, if the kernel can write there: it is lent, so it has no second copy to
/// keep up and no pending readers, and it is apart from the inputs.
std::shared_ptr<Buffer> direct_target(const Array& into, const Pass& pass, DType type) {
  const GraphLock lock;
  const NodePtr node = into.storage->node();
  if (node->borrows == 0 || !node->home || node->away || node->readers.head != nullptr ||
      node->kind != Node::Kind::Data || &node->backend != &pass.backend() || node->type != type ||
      !has_contiguous_rows(into.view) || pass.reads_from(*node->home)) {
    return nullptr;
  }
  return node->home;
}

}  // namespace

CorrelationPlan Correlation::extents() const {
  CorrelationPlan sized = plan;
  sized.image = planes_at(Layout::dense(image.shape()), nullptr);
  sized.output = planes_at(Layout::dense(shape), nullptr);
  sized.batch = element_count({shape.begin(), shape.end() - 2});
  return sized;
}

Array Correlation::run(CorrelationPlan::Method method, std::span<const Array> masks,
                       const std::optional<Array>& into) const {
  NodePtr result;
  {
    Pass pass(place.backend);
    CorrelationPlan full = extents();
    full.method = method;
    const bool has_work = element_count(shape) > 0;
    if (has_work) {
      full.image = read_image(pass, image.source(), plan.type);
      read_masks(pass, masks, full);
      const auto target = into ? direct_target(*into, pass, plan.type) : nullptr;
      if (into && target) {
        full.output =
            planes_at(into->view, target->data() + into->view.offset * size_of(plan.type));
        pass.write(target);
        pass.run(full);
        return *into;
      }
    }
    result = make_output(pass, plan.type, shape);
    if (has_work) {
      full.output.data = result->home->data();
      pass.run(full);
    }
  }
  if (into) {
    write(*into, whole(std::move(result)));
    return *into;
  }
  return Array::of(std::move(result), place.by_hand);
}

}  // namespace skr
