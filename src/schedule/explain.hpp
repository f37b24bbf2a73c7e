#pragma once

#include <string>

#include "graph/array.hpp"

namespace skr {

/// As skr_explain.
std::string explain(const Array& array);

}  // namespace skr
