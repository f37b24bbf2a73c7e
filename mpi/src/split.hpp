#pragma once

#include <map>
#include <memory>

#include "grid.hpp"
#include "transfer.hpp"

namespace skr::mpi {

/// A second name for an array whose handle stays the caller's.
Array shared(skr_array handle);

/// A grid on a channel, and the exchange of its halos.
class Split {
 public:
  /// Local. `number` is the same on every rank.
  Split(std::shared_ptr<Channel> channel, Grid grid, uint32_t number);

  Channel& channel() const { return *channel_; }
  const Grid& grid() const { return grid_; }
  const Box& own() const { return own_; }
  const Box& block() const { return block_; }

  /// Of a block, or of an array that is just those cells.
  Array own_cells(const Array& array) const;

  /// The start of a step's words.
  std::string call(const char* name) const;
  std::string call(const char* name, DType type) const;

  /// Collective. Gives a ticket for `end`.
  int64_t begin(skr_array handle);
  void end(int64_t ticket, skr_array handle);
  void exchange(skr_array handle) { end(begin(handle), handle); }

 private:
  Array checked_block(skr_array handle) const;

  std::shared_ptr<Channel> channel_;
  Grid grid_;
  uint32_t number_;
  Box own_;
  Box block_;
  Route halo_route_;
  int64_t tickets_ = 0;
  std::map<int64_t, Transfer> under_way_;
};

}  // namespace skr::mpi
