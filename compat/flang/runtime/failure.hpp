// How an error reaches a Fortran program: as a stat and a message, or as its end.
#pragma once

#include <flang/ISO_Fortran_binding.h>

#include <stdexcept>
#include <string>

#include "skerry/core.h"

namespace skr::cuf {

class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message, int stat = CFI_INVALID_DESCRIPTOR,
                   skr_status status = SKR_ERROR_ARGUMENT)
      : std::runtime_error(message), stat_(stat), status_(status) {}
  int stat() const { return stat_; }
  skr_status status() const { return status_; }

 private:
  int stat_;
  skr_status status_;
};

/// Throws Skerry's message unless `status` is SKR_OK.
void check(skr_status status);

/// The Fortran statement being carried out.
struct Statement {
  const char* file = nullptr;
  int line = 0;
  bool has_stat = false;
  const CFI_cdesc_t* errmsg = nullptr;

  /// Runs `work`, and returns the statement's stat. Without `has_stat`, a failure never returns.
  template <class Work>
  int run(const Work& work) const noexcept {
    try {
      work();
      return CFI_SUCCESS;
    } catch (const Failure& failure) {
      return report(failure.stat(), failure.what());
    } catch (const std::exception&) {
      return report(CFI_ERROR_MEM_ALLOCATION, "Memory allocation failed on the host");
    }
  }

  int report(int stat, const char* message) const noexcept;
};

}  // namespace skr::cuf
