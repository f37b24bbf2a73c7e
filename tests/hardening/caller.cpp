#include "hardening/caller.hpp"

#include <dlfcn.h>

#include "support/checks.hpp"

namespace hardening {

void Caller::release_all() {
  for (; !owned_.empty(); owned_.pop_back()) {
    (*this)(owned_.back().release, owned_.back().handle);
  }
}

void Caller::make(const std::function<skr_status()>& call) { test::ok(call()); }

void require(bool holds, const char* what) {
  if (!holds) {
    throw std::runtime_error(std::string("expected that ") + what);
  }
}

bool driver_is_stand_in() { return dlsym(RTLD_DEFAULT, "stand_in_live_memory") != nullptr; }

}  // namespace hardening
