#include "backends/cpu/libraries/blas_threads.hpp"

#include <chrono>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "backends/cpu/libraries/blas.hpp"
#include "base/fork.hpp"
#include "base/immortal.hpp"
#include "base/interrupt.hpp"

namespace skr::cpu {
namespace {

class ThreadSetting {
 public:
  ThreadSetting() {
    on_fork(nullptr, nullptr, [] {
      // The other threads' scopes will never end in the child.
      auto& setting = immortal<ThreadSetting>();
      std::construct_at(&setting.mutex_);
      setting.scopes_ = 0;
    });
  }

  bool try_enter(bool uses_threads) {
    const Blas* blas = Blas::get();
    const std::lock_guard lock(mutex_);
    if (scopes_ > 0 && uses_threads != uses_threads_) {
      return false;
    }
    if (scopes_++ == 0) {
      restore();
      uses_threads_ = uses_threads;
      usual_ = uses_threads || blas == nullptr ? 1 : blas->thread_count();
      blas_ = blas;
      if (usual_ > 1) {
        blas_->set_thread_count(1);
      }
    }
    return true;
  }

  void leave() {
    const std::lock_guard lock(mutex_);
    if (--scopes_ == 0) {
      restore();
    }
  }

 private:
  void restore() {
    if (usual_ > 1) {
      blas_->set_thread_count(std::exchange(usual_, 1));
    }
  }

  std::mutex mutex_;
  int scopes_ = 0;
  bool uses_threads_ = true;
  const Blas* blas_ = nullptr;
  int usual_ = 1;  ///< the count to go back to
};

}  // namespace

BlasThreads::BlasThreads(bool are_used) {
  while (!immortal<ThreadSetting>().try_enter(are_used)) {
    check_interrupt();
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

BlasThreads::~BlasThreads() { immortal<ThreadSetting>().leave(); }

}  // namespace skr::cpu
