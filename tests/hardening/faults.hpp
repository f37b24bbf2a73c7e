// Replaces operator new and mmap for the whole program, to make them fail and to find leaks.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace hardening::faults {

enum class Source : uint8_t {
  Host,    ///< operator new, and the pools' mmap
  Driver,  ///< the stand-in driver, NVRTC and cuBLAS
};

struct Plan {
  Source source;
  /// Which request fails, counting from 0 over all the calls that are watched.
  int64_t request;
  /// Whether the rest of that call's requests fail too.
  bool lasting;
  /// Receives a hash of each request's innermost callers, as far as it has room.
  std::span<uint64_t> sites{};
};

void follow(const Plan& plan);
/// How many requests have been made of the plan's source, and whether its fault has come.
int64_t requests();
bool has_struck();

/// Requests count, and the blocks that they get are tracked, from one to the other.
void begin_call();
void end_call();

/// Lists the tracked blocks and driver objects that no static data leads to, and any memory that
/// the pools hold. No thread that has called Skerry may still be running.
std::string leaks();

}  // namespace hardening::faults
