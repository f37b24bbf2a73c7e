#pragma once

#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "skerry/skerry.h"

namespace bench {

inline void require(bool condition, const char* complaint) {
  if (!condition) {
    std::fprintf(stderr, "%s\n", complaint);
    std::exit(1);
  }
}

inline void ok(skr_status status) {
  if (status != SKR_OK) {
    require(false, skr_last_error());
  }
}

inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline void report(const char* table, const std::string& name, const std::string& contestant,
                   double value) {
  std::printf("%s\t%s\t%s\t%g\n", table, name.c_str(), contestant.c_str(), value);
}

template <class Function>
Function* find(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_LAZY);
  void* symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr) {
    require(false, dlerror());
  }
  return reinterpret_cast<Function*>(symbol);
}

/// Calls the driver, which peers are reached through so that building needs no toolkit.
template <class... Arguments>
void driver(const char* name, Arguments... arguments) {
  require(find<int(Arguments...)>("libcuda.so.1", name)(arguments...) == 0, name);
}

/// Makes the default GPU's primary context current on this thread, and returns the GPU's number.
inline int enter_context() {
  skr_device device = 0;
  ok(skr_device_find("default", &device));
  void* context = nullptr;
  driver("cuDevicePrimaryCtxRetain", &context, device - SKR_DEVICE_CUDA);
  driver("cuCtxSetCurrent", context);
  return device - SKR_DEVICE_CUDA;
}

}  // namespace bench
