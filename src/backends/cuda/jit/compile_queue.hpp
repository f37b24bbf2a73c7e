#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

namespace skr::cuda {

/// Runs compiles on threads of its own, which make no call to the driver. A fork or an exit waits
/// for those that are running, and after an exit none starts. Thread-safe, and never destroyed.
class CompileQueue {
 public:
  class Job {
   public:
    explicit Job(std::function<std::string()> make) : make_(std::move(make)) {}

    bool has_succeeded() const { return state_ == State::Succeeded; }

   private:
    friend class CompileQueue;
    enum class State : uint8_t { Waiting, Running, Succeeded, Failed };

    std::function<std::string()> make_;
    std::atomic<State> state_ = State::Waiting;
    std::string image_;
  };

  /// If no thread can start, the job waits for one of the next two.
  std::shared_ptr<Job> add(std::function<std::string()> make);
  /// Waits for the job, or runs it here if it hasn't begun. Empty if it failed. Only once a job.
  std::string take(Job& job);
  /// Does the same for all, and leaves their images.
  void finish();

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// Unless it has begun.
  void run(Job& job, Lock& lock);
  void run_next(Lock& lock);
  void serve();

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_news_;
  std::deque<std::shared_ptr<Job>> waiting_;
  int running_ = 0;
  int threads_ = 0;
  int started_ = 0;
};

}  // namespace skr::cuda
