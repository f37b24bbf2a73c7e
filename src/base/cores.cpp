#include "base/cores.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "base/arithmetic.hpp"

namespace skr {
namespace {

/// From the OpenMP runtime that the process has, if it has one.
template <class Function>
Function* openmp_function(const char* name) {
  void* found = dlsym(RTLD_DEFAULT, name);
  for (const char* runtime : {"libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so"}) {
    if (void* library = found == nullptr ? dlopen(runtime, RTLD_LAZY | RTLD_NOLOAD) : nullptr) {
      found = dlsym(library, name);
    }
  }
  return reinterpret_cast<Function*>(found);
}

}  // namespace

Cores Cores::of(pid_t thread) {
  Cores cores;
  sched_getaffinity(thread, sizeof sets_, cores.sets_.data());
  return cores;
}

void Cores::add_places_of_openmp() {
  const std::array variables{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};
  if (std::ranges::none_of(variables, [](const char* name) { return getenv(name) != nullptr; })) {
    return;
  }
  auto* count_places = openmp_function<int()>("omp_get_num_places");
  auto* count_cores = openmp_function<int(int)>("omp_get_place_num_procs");
  auto* list_cores = openmp_function<void(int, int*)>("omp_get_place_proc_ids");
  if (count_places == nullptr || count_cores == nullptr || list_cores == nullptr) {
    return;
  }
  for (int place = 0; place < count_places(); ++place) {
    std::vector<int> cores(static_cast<size_t>(count_cores(place)));
    list_cores(place, cores.data());
    for (const int core : cores) {
      CPU_SET_S(core, sizeof sets_, sets_.data());
    }
  }
}

const Cores& Cores::of_process() {
  static const Cores all = [] {
    Cores cores = of(getpid());
    const Cores own = of_this_thread();
    CPU_OR_S(sizeof sets_, cores.sets_.data(), cores.sets_.data(), own.sets_.data());
    cores.add_places_of_openmp();
    return cores;
  }();
  return all;
}

int Cores::count() const { return std::max(CPU_COUNT_S(sizeof sets_, sets_.data()), 1); }

Cores Cores::first() const {
  Cores one;
  for (size_t core = 0; core < 8 * sizeof sets_; ++core) {
    if (CPU_ISSET_S(core, sizeof sets_, sets_.data())) {
      CPU_SET_S(core, sizeof sets_, one.sets_.data());
      break;
    }
  }
  return one;
}

void Cores::enter() const { sched_setaffinity(0, sizeof sets_, sets_.data()); }

bool Cores::start_thread(void* (*work)(void*), void* argument, pthread_t& thread,
                         size_t stack_bytes) const {
  pthread_attr_t options;
  pthread_attr_init(&options);
  pthread_attr_setstacksize(&options, stack_bytes);
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) {
    sigdelset(&blocked, fault);
  }
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  const bool started = pthread_create(&thread, &options, work, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&options);
  if (started) {
    pthread_setaffinity_np(thread, sizeof sets_, sets_.data());
  }
  return started;
}

bool can_start_threads(int count) {
  const auto wait = [](void* gate) -> void* {
    const std::scoped_lock passing(*static_cast<std::mutex*>(gate));
    return nullptr;
  };
  std::vector<pthread_t> threads(static_cast<size_t>(count));
  std::mutex gate;
  size_t started = 0;
  {
    const std::scoped_lock shut(gate);
    while (started < threads.size() &&
           Cores::of_process().start_thread(wait, &gate, threads[started])) {
      ++started;
    }
  }
  for (size_t i = 0; i < started; ++i) {
    pthread_join(threads[i], nullptr);
  }
  return started == threads.size();
}

}  // namespace skr
