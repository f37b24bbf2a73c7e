#include "ops/window/correlation.hpp"

#include <algorithm>

#include "base/thread_owned.hpp"
#include "schedule/evaluate.hpp"
#include "schedule/held.hpp"
#include "schedule/window.hpp"
#include "schedule/write.hpp"

namespace skr {
namespace {

/// The thread's latest correlation. A pass holds only one, so the next has it sent.
struct Latest {
  std::weak_ptr<Storage> storage;
};

bool is_constant(const Node& node) {
  const GraphLock lock;
  return node.kind == Node::Kind::Constant;
}

bool is_on(const Backend& host, const Node& node) {
  const GraphLock lock;
  return &node.backend == &host || is_constant(node) ||
         (node.away && &node.away->memory().device() == &host.device());
}

/// The source, or a pending copy of it, as something that has or will have memory of the type.
Source as_elements(Backend& backend, DType type, Source source, bool needs_copy = false) {
  return needs_copy || source.node->type != type || is_constant(*source.node)
             ? whole(make_copy(backend, type, std::move(source)))
             : source;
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
        Array::of(make_constant(place.backend, plan.type, shape, 0), place.by_hand));
  }
  std::weak_ptr<Storage>& latest = ThreadOwned<Latest>::get().storage;
  send_if_unread(std::exchange(latest, {}).lock(), place.backend);
  settle_windows_under(image.source());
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
  Array result = held_result(std::move(node), place.by_hand);
  latest = result.storage;
  return result;
}

}  // namespace skr
