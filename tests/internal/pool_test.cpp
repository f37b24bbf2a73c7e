#include "memory/pool.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <thread>

#include "base/error.hpp"
#include "internal/simulated_device.hpp"
#include "memory/foreign_memory.hpp"
#include "memory/registry.hpp"

namespace skr {
namespace {

using testing::IsEmpty;
using testing::Not;

struct Rig {
  explicit Rig(MemoryKind kind = MemoryKind::Device, size_t capacity = 4096 * MiB,
               uint64_t seed = 1)
      : device(capacity, seed),
        pool(device, kind, 0, ledger, {[] { return ~size_t{0}; }, nullptr}) {}

  /// Allocates, and uses the block in every way that is allowed at once.
  std::byte* take(size_t bytes, Stream& stream) {
    std::byte* base = pool.allocate(bytes, stream, Owner::User);
    if (pool.kind() != MemoryKind::Device) {
      device.touch(base, bytes, nullptr);
    }
    device.touch(base, bytes, &stream);
    return base;
  }

  SimulatedDevice device;
  Ledger ledger;
  Pool pool;
};

size_t log_uniform(std::mt19937_64& random, double least, double most) {
  return static_cast<size_t>(least *
                             std::pow(most / least, std::uniform_real_distribution()(random)));
}

/// Threads allocate, hand over and free each other's blocks on every kind of stream, while streams
/// come and go, in too little memory for them all.
class RandomProgram {
 public:
  RandomProgram(Rig& rig, uint64_t seed) : rig_(rig), seed_(seed) {}

  void run(int thread_count) {
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<size_t>(thread_count));
    for (int i = 0; i < thread_count; ++i) {
      threads.emplace_back([this, i] { work(seed_ * 100 + static_cast<uint64_t>(i)); });
    }
    threads.clear();
    for (const auto& [base, bytes] : idle_) {
      registry::free(base, Owner::User);
    }
  }

 private:
  using Held = std::pair<std::byte*, size_t>;

  void work(uint64_t seed) {
    std::mt19937_64 random(seed);
    SimulatedDevice& device = rig_.device;
    StreamLease owned = device.create_stream();
    void* bare = device.create_foreign_stream();
    void* wrapped = device.create_foreign_stream();
    StreamLease wrapper(device.find_stream(wrapped));
    for (int step = 0; step < 1500; ++step) {
      const std::array streams{owned->shared_from_this(), wrapper->shared_from_this(),
                               device.find_stream(bare), device.find_stream(nullptr),
                               device.per_thread_stream()->shared_from_this()};
      Stream& stream = *streams[random() % streams.size()];
      const uint64_t action = random() % 100;
      if (action < 42) {
        allocate(log_uniform(random, 1, random() % 10 == 0 ? 60e6 : 2e6), stream);
      } else if (action < 96) {
        use_and_maybe_free(random, stream, action);
      } else if (action == 96) {
        owned = device.create_stream();
      } else if (action == 97) {
        device.destroy_foreign_stream(std::exchange(bare, nullptr));
        bare = device.create_foreign_stream();
      } else if (action == 98) {
        wrapper = {};
        device.destroy_foreign_stream(wrapped);
        wrapped = device.create_foreign_stream();
        wrapper = StreamLease(device.find_stream(wrapped));
      } else if (random() % 4 == 0) {
        rig_.pool.trim();
      }
    }
  }

  void allocate(size_t bytes, Stream& stream) {
    try {
      std::byte* base = rig_.take(bytes, stream);
      const std::scoped_lock lock(mutex_);
      const auto after = live_.lower_bound(base);
      EXPECT_TRUE(after == live_.end() || base + bytes <= after->first);
      EXPECT_TRUE(after == live_.begin() ||
                  std::prev(after)->first + std::prev(after)->second <= base);
      live_[base] = bytes;
      idle_.emplace_back(base, bytes);
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), SKR_ERROR_OUT_OF_MEMORY) << error.what();
    }
  }

  void use_and_maybe_free(std::mt19937_64& random, Stream& stream, uint64_t action) {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      return;
    }
    std::swap(idle_[random() % idle_.size()], idle_.back());
    const auto [base, bytes] = idle_.back();
    idle_.pop_back();
    lock.unlock();
    if (action < 68) {
      std::byte* inside = base + random() % bytes;
      registry::set_stream(inside, stream, Owner::User);
      rig_.device.touch(base, bytes, &stream);
      const PointerInfo info = registry::find(inside).value_or(PointerInfo());
      EXPECT_TRUE(info.base == base && info.bytes == bytes && info.stream.get() == &stream);
    }
    lock.lock();
    if (action < 55) {
      idle_.emplace_back(base, bytes);
      return;
    }
    live_.erase(base);
    lock.unlock();
    registry::free(base, Owner::User);
  }

  Rig& rig_;
  const uint64_t seed_;
  std::mutex mutex_;
  std::map<std::byte*, size_t> live_;
  std::vector<Held> idle_;  // that no thread is working on
};

TEST(Pool, NeverReusesMemoryBeforeItsLastWork) {
  for (uint64_t seed = 1; seed <= 24; ++seed) {
    Rig rig(seed % 3 == 0 ? MemoryKind::Pinned : MemoryKind::Device,
            (seed % 2 == 0 ? 96 : 2048) * MiB, seed);
    RandomProgram(rig, seed).run(seed % 4 == 0 ? 1 : 4);
    rig.pool.trim();
    ASSERT_THAT(rig.device.violations(), IsEmpty()) << "seed " << seed;
    ASSERT_EQ(rig.pool.usage().live, 0);
    ASSERT_EQ(rig.device.mapped_bytes(), 0U) << "free blocks didn't all coalesce";
  }
}

