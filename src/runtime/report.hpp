#pragma once

#include <string>

namespace skr {

/// What was found on this machine and what will be used, as `skerry info` prints it.
std::string describe_runtime();

}  // namespace skr
