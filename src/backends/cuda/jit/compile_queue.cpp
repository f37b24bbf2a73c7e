#include "backends/cuda/jit/compile_queue.hpp"

#include <algorithm>
#include <utility>

#include "base/cores.hpp"
#include "base/exit.hpp"
#include "base/fork.hpp"
#include "base/parallel.hpp"
#include "base/standard_floats.hpp"

namespace skr::cuda {

std::shared_ptr<CompileQueue::Job> CompileQueue::add(std::function<std::string()> make) {
  const int most_threads = std::clamp(thread_count() / 2, 1, 8);
  auto job = std::make_shared<Job>(std::move(make));
  Lock lock(mutex_);
  waiting_.push_back(job);
  const auto start = [](void* self) -> void* {
    static_cast<CompileQueue*>(self)->serve();
    return nullptr;
  };
  if (pthread_t thread{};
      threads_ < std::min<int64_t>(most_threads, running_ + std::ssize(waiting_)) &&
      Cores::of_process().start_thread(start, this, thread)) {
    pthread_detach(thread);
    ++threads_;
    // A thread allocates as it starts, and this call is what holds off a fork meanwhile.
    has_news_.wait(lock, [&] { return started_ == threads_; });
  }
  has_work_.notify_one();
  return job;
}

void CompileQueue::run(Job& job, Lock& lock) {
  if (job.state_ != Job::State::Waiting) {
    return;
  }
  job.state_ = Job::State::Running;
  ++running_;
  lock.unlock();
  Job::State outcome = Job::State::Succeeded;
  try {
    static NoExit::Site site;
    const NoExit until_it_is_cached(site);
    until_it_is_cached.require("NVRTC");
    job.image_ = std::exchange(job.make_, {})();
  } catch (const std::exception&) {
    outcome = Job::State::Failed;  // a call that needs the kernel tries again, and reports why
  }
  lock.lock();
  job.state_ = outcome;
  --running_;
  has_news_.notify_all();
}

void CompileQueue::run_next(Lock& lock) {
  const std::shared_ptr<Job> job = std::move(waiting_.front());
  waiting_.pop_front();
  run(*job, lock);
}

void CompileQueue::serve() {
  pthread_setname_np(pthread_self(), "skerry-compile");
  const StandardFloats floats;
  {
    const Lock lock(mutex_);
    ++started_;
    has_news_.notify_all();
  }
  for (;;) {
    {
      Lock lock(mutex_);
      has_work_.wait(lock, [&] { return !waiting_.empty(); });
    }
    // A child's exit would take NVRTC apart in the middle of a compile.
    const NoFork no_fork;
    if (Lock lock(mutex_); !waiting_.empty()) {
      run_next(lock);
    }
  }
}

std::string CompileQueue::take(Job& job) {
  Lock lock(mutex_);
  run(job, lock);
  has_news_.wait(lock, [&] { return job.state_ != Job::State::Running; });
  return std::move(job.image_);
}

void CompileQueue::finish() {
  Lock lock(mutex_);
  while (!waiting_.empty()) {
    run_next(lock);
  }
  has_news_.wait(lock, [&] { return running_ == 0; });
}

}  // namespace skr::cuda
