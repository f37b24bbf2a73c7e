#include <atomic>
#include <cstdlib>
#include <string>

#include "hardening/stand_in/stand_in.hpp"

using namespace stand_in;

namespace {

int use(void* handle) {
  return Call()([&] { require_live(handle, Kind::Blas); });
}

/// The real one makes statics in its first product, and crashes once an exit has destroyed them.
int multiply() {
  static std::atomic<bool> destroyed = false;
  static const bool registered = std::atexit([] { destroyed = true; }) == 0;
  const int status = Call()(run_kernel);
  if (!registered || destroyed) {
    std::abort();
  }
  return status;
}

}  // namespace

// Only the parameters that are read are declared.
extern "C" {

int cublasCreate_v2(void** handle) {
  return Call()([&] { *handle = make(Kind::Blas); });
}
int cublasSetStream_v2(void* handle) { return use(handle); }
int cublasSetMathMode(void* handle, int mode) {
  return Call()([&] {
    require_live(handle, Kind::Blas);
    say(("cuBLAS takes math mode " + std::to_string(mode)).c_str());
  });
}
int cublasSetWorkspace_v2(void* handle) { return use(handle); }
int cublasSgemm_v2() { return multiply(); }
int cublasDgemm_v2() { return multiply(); }
int cublasCgemm_v2() { return multiply(); }
int cublasZgemm_v2() { return multiply(); }
int cublasCgemmStridedBatched() { return multiply(); }
int cublasZgemmStridedBatched() { return multiply(); }
int cublasSgemmStridedBatched() { return multiply(); }
int cublasDgemmStridedBatched() { return multiply(); }

}  // extern "C"
