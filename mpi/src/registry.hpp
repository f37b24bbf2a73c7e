#pragma once

#include "skerry/mpi.h"
#include "split.hpp"

/// The channels and splits that the C ABI's handles stand for. MPI_Finalize ends them all.
namespace skr::mpi {

/// Collective the first time for each communicator.
std::shared_ptr<Channel> channel_of(MPI_Comm comm);

/// Collective. `describe` runs in a step, and may fail.
skr_mpi_split create_split(MPI_Comm comm, const std::function<Grid()>& describe);

void release_split(skr_mpi_split handle);

std::shared_ptr<Split> find_split(skr_mpi_split handle);

/// The same for a collective call, which a released handle fails on every rank.
std::shared_ptr<Split> find_split_together(skr_mpi_split handle);

}  // namespace skr::mpi
