#pragma once

namespace skr {

/// The process's one T, made on first use and never destroyed. Finalizers and other libraries'
/// exit handlers call Skerry after static destructors have run, and the driver may be gone by then.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace skr
