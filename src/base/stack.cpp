#include "base/stack.hpp"

#include <pthread.h>

#include <exception>

#include "base/arithmetic.hpp"
#include "base/cores.hpp"
#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/standard_floats.hpp"

namespace skr {
namespace {

/// None on a stack that isn't the thread's own, such as a fiber's.
size_t stack_left() {
  struct Extent {
    void* lowest = nullptr;
    size_t bytes = 0;
  };
  thread_local const Extent own = [] {
    Extent found;
    if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &found.lowest, &found.bytes);
      pthread_attr_destroy(&attributes);
    }
    return found;
  }();
  const size_t left = address_of(__builtin_frame_address(0)) - address_of(own.lowest);
  return left < own.bytes ? left : 0;
}

}  // namespace

void call_with_stack(size_t bytes, const std::function<void()>& work) {
  if (stack_left() >= bytes) {
    return work();
  }
  struct Errand {
    const std::function<void()>& work;
    std::exception_ptr failure;
  } errand{work, nullptr};
  const auto start = [](void* given) -> void* {
    Errand& own = *static_cast<Errand*>(given);
    const StandardFloats floats;
    const Uninterrupted whole;
    try {
      own.work();
    } catch (...) {
      own.failure = std::current_exception();
    }
    return nullptr;
  };
  pthread_t thread{};
  if (!Cores::of_process().start_thread(start, &errand, thread, bytes + MiB)) {
    fail(SKR_ERROR_OUT_OF_MEMORY,
         "the call needs {} MiB of stack, and no thread with that much could start", bytes / MiB);
  }
  pthread_join(thread, nullptr);
  if (errand.failure) {
    std::rethrow_exception(errand.failure);
  }
}

}  // namespace skr
