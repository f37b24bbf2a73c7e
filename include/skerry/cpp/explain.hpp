// Descriptions of passes, for people to read.
#ifndef SKERRY_CPP_EXPLAIN_HPP
#define SKERRY_CPP_EXPLAIN_HPP

#include <string>
#include <utility>

#include "skerry/cpp/array.hpp"
#include "skerry/explain.h"

namespace skerry {

/// The passes that evaluating the array would take now. It runs nothing.
inline std::string explain(const Array& array) {
  return detail::result_of<const char*>(skr_explain, array.handle());
}

/// Calls `work`, and gives the passes that this thread ran meanwhile. Calls don't nest.
template <class Work>
std::string explain_run(Work&& work) {
  check(skr_explain_begin());
  try {
    std::forward<Work>(work)();
  } catch (...) {
    const char* unwanted = nullptr;
    [[maybe_unused]] const skr_status status = skr_explain_end(&unwanted);
    throw;
  }
  return detail::result_of<const char*>(skr_explain_end);
}

}  // namespace skerry

#endif
