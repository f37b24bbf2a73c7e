#pragma once

#include <utility>

namespace skr {

/// The calling thread's one T, made on first use and destroyed when the thread ends.
///
/// Unlike a plain thread_local, it is safe to use from an exit handler or a finalizer that runs
/// after that: such a call gets a new T, which is never destroyed.
template <class T>
class ThreadOwned {
 public:
  /// Null before the first get().
  static T* peek() { return instance_; }

  static T& get() {
    if (instance_ == nullptr) [[unlikely]] {
      instance_ = new T();
      thread_local const Reaper reaper;
    }
    return *instance_;
  }

 private:
  struct Reaper {
    ~Reaper() { delete std::exchange(instance_, nullptr); }
  };

  static inline thread_local T* instance_ = nullptr;
};

}  // namespace skr
