#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/fork.hpp"
#include "base/immortal.hpp"
#include "base/spin_lock.hpp"

namespace skr::api {

/// The live handles of one kind of object. Thread-safe.
///
/// A handle is the kind's tag, a slot's generation and the slot's number. A slot whose generations
/// have run out is never used again, so a released handle stays invalid for good.
///
/// Kind has `Object`, a `name` for messages, and a `tag` of its own.
template <class Kind>
class HandleTable {
 public:
  using Object = typename Kind::Object;

  [[gnu::noinline]] HandleTable() {
    on_fork([] { instance().lock_.lock(); }, [] { instance().lock_.unlock(); },
            [] { instance().lock_.unlock(); });
  }

  static uint64_t add(Object object) {
    HandleTable& table = instance();
    const std::scoped_lock lock(table.lock_);
    if (table.vacant_ == none) {
      table.add_slot();
    }
    const uint32_t number = table.vacant_;
    Slot& slot = table.slot_at(number);
    table.vacant_ = slot.next_vacant;
    slot.object.emplace(std::move(object));
    table.size_.store(size() + 1, std::memory_order_relaxed);
    return handle_of(slot, number);
  }

  /// A copy, which stays good if another thread releases the handle.
  static Object get(uint64_t handle) {
    HandleTable& table = instance();
    const std::scoped_lock lock(table.lock_);
    return table.find(handle);
  }

  /// Calls `use(object)` with the table locked, so it must be brief and mustn't use handles.
  template <class Use>
  static void inspect(uint64_t handle, const Use& use) {
    HandleTable& table = instance();
    const std::scoped_lock lock(table.lock_);
    use(std::as_const(table.find(handle)));
  }

  /// The same with the right to change it. It does nothing if the handle has been released.
  template <class Change>
  static void change(uint64_t handle, const Change& change) {
    HandleTable& table = instance();
    const std::scoped_lock lock(table.lock_);
    if (Object* object = table.find_live(handle)) {
      change(*object);
    }
  }

  /// The same as `inspect`, for `use(handle, object)` on each. Others may have turns in between.
  template <class Use>
  static void each(const Use& use) {
    HandleTable& table = instance();
    for (uint32_t number = 0;;) {
      const std::scoped_lock lock(table.lock_);
      do {
        if (number == table.slot_count_) {
          return;
        }
        if (const Slot& slot = table.slot_at(number); slot.object) {
          use(handle_of(slot, number), *slot.object);
        }
      } while (++number % page_slots != 0);
    }
  }

  static int64_t size() { return instance().size_.load(std::memory_order_relaxed); }

  /// Returns the object, so that it is destroyed outside the lock.
  static Object remove(uint64_t handle) {
    HandleTable& table = instance();
    const std::scoped_lock lock(table.lock_);
    Object object = std::move(table.find(handle));
    const auto number = static_cast<uint32_t>(handle);
    Slot& slot = table.slot_at(number);
    slot.object.reset();
    table.size_.store(size() - 1, std::memory_order_relaxed);
    if (++slot.generation < generations) {
      slot.next_vacant = std::exchange(table.vacant_, number);
    }
    return object;
  }

 private:
  static constexpr uint32_t none = ~uint32_t{0};
  static constexpr uint32_t generations = 1U << 24;

  struct Slot {
    std::optional<Object> object;
    uint32_t generation = 0;
    uint32_t next_vacant = none;
  };

  static constexpr uint32_t page_slots = 256;
  using Page = std::array<Slot, page_slots>;

  static HandleTable& instance() { return immortal<HandleTable>(); }

  static uint64_t handle_of(const Slot& slot, uint32_t number) {
    return uint64_t{Kind::tag} << 56 | uint64_t{slot.generation} << 32 | number;
  }

  Slot& slot_at(uint32_t number) { return (*pages_[number / page_slots])[number % page_slots]; }

  [[gnu::noinline]] void add_slot() {
    if (slot_count_ % page_slots == 0) {
      pages_.push_back(std::make_unique<Page>());
    }
    vacant_ = slot_count_++;
  }

  Object* find_live(uint64_t handle) {
    if (const auto number = static_cast<uint32_t>(handle); number < slot_count_) [[likely]] {
      if (Slot& slot = slot_at(number); slot.object && handle == handle_of(slot, number)) {
        return &*slot.object;
      }
    }
    return nullptr;
  }

  Object& find(uint64_t handle) {
    Object* object = find_live(handle);
    if (object == nullptr) {
      reject(handle);
    }
    return *object;
  }

  [[noreturn, gnu::noinline]] void reject(uint64_t handle) const {
    if (static_cast<uint32_t>(handle) >= slot_count_ || handle >> 56 != Kind::tag) {
      fail(SKR_ERROR_HANDLE, "{:#x} is not the handle of {}", handle, Kind::name);
    }
    fail(SKR_ERROR_HANDLE, "the handle {:#x} is stale: it was of {} that has been released", handle,
         Kind::name);
  }

  SpinLock lock_;
  std::vector<std::unique_ptr<Page>> pages_;
  uint32_t slot_count_ = 0;
  uint32_t vacant_ = none;
  std::atomic<int64_t> size_ = 0;
};

}  // namespace skr::api
