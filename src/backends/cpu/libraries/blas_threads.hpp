#pragma once

namespace skr::cpu {

/// Until the end of the scope, OpenBLAS either keeps each call on its caller's thread or may use
/// its own. Its threads slow small calls down, and several times over if a few callers contend for
/// them.
///
/// The setting is the whole process's, and decides a routine's last bits. So a scope waits for
/// those of the other kind to end.
class BlasThreads {
 public:
  explicit BlasThreads(bool are_used);
  BlasThreads(const BlasThreads&) = delete;
  BlasThreads& operator=(const BlasThreads&) = delete;
  ~BlasThreads();
};

}  // namespace skr::cpu
