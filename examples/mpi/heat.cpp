// Solves the heat equation on a plate that is split over MPI ranks, and saves the temperatures. The
// file is the same for any number of ranks.
//
//   mpirun -n 4 build/bin/mpi_heat_example plate.npy
#include <iostream>
#include <skerry/mpi.hpp>

namespace {

using skerry::Array;
using skerry::Slice;

constexpr int64_t rows = 1201, columns = 997, steps = 400, halo = 8;

/// The same code as for one process. It leaves the array's edges alone: at the plate's edge they
/// are the boundary condition, and elsewhere they go stale, one more layer with each step.
void step(const Array& u) {
  const Slice inner = Slice::range(1, -1), before = Slice::range(0, -2), after = Slice::from(2);
  u(inner, inner) += 0.2 * (u(before, inner) + u(after, inner) + u(inner, before) +
                            u(inner, after) - 4 * u(inner, inner));
}

void solve(const char* path, bool reports) {
  const skerry::mpi::Split split(MPI_COMM_WORLD, {rows, columns}, {.halos = {halo}});
  const skerry::Shape start = split.block_start(), shape = split.block_shape();

  // A hot edge, and a warm disc that lies across the blocks.
  const Array i = skerry::sequence({shape[0], 1}, start[0]);
  const Array j = skerry::sequence({1, shape[1]}, start[1]);
  const Array in_disc = square(i - rows / 2) + square(j - columns / 2) < 300 * 300;
  const Array u = select(j == 0, 100.0, in_disc * 50.0);

  for (int64_t done = 1; done <= steps; ++done) {
    step(u);
    if (done % halo == 0) {
      split.exchange(u);
    }
  }

  split.save_npy(path, u);
  const auto mean = split.mean(u).item<double>();
  if (reports) {
    std::cout << "mean temperature " << mean << ", from " << split.parts()[0] << " x "
              << split.parts()[1] << " blocks\n";
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int status = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try {
    if (argc != 2) {
      throw std::invalid_argument("usage: mpirun -n N mpi_heat_example OUT.npy");
    }
    solve(argv[1], rank == 0);
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    status = 1;
  }
  MPI_Finalize();
  return status;
}
