// Arrays that are split over MPI ranks. `mpi_bench stencil` times a large stencil, and
// `mpi_bench exchange` its halos. bench/mpi runs both on several numbers of ranks.
#include "skerry/mpi.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "measure.hpp"

namespace bench {
namespace {

using namespace skerry;

/// The median over several rounds of the slowest rank's seconds for one `work`.
double seconds_for(int repeats, const std::function<void()>& work) {
  std::vector<double> rounds(5);
  work();
  for (double& seconds : rounds) {
    synchronize();
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = now();
    for (int done = 0; done < repeats; ++done) {
      work();
    }
    synchronize();
    seconds = (now() - start) / repeats;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  std::ranges::sort(rounds);
  return rounds[rounds.size() / 2];
}

std::string counted(int64_t count, const char* noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

/// One process evaluates where several would exchange. In the last row that is only at the end, so
/// Skerry fuses as many steps as it likes.
void time_stencil(int rank, int ranks) {
  constexpr int64_t side = 4096, steps = 32;
  const Slice inner = Slice::range(1, -1), before = Slice::range(0, -2), after = Slice::from(2);
  const std::string contestant =
      counted(ranks, "rank") + " of " + counted(std::stoi(setting("threads")), "thread");
  for (const int64_t halo : {int64_t{1}, int64_t{8}, steps}) {
    const mpi::Split split(MPI_COMM_WORLD, {side, side}, {.halos = {halo}});
    const Array u = random_uniform(split.block_shape(), DType::f64, 1);
    split.exchange(u);
    const double seconds = seconds_for(1, [&] {
      for (int64_t done = 1; done <= steps; ++done) {
        u(inner, inner) =
            u(inner, inner) + 0.2 * (u(before, inner) + u(after, inner) + u(inner, before) +
                                     u(inner, after) - 4 * u(inner, inner));
        if (done % halo == 0) {
          ranks > 1 ? split.exchange(u) : void(u.eval());
        }
      }
    });
    require(std::abs(split.mean(u).item<double>() - 0.5) < 0.01, "the stencil gave wrong values");
    if (rank == 0) {
      report("heat equation on 4096² f64 (ms a step)", counted(halo, "step") + " between exchanges",
             contestant, 1e3 * seconds / steps);
    }
  }
}

void time_exchange(int rank, int ranks) {
  for (const auto& [shape, halo] : {std::pair{Shape{256, 256}, 1},
                                    {{4096, 4096}, 1},
                                    {{4096, 4096}, 8},
                                    {{256, 256, 256}, 1}}) {
    const mpi::Split split(MPI_COMM_WORLD, shape, {.halos = {halo}, .periodic = {true}});
    const Array u = zeros(split.block_shape(), DType::f64);
    split.own(u).assign(1);
    const double seconds = seconds_for(10, [&] { split.exchange(u); });
    require(static_cast<bool>(all(u == 1)), "an exchange left some of a halo unfilled");
    if (rank == 0) {
      report("periodic exchange of f64 (µs)",
             std::to_string(shape[0]) + (shape.size() == 2 ? "²" : "³") + ", halo " +
                 std::to_string(halo),
             counted(ranks, "rank"), 1e6 * seconds);
    }
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const std::string name = argc == 2 ? argv[1] : "";
  bench::require(name == "stencil" || name == "exchange", "usage: mpi_bench stencil|exchange");
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  (name == "stencil" ? bench::time_stencil : bench::time_exchange)(rank, ranks);
  MPI_Finalize();
} catch (const std::exception& error) {
  bench::require(false, error.what());
}
