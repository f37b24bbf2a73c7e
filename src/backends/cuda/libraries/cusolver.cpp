#include "backends/cuda/libraries/cusolver.hpp"

#include "backends/cuda/jit/toolkit.hpp"
#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "base/exit.hpp"

namespace skr::cuda {
namespace {

bool has_routine(const SharedLibrary& library, const std::string& name) {
  void (*function)() = nullptr;
  library.bind_optional(function, ("cusolverDn" + name).c_str());
  return function != nullptr;
}

}  // namespace

bool SolverSession::has(const std::string& name) const { return has_routine(library_, name); }

void SolverSession::check(Result result, const std::string& name) {
  if (result == constants::success) {
    return;
  }
  const Result allocation_failed = name.starts_with("cublas") ? 3 : 2;
  if (result == allocation_failed) {
    fail(SKR_ERROR_OUT_OF_MEMORY, "out of GPU memory in {}", name);
  }
  fail(SKR_ERROR_DEVICE, "{} failed: status {}", name, result);
}

void* SolverSession::made(void*& object, const char* maker) {
  if (object == nullptr) {
    void* fresh = nullptr;
    call(maker, &fresh);
    object = fresh;
  }
  return object;
}

void* SolverSession::blas_handle() {
  call("cublasSetStream_v2", made(blas_, "cublasCreate_v2"), stream_);
  return blas_;
}

void SolverSession::begin(Stream& stream) {
  stream_ = native_of(stream);
  call("cusolverDnSetStream", made(solver_, "cusolverDnCreate"), stream_);
}

std::byte* SolverSession::host_memory(size_t bytes) {
  host_memory_.resize(std::max(bytes, host_memory_.size()));
  return host_memory_.data();
}

void SolverSession::fill_words(std::byte* first, uint32_t value, int64_t count) {
  const CudaDevice::Scope cuda(device_);
  cuda.check(cuda->store_words(address_of(first), value, static_cast<size_t>(count), stream_),
             "clear a solver's memory");
}

bool Cusolver::is_installed() {
  const std::scoped_lock lock(mutex_);
  if (!was_sought_) {
    try {
      library_ = first_toolkit_library(ToolkitLibrary::Cusolver, device_.properties().architecture,
                                       compiler_());
    } catch (const Error&) {
      library_.reset();
    }
    was_sought_ = true;
  }
  return library_.has_value() && has("Create");
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): it is installed
bool Cusolver::has(const std::string& name) const { return has_routine(*library_, name); }

void Cusolver::use(Stream& stream, const std::function<void(SolverSession&)>& work) {
  static NoExit::Site site;
  const NoExit no_exit(site);
  no_exit.require("cuSOLVER");
  struct Loan {
    ~Loan() {
      const std::scoped_lock lock(lender.mutex_);
      lender.idle_.splice(lender.idle_.end(), session);
    }
    Cusolver& lender;
    std::list<SolverSession> session;
  } loan{*this, {}};
  if (const std::scoped_lock lock(mutex_); idle_.empty()) {
    loan.session.emplace_back(device_, *library_);
  } else {
    loan.session.splice(loan.session.end(), idle_, idle_.begin());
  }
  loan.session.front().begin(stream);
  work(loan.session.front());
  constexpr size_t most_kept = 1 * MiB;
  if (loan.session.front().host_memory_.size() > most_kept) {
    loan.session.front().host_memory_ = std::vector<std::byte>();
  }
}
// NOLINTEND(bugprone-unchecked-optional-access)

}  // namespace skr::cuda
