#include "memory/stager.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "base/host_copy.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "base/settings.hpp"
#include "device/drain.hpp"
#include "memory/registry.hpp"

namespace skr {
namespace {

constexpr size_t chunk_bytes = 2 * MiB;
constexpr size_t max_lanes = 12;

struct FreeStaging {
  Device* device = nullptr;

  void operator()(std::byte* base) const noexcept {
    try {
      registry::free(base, Owner::Array);
    } catch (const std::exception&) {
      registry::free_when_idle(*device, base);
    }
  }
};
using Staging = std::unique_ptr<std::byte, FreeStaging>;

}  // namespace

struct Stager::Lane {
  struct Half {
    Staging buffer{nullptr, {}};
    std::shared_ptr<Event> moved;  ///< the device has finished with the buffer

    void wait() const {
      if (moved) {
        moved->synchronize();
      }
    }
  };

  StreamLease stream;
  std::array<Half, 2> halves;
};

/// Hands out a transfer's chunks to whichever lane asks next.
class Stager::Chunks {
 public:
  struct Chunk {
    size_t offset = 0;
    size_t bytes = 0;  ///< 0 when none is left
  };

  explicit Chunks(size_t bytes) : bytes_(bytes) {}

  Chunk next() {
    check_interrupt();
    const size_t offset = std::min(taken_.fetch_add(chunk_bytes), bytes_);
    return {offset, std::min(chunk_bytes, bytes_ - offset)};
  }

 private:
  const size_t bytes_;
  std::atomic<size_t> taken_ = 0;
};

Stager::Stager(Device& device, size_t pool_slot)
    : device_(device),
      pool_(device, MemoryKind::Pinned, pool_slot, ledger_,
            {[] { return std::numeric_limits<size_t>::max(); }, nullptr}) {}

Stager::~Stager() = default;

std::unique_ptr<Stager::Lane> Stager::take_lane() {
  {
    const std::scoped_lock lock(mutex_);
    if (!idle_lanes_.empty()) {
      std::unique_ptr<Lane> lane = std::move(idle_lanes_.back());
      idle_lanes_.pop_back();
      return lane;
    }
  }
  auto lane = std::make_unique<Lane>();
  lane->stream = device_.create_stream();
  for (Lane::Half& half : lane->halves) {
    half.buffer = Staging(pool_.allocate(chunk_bytes, *lane->stream, Owner::Array), {&device_});
  }
  return lane;
}

/// Runs `work(lane, chunks)` on several threads, with the lanes' copies ordered after the work now
/// on `stream` and before any later work there, even if it is interrupted.
template <class Work>
void Stager::run_lanes(size_t bytes, Stream& stream, const Work& work) {
  const size_t count =
      std::min({divide_up(bytes, 2 * chunk_bytes), max_lanes, static_cast<size_t>(thread_count())});
  std::vector<std::unique_ptr<Lane>> lanes(count);
  const Mark start = stream.mark();
  for (auto& lane : lanes) {
    lane = take_lane();
    lane->stream->wait_for(stream, start);
  }
  Chunks chunks(bytes);
  std::exception_ptr interruption;
  try {
    try {
      parallel_for(static_cast<int64_t>(count), 1, [&](int64_t begin, int64_t /*end*/) {
        work(*lanes[static_cast<size_t>(begin)], chunks);
      });
    } catch (const Error& error) {
      if (!is_interruption(error)) {
        throw;
      }
      interruption = std::current_exception();
    }
    for (auto& lane : lanes) {
      stream.wait_for(*lane->stream, lane->stream->mark());
      const std::scoped_lock lock(mutex_);
      idle_lanes_.push_back(std::move(lane));
    }
  } catch (...) {
    drain(device_);  // copies are enqueued that nothing else will wait for
    throw;
  }
  if (interruption) {
    std::rethrow_exception(interruption);
  }
}

void Stager::upload(std::byte* target, const std::byte* source, size_t bytes, Stream& stream) {
  if (bytes == 0) {
    return;
  }
  if (bytes <= chunk_bytes) {
    const Staging staging(pool_.allocate(bytes, stream, Owner::Array), {&device_});
    std::memcpy(staging.get(), source, bytes);
    device_.enqueue_copy(target, staging.get(), bytes, stream);
    return;
  }
  run_lanes(bytes, stream, [&](Lane& lane, Chunks& chunks) {
    for (size_t turn = 0;; ++turn) {
      const auto [offset, size] = chunks.next();
      if (size == 0) {
        return;
      }
      Lane::Half& half = lane.halves[turn % 2];
      half.wait();
      copy_streaming(half.buffer.get(), source + offset, size);
      finish_streaming();
      device_.enqueue_copy(target + offset, half.buffer.get(), size, *lane.stream);
      half.moved = lane.stream->record(false);
    }
  });
}

void Stager::download(std::byte* target, const std::byte* source, size_t bytes, Stream& stream) {
  if (bytes == 0) {
    return;
  }
  if (bytes <= chunk_bytes) {
    const Staging staging(pool_.allocate(bytes, stream, Owner::Array), {&device_});
    device_.enqueue_copy(staging.get(), source, bytes, stream);
    stream.synchronize();
    std::memcpy(target, staging.get(), bytes);
    return;
  }
  run_lanes(bytes, stream, [&](Lane& lane, Chunks& chunks) {
    Chunks::Chunk arriving;
    size_t turn = 0;
    do {
      const Chunks::Chunk next = chunks.next();
      if (next.bytes != 0) {
        Lane::Half& half = lane.halves[turn % 2];
        device_.enqueue_copy(half.buffer.get(), source + next.offset, next.bytes, *lane.stream);
        half.moved = lane.stream->record(false);
      }
      ++turn;
      if (arriving.bytes != 0) {
        const Lane::Half& half = lane.halves[turn % 2];
        half.wait();
        copy_streaming(target + arriving.offset, half.buffer.get(), arriving.bytes);
      }
      arriving = next;
    } while (arriving.bytes != 0);
    finish_streaming();
  });
}

void Stager::trim() {
  {
    std::unique_lock lock(mutex_);
    const auto lanes = std::exchange(idle_lanes_, {});
    lock.unlock();
  }
  pool_.trim();
}

}  // namespace skr
