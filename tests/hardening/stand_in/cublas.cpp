#include "hardening/stand_in/stand_in.hpp"

using namespace stand_in;

namespace {

int use(void* handle) {
  return Call()([&] { require_live(handle, Kind::Blas); });
}

}  // namespace

// Only the parameters that are read are declared.
extern "C" {

int cublasCreate_v2(void** handle) {
  return Call()([&] { *handle = make(Kind::Blas); });
}
int cublasSetStream_v2(void* handle) { return use(handle); }
int cublasSetWorkspace_v2(void* handle) { return use(handle); }
int cublasSgemmStridedBatched() { return Call()(run_kernel); }
int cublasDgemmStridedBatched() { return Call()(run_kernel); }

}  // extern "C"
