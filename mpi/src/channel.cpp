#include "channel.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <list>
#include <mutex>
#include <thread>

namespace skr::mpi {
namespace {

constexpr int64_t nobody = INT64_MAX;

/// A step gives every rank the least of each field.
struct Vote {
  int64_t failed = nobody;
  int64_t left = nobody;
  int64_t hash = 0;
  int64_t inverted_hash = 0;

  void begin(MPI_Comm comm, MPI_Request* request) {
    MPI_Iallreduce(MPI_IN_PLACE, this, sizeof(Vote) / sizeof(int64_t), MPI_INT64_T, MPI_MIN, comm,
                   request);
  }

  void count(MPI_Comm comm) {
    MPI_Request request = MPI_REQUEST_NULL;
    begin(comm, &request);
    wait_for({&request, 1});
  }
};

/// FNV-1a, which is the same in every process.
int64_t hash_of(const std::string& words) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : words) {
    hash = (hash ^ static_cast<uint8_t>(letter)) * 0x100000001b3;
  }
  return static_cast<int64_t>(hash);
}

struct Farewell {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  Vote vote;
};

struct Farewells {
  std::mutex mutex;
  std::list<Farewell> list;

  void drop_finished() {
    list.remove_if([](Farewell& farewell) {
      int is_done = 0;
      MPI_Test(&farewell.request, &is_done, MPI_STATUS_IGNORE);
      return is_done != 0 && MPI_Comm_free(&farewell.comm) == MPI_SUCCESS;
    });
  }
};

/// Never destroyed, since MPI_Finalize may be called from an exit handler.
Farewells& farewells() {
  static auto* const all = new Farewells;
  return *all;
}

}  // namespace

std::optional<Error>& reported_failure() {
  thread_local std::optional<Error> failure;
  return failure;
}

void wait_for(std::span<MPI_Request> requests, int64_t bytes) {
  using std::chrono::microseconds;
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  const microseconds patience(100 + bytes / 1000);
  for (;;) {
    int are_done = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &are_done, MPI_STATUSES_IGNORE);
    if (are_done != 0) {
      return;
    }
    if (const Clock::duration waited = Clock::now() - start; waited > patience) {
      std::this_thread::sleep_for(std::min<Clock::duration>(waited / 32, microseconds(200)));
    }
  }
}

Channel::Channel(MPI_Comm user) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (MPI_Comm_idup(user, &comm_, &request) != MPI_SUCCESS) {
    fail(SKR_ERROR_ARGUMENT, "MPI can't duplicate the communicator");
  }
  wait_for({&request, 1});
  // Ranks can't agree on a failure of MPI itself, so that ends the job instead of hanging it.
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &ranks_);
}

Channel::~Channel() {
  if (left_) {
    MPI_Comm_free(&comm_);
    return;
  }
  Farewells& all = farewells();
  const std::scoped_lock lock(all.mutex);
  Farewell& farewell = all.list.emplace_back();
  farewell.comm = comm_;
  farewell.vote.left = rank_;
  farewell.vote.begin(comm_, &farewell.request);
  all.drop_finished();
}

void Channel::finish_leaving() {
  Farewells& all = farewells();
  const std::scoped_lock lock(all.mutex);
  for (Farewell& farewell : all.list) {
    wait_for({&farewell.request, 1});
  }
  all.drop_finished();
}

void Channel::step(const std::function<std::string()>& work) {
  std::optional<Error> failure = std::exchange(reported_failure(), std::nullopt);
  std::string words;
  Vote vote;
  if (!left_) {
    try {
      words = failure ? "" : work();
    } catch (...) {
      failure = current_error();
    }
    vote.failed = failure ? rank_ : nobody;
    vote.hash = hash_of(words);
    vote.inverted_hash = ~vote.hash;
    vote.count(comm_);
    left_ = vote.left != nobody ? std::optional(vote.left) : std::nullopt;
  }
  if (left_) {
    fail(SKR_ERROR_ARGUMENT, "rank ", *left_,
         " has left: it finalized MPI or freed the communicator without making this call");
  }
  if (vote.failed != nobody) {
    const Error first =
        broadcast(failure.value_or(Error(SKR_OK, "")), static_cast<int>(vote.failed));
    fail(first.status(), "rank ", vote.failed, ": ", first.what());
  }
  if (vote.hash != ~vote.inverted_hash) {
    fail_to_match(words);
  }
}

void Channel::fail_to_match(const std::string& words) const {
  int64_t usual = hash_of(words);
  broadcast(&usual, sizeof usual, 0);
  Vote vote{.failed = hash_of(words) != usual ? rank_ : nobody};
  vote.count(comm_);
  const Error mine(SKR_ERROR_ARGUMENT, words);
  const Error first = broadcast(mine, 0);
  const Error other = broadcast(mine, static_cast<int>(vote.failed));
  fail(SKR_ERROR_ARGUMENT, "the ranks' calls differ: rank 0 has ", first.what(), ", but rank ",
       vote.failed, " has ", other.what());
}

Error Channel::broadcast(const Error& error, int root) const {
  struct {
    skr_status status;
    std::array<char, 8192> message;
  } parcel{error.status(), {}};
  std::string_view(error.what()).copy(parcel.message.data(), parcel.message.size() - 1);
  broadcast(&parcel, sizeof parcel, root);
  return {parcel.status, parcel.message.data()};
}

void Channel::broadcast(void* data, size_t bytes, int root) const {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(data, static_cast<int>(bytes), MPI_BYTE, root, comm_, &request);
  wait_for({&request, 1});
}

void Channel::share(const void* mine, size_t bytes, void* all) const {
  const int count = static_cast<int>(bytes);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(mine, count, MPI_BYTE, all, count, MPI_BYTE, comm_, &request);
  wait_for({&request, 1});
}

void Channel::check_root(int root) const {
  if (root < 0 || root >= ranks_) {
    fail(SKR_ERROR_ARGUMENT, "the root is ", root, ", but the ranks are 0 to ", ranks_ - 1);
  }
}

}  // namespace skr::mpi
