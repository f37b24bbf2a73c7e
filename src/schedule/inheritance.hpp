#pragma once

#include <vector>

#include "graph/array.hpp"

/// What a forked child gets of the arrays that Skerry placed on a GPU, which it can't use.
namespace skr {

using Storages = std::vector<std::shared_ptr<Storage>>;

/// In the parent: evaluates the storages, and gives a host copy to each that lacks one, smallest
/// first, until `budget` bytes have been copied. It passes over any that fails.
void bequeath(Storages storages, int64_t budget);

/// In the child: moves the storage to the CPU, if the host has its contents. Throws std::bad_alloc.
void inherit(Storage& storage);

}  // namespace skr
