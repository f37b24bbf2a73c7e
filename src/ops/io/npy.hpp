#pragma once

#include "schedule/placement.hpp"

/// NumPy's .npy files, as skerry/exchange.h defines the calls.
namespace skr {

Array load_npy(Backends& backends, const char* path, skr_device device);
void save_npy(const char* path, const Array& array);

}  // namespace skr
