#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "error.hpp"
#include "skerry/mpi.h"

namespace skr::mpi {

/// What skr_mpi_fail has left for this thread's next step.
std::optional<Error>& reported_failure();

/// Spins for about as long as `bytes` take to arrive, and then polls between short sleeps, which
/// leaves the core to the rank that is being waited for.
void wait_for(std::span<MPI_Request> requests, int64_t bytes = 0);

/// A duplicate of the user's communicator, on which the ranks keep in step.
///
/// Every call is made of steps, and every step ends in the same small allreduce. So whatever two
/// ranks are doing, their collectives match, and they can tell each other that they differ. Data
/// moves only straight after a step that all have passed.
class Channel {
 public:
  explicit Channel(MPI_Comm user);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  /// Doesn't wait. It takes one last step, which fails the call of any rank that goes on.
  ~Channel();

  /// Waits for the last steps of the channels that have ended.
  static void finish_leaving();

  MPI_Comm comm() const { return comm_; }
  int rank() const { return rank_; }
  int ranks() const { return ranks_; }

  /// Runs `work`, which doesn't communicate, and says what it did. Throws the same error on every
  /// rank if it threw on any, or if their words differ.
  void step(const std::function<std::string()>& work);

  void broadcast(void* data, size_t bytes, int root) const;

  /// Fills `all` with each rank's `bytes`, in order.
  void share(const void* mine, size_t bytes, void* all) const;

  void check_root(int root) const;

 private:
  Error broadcast(const Error& error, int root) const;
  [[noreturn]] void fail_to_match(const std::string& words) const;

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int ranks_ = 0;
  std::optional<int64_t> left_;  ///< a rank that takes no more steps
};

}  // namespace skr::mpi
