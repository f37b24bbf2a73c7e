#include "base/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "base/error.hpp"

namespace skr {

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates,
                             const std::string& missing) {
  std::string broken;
  for (const std::string& candidate : candidates) {
    handle_ = dlopen(candidate.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) {
      link_map* map = nullptr;
      path_ =
          dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : candidate;
      return;
    }
    const std::string reason = dlerror();
    if (broken.empty() && !reason.starts_with(candidate + ": cannot open")) {
      broken = " (" + reason + ")";
    }
  }
  fail(SKR_ERROR_NO_DEVICE, "{}{}", missing, broken);
}

void* SharedLibrary::find(const char* name) const { return dlsym(handle_, name); }

void* SharedLibrary::require(const char* name) const {
  void* symbol = find(name);
  if (symbol == nullptr) {
    fail(SKR_ERROR_NO_DEVICE, "{} is too old: it has no {}", path_, name);
  }
  return symbol;
}

}  // namespace skr
