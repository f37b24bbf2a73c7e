#include "schedule/placement.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/lists.hpp"
#include "base/settings.hpp"
#include "schedule/evaluate.hpp"
#include "schedule/walk.hpp"

namespace skr {
namespace {

/// About where a pass on the CPU takes as long as a launch and a wait.
constexpr int64_t least_work_for_gpu = int64_t{1} << 16;

/// Returns whether the node now prefers the host. The gathers that run on the GPU until then would
/// start a count of tiny uses afresh, so they have their own.
bool note_small_gather(Node& node) {
  const GraphLock lock;
  if (std::exchange(node.gathered_revision, node.revision) != node.revision) {
    node.small_gathers = 0;
  }
  node.tiny_uses = std::max(node.tiny_uses, ++node.small_gathers);
  return node.prefers_host();
}

}  // namespace

Place place_new(Backends& backends, skr_device device, int64_t count) {
  settings::check();  // so that a mistyped variable shows at once, not when it first matters
  if (device != SKR_DEVICE_DEFAULT) {
    return {backends.find(device), true};
  }
  if (const skr_device chosen = settings::device(); chosen != SKR_DEVICE_DEFAULT) {
    return {backends.find(chosen), false};
  }
  Backend* gpu = count >= least_work_for_gpu ? backends.automatic_gpu() : nullptr;
  if (gpu == nullptr) {
    return {backends.host(), false};
  }
  end_walk();
  return {*gpu, false};
}

bool note_tiny_use(const Array& array) {
  if (!is_movable(array)) {
    return false;
  }
  const bool is_walked = walks_on_host(array);
  if (!is_walked && !is_tiny(array.view)) {
    return false;
  }
  NodePtr pending;
  {
    const GraphLock lock;
    Node& node = array.storage->current();
    node.tiny_uses = std::max(node.tiny_uses, is_walked ? node.price_of_moving() : 0) + 1;
    pending = is_walked && !node.has_memory() ? array.storage->node() : nullptr;
  }
  if (pending) {
    try_to_evaluate(pending, "the host is going through its rows or columns");
  }
  return true;
}

Place place_op(Backends& backends, std::span<const Array> operands, int64_t work) {
  Backend* by_hand = nullptr;
  Backend* gpu = nullptr;
  bool reads_gpu = false;
  for (const Array& operand : operands) {
    Backend& backend = operand.backend();
    backend.device().require_usable();
    if (operand.storage->by_hand()) {
      if (by_hand != nullptr && by_hand != &backend) {
        fail(SKR_ERROR_ARGUMENT, "one operand was placed on {} and another on {}: copy one across",
             by_hand->device().name(), backend.device().name());
      }
      by_hand = &backend;
    } else if (!backend.device().is_host()) {
      reads_gpu = true;
      gpu = gpu == nullptr && !is_tiny(operand.view) ? &backend : gpu;
    }
  }
  if (reads_gpu && (by_hand != nullptr || work >= least_work_for_gpu)) {
    end_walk();
  } else if (reads_gpu && note_step(operands)) {
    gpu = nullptr;
  }
  if (by_hand != nullptr) {
    return {*by_hand, true};
  }
  const skr_device chosen = settings::device();
  if (gpu != nullptr && (chosen == SKR_DEVICE_DEFAULT || chosen == gpu->device().id())) {
    return {*gpu, false};
  }
  const Place place = place_new(backends, SKR_DEVICE_DEFAULT, work);
  if (reads_gpu && place.backend.device().is_host()) {
    for (const Array& operand : operands) {
      note_tiny_use(operand);
    }
  }
  return place;
}

Place place_gather(Backends& backends, const Array& array, const Array& indices,
                   const Layout& result) {
  const bool are_near =
      indices.backend().device().is_host() || (is_movable(indices) && is_tiny(indices.view));
  if (is_movable(array) && !is_tiny(array.view) && result.count() < least_work_for_gpu &&
      are_near) {
    array.backend().device().require_usable();
    const NodePtr node = array.storage->node();
    if (note_small_gather(*node)) {
      if (try_to_evaluate(node, "the host is picking small parts of it")) {
        host_copy_of(*node);
      }
      return {backends.host(), indices.storage->by_hand()};
    }
  }
  return place_op(backends, array_of(array, indices), result.count());
}

}  // namespace skr
