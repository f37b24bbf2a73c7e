#include "gpu_choice.hpp"

#include <atomic>
#include <cstdlib>
#include <string_view>

#include "skerry/cpp/create.hpp"

namespace skr::mpi {
namespace {

int rank_on_host(const Channel& channel) {
  MPI_Comm host = MPI_COMM_NULL;
  int rank = 0;
  MPI_Comm_split_type(channel.comm(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &rank);
  MPI_Comm_free(&host);
  return rank;
}

/// Asking for the default device would start the first GPU in every rank, so this runs a kernel.
bool is_usable(int gpu) {
  try {
    skerry::sequence({2}, 0.0, 1.0, skerry::cuda_device(gpu)).eval();
    return true;
  } catch (const Error& error) {
    if (error.status() == SKR_ERROR_DEVICE_LOST || error.status() == SKR_ERROR_INTERRUPTED) {
      throw;
    }
    return false;
  }
}

// Even one GPU is named, because `auto` would place small blocks on the CPU, and a result's last
// bits would then depend on the number of ranks.
void take_gpu(int nth) {
  const std::string setting = skerry::setting("device");
  const char* variable = std::getenv("SKERRY_DEVICE");
  // The setting reads "cuda:0" for both "cuda" and "cuda:0".
  const bool is_any_gpu =
      setting == "cuda:0" && variable != nullptr && std::string_view(variable) == "cuda";
  const int gpus = setting == "auto" || is_any_gpu ? skerry::gpu_count() : 0;
  for (int tried = 0; tried < gpus; ++tried) {
    if (const int gpu = (nth + tried) % gpus; is_usable(gpu)) {
      skerry::set_setting("device", text("cuda:", gpu));
      return;
    }
  }
}

}  // namespace

void choose_gpu(Channel& channel) {
  static std::atomic<bool> is_chosen = false;
  const int nth = rank_on_host(channel);
  channel.step([&] {
    if (!is_chosen) {
      take_gpu(nth);
      is_chosen = true;
    }
    return "its first use of the communicator";
  });
}

}  // namespace skr::mpi