TEST(Pool, TheSimulationNoticesMissingWaits) {
  Rig rig(MemoryKind::Device, 96 * MiB);
  rig.device.drop_waits();
  RandomProgram(rig, 1).run(1);
  EXPECT_THAT(rig.device.violations(), Not(IsEmpty()));
}

TEST(Pool, AMergedBlockWaitsForEveryStreamThatUsedAPartOfIt) {
  for (const bool broken : {false, true}) {
    Rig rig(MemoryKind::Device, 2 * MiB);
    const std::array streams{rig.device.create_stream(), rig.device.create_stream(),
                             rig.device.create_stream()};
    std::byte* pin = rig.take(8 * KiB, *streams[1]);
    std::byte* first = rig.take(900 * KiB, *streams[0]);
    std::byte* second = rig.take(900 * KiB, *streams[1]);
    registry::free(first, Owner::User);
    registry::free(second, Owner::User);
    if (broken) {
      rig.device.drop_waits();
    }
    EXPECT_EQ(rig.take(1800 * KiB, *streams[2]), first);
    EXPECT_EQ(rig.device.violations().empty(), !broken);
    registry::free(pin, Owner::User);
  }
}

TEST(Pool, TheFastPathNeverEntersTheDriver) {
  Rig rig;
  const StreamLease stream = rig.device.create_stream();
  const StreamLease other = rig.device.create_stream();
  for (const size_t bytes : {size_t{100}, 100 * KiB, 100 * MiB}) {
    registry::free(rig.take(bytes, *stream), Owner::User);
    std::byte* handed = rig.take(bytes, *other);
    registry::set_stream(handed, *stream, Owner::User);
    registry::free(rig.take(bytes, *stream), Owner::User);
    const int64_t before = rig.device.driver_calls();
    registry::free(rig.take(bytes, *stream), Owner::User);
    registry::free(handed, Owner::User);
    EXPECT_EQ(rig.device.driver_calls(), before);
  }
}

TEST(Pool, ReservesLittleMoreThanItsPeakUnderRandomReplacement) {
  Rig rig;
  std::mt19937_64 random(7);
  std::vector<std::byte*> blocks(4000);
  for (int step = 0; step < 400'000; ++step) {
    std::byte*& block = blocks[step < 4000 ? step : random() % blocks.size()];
    if (block != nullptr) {
      registry::free(block, Owner::User);
    }
    block = rig.pool.allocate(log_uniform(random, 256, 4 * MiB), rig.device.default_stream(),
                              Owner::User);
  }
  EXPECT_LE(static_cast<double>(rig.device.mapped_bytes()),
            1.25 * static_cast<double>(rig.ledger.peak()));
}

TEST(Pool, KeptRowsDoNotPinTheRegionsOfTheArraysThatTheyCameFrom) {
  Rig rig;
  const auto stream = rig.device.create_stream();
  std::vector<std::byte*> arrays;
  std::vector<std::byte*> rows;
  for (int i = 0; i < 50; ++i) {
    arrays.push_back(rig.take(8'000'000, *stream));
    rows.push_back(rig.take(80'000, *stream));
  }
  for (std::byte* array : arrays) {
    registry::free(array, Owner::User);
  }
  rig.pool.trim();
  EXPECT_LE(rig.pool.usage().reserved, 32 * MiB);
  for (std::byte* row : rows) {
    registry::free(row, Owner::User);
  }
}

TEST(Pool, WhenNoMoreCanBeMappedABlockTakesAnyRoomThatIsLeft) {
  Rig rig(MemoryKind::Device, 8 * MiB);
  const auto stream = rig.device.create_stream();
  std::byte* large = rig.take(7 * MiB, *stream);
  for (const size_t bytes : {1, 4096, 50'000}) {
    std::byte* first = rig.take(bytes, *stream);
    std::byte* second = rig.take(bytes, *stream);
    EXPECT_EQ(registry::find(second + bytes - 1).value_or(PointerInfo()).bytes, bytes);
    registry::free(first, Owner::User);
    registry::free(second, Owner::User);
  }
  EXPECT_EQ(rig.pool.usage().live, 7 * MiB);
  registry::free(large, Owner::User);
}

TEST(Pool, ASizeZeroRegistrationIsDroppedWhenMemoryIsMappedOverIt) {
  Rig rig;
  Stream& stream = rig.device.default_stream();
  std::byte* stale = nullptr;
  rig.device.on_map = [&](std::byte* base) {
    stale = base + MiB;
    foreign_memory().set_stream(stale, stream.shared_from_this());
    EXPECT_TRUE(registry::find(stale));
  };
  registry::free(rig.take(100, stream), Owner::User);
  ASSERT_NE(stale, nullptr);
  EXPECT_FALSE(registry::find(stale));
}

TEST(Pool, ARegistrationJustPastAMappedRangeIsKept) {
  Rig rig;
  std::array<std::byte, 8> memory{};
  registry::set_stream(&memory[4], rig.device.default_stream(), Owner::User);
  foreign_memory().forget_range(memory.data(), 4);
  EXPECT_TRUE(registry::find(&memory[4]));
  foreign_memory().forget_range(memory.data(), 5);
  EXPECT_FALSE(registry::find(&memory[4]));
}

}  // namespace
}  // namespace skr
