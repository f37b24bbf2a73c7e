#include "api/objects.hpp"
#include "base/resources.hpp"
#include "base/settings.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

void inherit_all() {
  try {
    for (const auto& storage : Arrays::storages()) {
      inherit(*storage);
    }
  } catch (const std::bad_alloc&) {
    return;  // the rest stay on the GPU, and say that it is lost
  }
}

}  // namespace

skr_status skr_prepare_fork(void) {
  return guarded([] {
    if (runtime().usable_backends().size() == 1 || settings::device() != SKR_DEVICE_DEFAULT) {
      return;
    }
    Storages storages = Arrays::storages();
    // After the handlers of the runtime and the table, which mark the GPUs lost and drop the locks.
    [[maybe_unused]] static const bool installed = (on_fork(nullptr, nullptr, inherit_all), true);
    bequeath(std::move(storages), available_memory() / 2);
  });
}
