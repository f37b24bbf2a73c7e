#include "schedule/placement.hpp"

#include "base/error.hpp"
#include "base/settings.hpp"

namespace skr {
namespace {

/// About where a pass on the CPU takes as long as a launch and a wait.
constexpr int64_t least_work_for_gpu = int64_t{1} << 16;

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
  return {gpu != nullptr ? *gpu : backends.host(), false};
}

bool note_tiny_use(const Array& array) {
  if (array.backend().device().is_host() || array.storage->by_hand() || !is_tiny(array.view) ||
      settings::device() != SKR_DEVICE_DEFAULT) {
    return false;
  }
  const GraphLock lock;
  ++array.storage->current().tiny_uses;
  return true;
}

Place place_op(Backends& backends, std::span<const Array> operands, int64_t work) {
  Backend* by_hand = nullptr;
  Backend* gpu = nullptr;
  for (const Array& operand : operands) {
    Backend& backend = operand.backend();
    backend.device().require_usable();
    if (operand.storage->by_hand()) {
      if (by_hand != nullptr && by_hand != &backend) {
        fail(SKR_ERROR_ARGUMENT, "one operand was placed on {} and another on {}: copy one across",
             by_hand->device().name(), backend.device().name());
      }
      by_hand = &backend;
    } else if (gpu == nullptr && !backend.device().is_host() && !is_tiny(operand.view)) {
      gpu = &backend;
    }
  }
  if (by_hand != nullptr) {
    return {*by_hand, true};
  }
  const skr_device chosen = settings::device();
  if (gpu != nullptr && (chosen == SKR_DEVICE_DEFAULT || chosen == gpu->device().id())) {
    return {*gpu, false};
  }
  const Place place = place_new(backends, SKR_DEVICE_DEFAULT, work);
  if (place.backend.device().is_host()) {
    for (const Array& operand : operands) {
      note_tiny_use(operand);
    }
  }
  return place;
}

}  // namespace skr
