#include "backends/cuda/jit/launcher.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/trace.hpp"

namespace skr::cuda {
namespace {

/// A kernel is ordered once its stand-ins have run this often, or for this long.
constexpr int runs_worth_tuning = 3;
constexpr double seconds_worth_tuning = 1e-3;
/// About what a compile takes. A loop could otherwise enqueue far more slow work than that.
constexpr double seconds_worth_waiting = 0.15;
/// What a multiprocessor takes for a unit of StandIn::work.
constexpr double seconds_of_work = 8e-10;
/// If no cache can keep the general kernel, a short program is better off without it.
constexpr int waits_without_a_cache = 8;

void trace_source(const Launch& launch) {
  if (trace::active()) [[unlikely]] {
    trace::add_source(generated_source(launch));
  }
}

StandIn if_memory_allows(const std::function<StandIn()>& make) {
  try {
    return make();
  } catch (const Error& error) {
    if (error.status() != SKR_ERROR_OUT_OF_MEMORY) {
      throw;
    }
    return {};  // the tuned kernel needs none
  }
}

}  // namespace

Launcher::Entry& Launcher::entry_for(const Launch& launch) {
  const std::scoped_lock lock(mutex_);
  return entries_[launch.key.bytes()];
}

void Launcher::load(Entry& entry, const Launch& launch, const std::string& image) {
  const CudaDevice::Scope cuda(device_);
  CUmod_st* module = nullptr;
  CUfunc_st* function = nullptr;
  cuda.check(cuda->module_load(&module, image.data()), "load a kernel");
  try {
    cuda.check(cuda->module_function(&function, module, "skerry_kernel"), "load a kernel");
    if (launch.shared_bytes > 0) {
      cuda.check(cuda->function_set(function, constants::max_dynamic_shared,
                                    static_cast<int>(launch.shared_bytes)),
                 "give a kernel its shared memory");
    }
  } catch (...) {
    cuda->module_unload(module);
    throw;
  }
  entry.function = function;
}

bool Launcher::load_if_made(Entry& entry, const Launch& launch) {
  if (entry.job && entry.job->has_succeeded()) {
    load_now(entry, launch);
  } else if (entry.function.load() == nullptr && !entry.was_looked_up) {
    if (const std::optional<std::string> image = compiler_().cached_image(
            launch.text(), device_.properties().architecture, launch.is_hasty)) {
      load(entry, launch, *image);
    }
    entry.was_looked_up = true;
  }
  return entry.function.load() != nullptr;
}

void Launcher::order(Entry& entry, const Launch& launch) {
  if (!entry.job) {
    entry.job =
        queue_.add([&compiler = compiler_(), text = launch.text(),
                    architecture = device_.properties().architecture, is_hasty = launch.is_hasty] {
          return compiler.image(text, architecture, is_hasty);
        });
  }
}

void Launcher::load_now(Entry& entry, const Launch& launch) {
  if (entry.function.load() != nullptr) {
    return;
  }
  const std::shared_ptr<CompileQueue::Job> job = std::exchange(entry.job, nullptr);
  std::string image = job ? queue_.take(*job) : "";
  if (image.empty()) {
    image = compiler_().image(launch.text(), device_.properties().architecture, launch.is_hasty);
  }
  load(entry, launch, image);
}

void Launcher::enqueue(Entry& entry, const Launch& launch, Stream& stream) {
  if (launch.blocks > std::numeric_limits<int32_t>::max()) {
    fail(SKR_ERROR_NOT_SUPPORTED, "the operation needs {} thread blocks, more than a launch allows",
         launch.blocks);
  }
  if (entry.function.load() == nullptr) [[unlikely]] {
    const std::scoped_lock lock(entry.mutex);
    load_now(entry, launch);
  }
  void* parameter = const_cast<void*>(launch.arguments.data());
  const CudaDevice::Scope cuda(device_);
  cuda.check(cuda->launch(entry.function.load(), static_cast<unsigned>(launch.blocks), 1, 1,
                          static_cast<unsigned>(launch.threads), 1, 1,
                          static_cast<unsigned>(launch.shared_bytes), native_of(stream), &parameter,
                          nullptr),
             "launch a kernel");
}

void Launcher::launch(std::span<const Launch> launches, Stream& stream) {
  SmallVector<Entry*, 20> entries;
  for (const Launch& launch : launches) {
    Entry& entry = entry_for(launch);
    entries.push_back(&entry);
    if (&entry != entries[0] && entry.function.load() == nullptr &&
        settings::tuning() != Tuning::Eager) [[unlikely]] {
      if (const std::scoped_lock lock(entry.mutex); !load_if_made(entry, launch)) {
        order(entry, launch);
      }
    }
  }
  for (size_t i = 0; i < launches.size(); ++i) {
    trace_source(launches[i]);
    enqueue(*entries[i], launches[i], stream);
  }
}

bool Launcher::has_general_kernel(const Launch& launch) {
  Entry& entry = entry_for(launch);
  const std::scoped_lock lock(entry.mutex);
  if (load_if_made(entry, launch)) {
    return true;
  }
  if (!entry.job && (++waits_ > waits_without_a_cache || Compiler::has_cache())) {
    order(entry, launch);
  }
  return false;
}

StandIn Launcher::choose(Entry& entry, const Launch& tuned, const std::function<StandIn()>& make) {
  if (const std::scoped_lock lock(entry.mutex); load_if_made(entry, tuned)) {
    return {};
  }
  StandIn stand_in = if_memory_allows(make);
  // Each is asked for, so that all that are missing get ordered.
  const auto is_missing = [&](const Launch& launch) { return !has_general_kernel(launch); };
  if (stand_in.launches.empty() || std::ranges::count_if(stand_in.launches, is_missing) > 0) {
    return {};
  }
  const std::scoped_lock lock(entry.mutex);
  entry.seconds += stand_in.work * seconds_of_work / device_.properties().multiprocessors;
  if (entry.seconds > seconds_worth_waiting || entry.function.load() != nullptr) {
    return {};
  }
  if (++entry.runs >= runs_worth_tuning || entry.seconds > seconds_worth_tuning) {
    order(entry, tuned);
  }
  return stand_in;
}

void Launcher::launch(std::span<const Launch> tuned, const std::function<StandIn()>& stand_in,
                      Stream& stream) {
  Entry& entry = entry_for(tuned[0]);
  const Tuning tuning = settings::tuning();
  StandIn general;
  if (tuning == Tuning::Never) [[unlikely]] {
    general = if_memory_allows(stand_in);
  } else if (tuning == Tuning::Background && entry.function.load() == nullptr) [[unlikely]] {
    general = choose(entry, tuned[0], stand_in);
  }
  for (const Launch& launch : general.launches) {
    enqueue(entry_for(launch), launch, stream);
  }
  for (const Launch& launch : tuned) {
    trace_source(launch);
    if (general.launches.empty()) {
      enqueue(entry, launch, stream);
    }
  }
}

void Launcher::finish_tuning() { queue_.finish(); }

}  // namespace skr::cuda
