#include "ops/window/correlation.hpp"

#include <algorithm>

#include "schedule/core.hpp"
#include "schedule/evaluate.hpp"
#include "schedule/write.hpp"

namespace skr {
namespace {

bool is_on(const Backend& host, const Node& node) {
  const GraphLock lock;
  return &node.backend == &host || node.kind == Node::Kind::Constant ||
         (node.away && &node.away->memory().device() == &host.device());
}

NodePtr make_window(Backend& backend, CorrelationPlan plan, const Dims& shape, const Source& image,
                    std::span<const Array> masks) {
  Backend& host = backend.host();
  plan.mask = planes_at(masks[0].view, nullptr);
  plan.row_mask = masks.size() > 1 ? planes_at(masks[1].view, nullptr) : Planes();
  // Masks are read on the host if they are there anyway and can travel as a kernel's parameter.
  plan.mask_on_host = &backend == &host || (backend.takes_masks_from_host(plan) &&
                                            std::ranges::all_of(masks, [&](const Array& mask) {
                                              return is_on(host, *mask.storage->node());
                                            }));
  SmallVector<Source, Node::most_inputs> inputs;
  inputs.push_back(as_elements(backend, plan.type, image, !has_contiguous_rows(image.view)));
  int64_t products = 0;
  for (const Array& mask : masks) {
    inputs.push_back(as_elements(plan.mask_on_host ? host : backend, plan.type, mask.source()));
    products += mask.view.count();
  }
  NodePtr node = start_pending(
      backend, {.primitive = Recipe::Primitive::Window, .working = plan.type, .place = products},
      shape);
  node->window = std::make_unique<const CorrelationPlan>(plan);
  const GraphLock lock;
  for (Source& input : inputs) {
    node->add_input(std::move(input.node), input.view);
  }
  return node;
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
  if (element_count(shape) == 0) {
    return into.value_or(
        Array::of(make_constant(place.backend, plan.type, shape, {}), place.by_hand));
  }
  make_way_for_core(place.backend, image.source());
  CorrelationPlan full = extents();
  full.method = method;
  NodePtr node = make_window(place.backend, full, shape, image.source(), masks);
  if (into && try_to_write_window(node, *into)) {
    return *into;
  }
  if (into || !place.backend.takes_formulas(full)) {
    evaluate(node);
  }
  if (into) {
    write(*into, whole(std::move(node)));
    return *into;
  }
  return held_core(std::move(node), place.by_hand);
}

}  // namespace skr
