#include "failure.hpp"

#include <algorithm>
#include <cstring>

#include "flang_runtime.hpp"
#include "kernels/cpu_grid.hpp"
#include "kernels/messages.hpp"

namespace skr::cuf {

void check(skr_status status) {
  if (status == SKR_ERROR_OUT_OF_MEMORY) {
    throw Failure(std::string("Memory allocation failed: ") + skr_last_error(),
                  CFI_ERROR_MEM_ALLOCATION, status);
  }
  if (status != SKR_OK) {
    throw Failure(skr_last_error(), CFI_INVALID_DESCRIPTOR, status);
  }
}

int Statement::report(int stat, const char* message) const noexcept {
  // Any call fails once a kernel has stopped, and the kernel's message is the cause.
  if (!is_in_kernel()) {
    deliver_messages();
  }
  if (!has_stat) {
    // flang's runtime takes the message as a printf format.
    std::string plain = message;
    std::erase(plain, '%');
    _FortranAReportFatalUserError(plain.c_str(), file, line);
  }
  if (errmsg != nullptr && errmsg->base_addr != nullptr) {
    auto* text = static_cast<char*>(errmsg->base_addr);
    std::fill_n(text, errmsg->elem_len, ' ');
    std::copy_n(message, std::min(std::strlen(message), errmsg->elem_len), text);
  }
  return stat;
}

}  // namespace skr::cuf
