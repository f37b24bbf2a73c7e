#include "array/graph_lock.hpp"

#include "base/spin_lock.hpp"

namespace skr {
namespace {

SpinLock lock;
thread_local int depth = 0;

}  // namespace

void GraphLock::acquire() noexcept {
  if (depth++ == 0) {
    lock.lock();
  }
}

void GraphLock::release() noexcept {
  if (--depth == 0) {
    lock.unlock();
  }
}

}  // namespace skr
