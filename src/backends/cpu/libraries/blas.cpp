#include "backends/cpu/libraries/blas.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "base/arithmetic.hpp"
#include "base/cores.hpp"
#include "base/error.hpp"
#include "base/fork.hpp"
#include "base/lists.hpp"
#include "base/resources.hpp"

namespace skr::cpu {
namespace {

/// The address space that OpenBLAS takes: for a caller's buffer, and for its code or for each of
/// its threads, with that thread's buffer, stack and heap.
constexpr int64_t call_bytes = 136 * MiB;
constexpr int64_t thread_bytes = call_bytes + 72 * MiB;

/// A BLAS starts a thread for each core that the thread which opens it may run on.
SharedLibrary open_for_the_cores() {
  const Cores& all = Cores::of_process();
  const bool all_fit = can_map(all.count() * thread_bytes) && can_start_threads(all.count() - 1);
  struct Restorer {
    ~Restorer() { own.enter(); }
    const Cores own = Cores::of_this_thread();
  } const restorer;
  (all_fit ? all : restorer.own.first()).enter();
  return {vector_of<std::string>("libopenblas.so.0", "libopenblasp.so.0", "libblas.so.3"),
          "there is no BLAS"};
}

}  // namespace

std::string Blas::install_command() {
  std::error_code error;
  return std::filesystem::exists("/usr/bin/dnf", error)
             ? "sudo dnf install openblas-threads"
             : "sudo apt-get install libopenblas0-pthread";
}

bool Blas::has_room_to_open() { return can_map(thread_bytes); }

bool Blas::has_room_for(int64_t callers) { return can_map(callers * thread_bytes); }

Blas::Blas() : library_(open_for_the_cores()) {
  library_.bind(f32, "sgemm_");
  library_.bind(f64, "dgemm_");
  library_.bind(cf32, "cgemm_");
  library_.bind(cf64, "zgemm_");
  int (*get_threading)() = nullptr;
  library_.bind_optional(get_threading, "openblas_get_parallel");
  library_.bind_optional(get_threads_, "openblas_get_num_threads");
  library_.bind_optional(set_threads_, "openblas_set_num_threads");
  if (get_threading != nullptr && get_threads_ != nullptr && set_threads_ != nullptr) {
    has_pool_ = get_threading() == 1;
    if (const std::optional<int> quota = cpu_quota(); quota && get_threads_() > *quota) {
      set_threads_(*quota);
    }
  }
  on_fork(nullptr, nullptr, nullptr);  // OpenBLAS's handler must not stop its threads in a call
}

const Blas* Blas::get() {
  static std::atomic<bool> was_tried = false;
  if (!can_map(was_tried ? call_bytes : thread_bytes)) {
    return nullptr;
  }
  static const Blas* const opened = []() -> const Blas* {
    try {
      return new Blas();
    } catch (const Error&) {
      return nullptr;
    }
  }();
  was_tried = true;
  return opened;
}

bool Blas::is_reference() const {
  std::error_code error;
  const std::string path = std::filesystem::canonical(library_.path(), error);
  const std::array makers{"openblas", "blis", "atlas", "mkl", "flexiblas"};
  return std::ranges::none_of(
      makers, [&](const char* maker) { return path.find(maker) != std::string::npos; });
}

std::string Blas::describe() {
  const Blas* blas = get();
  if (blas == nullptr) {
    return has_room_to_open() ? "none, so matrix products on the CPU are slow; install one with: " +
                                    install_command()
                              : "none, since ulimit leaves no room for one";
  }
  const char* (*configuration)() = nullptr;
  blas->library_.bind_optional(configuration, "openblas_get_config");
  if (configuration != nullptr) {
    const std::string_view words = configuration();
    return fmt::format("{}, {}", words.substr(0, words.find(' ', words.find(' ') + 1)),
                       blas->library_.path());
  }
  return blas->is_reference()
             ? fmt::format("the slow reference one, {}; install a fast one with: {}",
                           blas->library_.path(), install_command())
             : blas->library_.path();
}

}  // namespace skr::cpu
