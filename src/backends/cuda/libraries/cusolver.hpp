#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "backends/cuda/driver/cuda_device.hpp"
#include "backends/cuda/jit/compiler.hpp"

namespace skr::cuda {

/// Handles of cuSOLVER and of the cuBLAS that it links, for one stream at a time. They go with the
/// context.
class SolverSession {
 public:
  SolverSession(CudaDevice& device, const SharedLibrary& library)
      : device_(device), library_(library) {}

  /// These call "cusolverDn" or "cublas" and then `name`, with a handle first. Each argument must
  /// have exactly the width of its parameter.
  template <class... Arguments>
  void solver(const std::string& name, Arguments... arguments) {
    call("cusolverDn" + name, solver_, arguments...);
  }
  template <class... Arguments>
  void blas(const std::string& name, Arguments... arguments) {
    call("cublas" + name, blas_handle(), arguments...);
  }

  /// As Cusolver::has.
  bool has(const std::string& name) const;

  /// What the 64-bit routines take, and the settings for Jacobi's methods.
  void* parameters() { return made(parameters_, "cusolverDnCreateParams"); }
  void* svd_settings() { return made(svd_settings_, "cusolverDnCreateGesvdjInfo"); }
  void* eigh_settings() { return made(eigh_settings_, "cusolverDnCreateSyevjInfo"); }
  /// It outlasts a call whose wait is interrupted.
  std::byte* host_memory(size_t bytes);
  void fill_words(std::byte* first, uint32_t value, int64_t count);

 private:
  friend class Cusolver;

  template <class... Arguments>
  void call(const std::string& name, Arguments... arguments) {
    Result (*function)(Arguments...) = nullptr;
    library_.bind(function, name.c_str());
    const CudaDevice::Scope cuda(device_);
    check(function(arguments...), name);
  }

  static void check(Result result, const std::string& name);
  void* made(void*& object, const char* maker);
  void* blas_handle();
  void begin(Stream& stream);

  CudaDevice& device_;
  const SharedLibrary& library_;
  CUstream_st* stream_ = nullptr;
  void* solver_ = nullptr;
  void* blas_ = nullptr;
  void* parameters_ = nullptr;
  void* svd_settings_ = nullptr;
  void* eigh_settings_ = nullptr;
  std::vector<std::byte> host_memory_;
};

/// One context's use of cuSOLVER, which is opened on first use. Thread-safe.
class Cusolver {
 public:
  Cusolver(CudaDevice& device, std::function<const Compiler&()> compiler)
      : device_(device), compiler_(std::move(compiler)) {}

  bool is_installed();

  // These two only if is_installed().
  /// For routines that came after CUDA 12.0. `name` follows "cusolverDn".
  bool has(const std::string& name) const;
  /// Lends a session to `work`, which must wait for what it enqueues.
  void use(Stream& stream, const std::function<void(SolverSession&)>& work);

 private:
  CudaDevice& device_;
  const std::function<const Compiler&()> compiler_;
  std::mutex mutex_;
  bool was_sought_ = false;
  std::optional<SharedLibrary> library_;
  std::list<SolverSession> idle_;
};

}  // namespace skr::cuda
