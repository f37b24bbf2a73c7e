#pragma once

#include "split.hpp"

/// Moving an array between its blocks and one rank. It goes a slab at a time, so that buffers stay
/// small. Everything here is collective, and the callbacks run on the root, inside a step.
namespace skr::mpi {

/// What all ranks have agreed on.
struct Passage {
  DType type = DType::f64;
  int root = 0;
  bool column_major = false;  ///< the order of the slabs
};

/// Makes each rank's block, halo included, from the arrays that `read` gives for the slabs.
Array deal(const Split& split, const Passage& passage, Device device,
           const std::function<Array(const Box&)>& read);

/// Fills the array that `room` gives for each slab from the ranks' own cells, and then calls `use`.
void collect(const Split& split, const Passage& passage, const Array& own,
             const std::function<Array(const Box&)>& room, const std::function<void()>& use);

Array scatter(const Split& split, skr_array whole, int root, Device device);
Array gather(const Split& split, skr_array block, int root, Device device);

}  // namespace skr::mpi
