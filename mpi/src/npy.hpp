#pragma once

#include "split.hpp"

/// Collective. Rank 0 has the file, so the ranks need share no file system.
namespace skr::mpi {

Shape npy_shape(Channel& channel, const char* path);
Array load_npy(const Split& split, const char* path, Device device);
void save_npy(const Split& split, const char* path, skr_array block);

}  // namespace skr::mpi
