#pragma once

#include <atomic>
#include <variant>

#include "api/handle_table.hpp"
#include "ops/packed.hpp"
#include "schedule/inheritance.hpp"

namespace skr::api {

/// The handles of arrays. When a program keeps very many small ones, those that it isn't using are
/// packed, and the next use unpacks them. Thread-safe.
class Arrays {
 public:
  static uint64_t add(Array array) {
    const uint64_t handle = Table::add(std::move(array));
    if (Table::size() - packed_.load(std::memory_order_relaxed) >
        pack_above_.load(std::memory_order_relaxed)) [[unlikely]] {
      pack();
    }
    return handle;
  }

  /// Calls `use(array)` with the table locked, so it must be brief and mustn't use handles.
  template <class Use>
  static void inspect(uint64_t handle, const Use& use) {
    for (bool done = false;; unpack(handle)) {
      Table::inspect(handle, [&](const Entry& entry) {
        if (const Array* array = std::get_if<Array>(&entry)) [[likely]] {
          use(*array);
          done = true;
        }
      });
      if (done) {
        return;
      }
    }
  }

  /// A copy, which stays good if another thread releases the handle.
  static Array get(uint64_t handle) {
    Array copy;
    inspect(handle, [&](const Array& array) { copy = array; });
    return copy;
  }

  static void remove(uint64_t handle);

  /// Those of all the arrays that aren't packed, once for each handle.
  static Storages storages();

 private:
  using Entry = std::variant<Array, Packed>;
  struct Kind {
    using Object = Entry;
    static constexpr const char* name = "an array";
    static constexpr uint8_t tag = 0x1a;
  };
  using Table = HandleTable<Kind>;

  static constexpr int64_t least_room = 8192;

  static void pack() noexcept;
  static void unpack(uint64_t handle);

  static inline std::atomic<int64_t> packed_ = 0;
  static inline std::atomic<int64_t> pack_above_ = least_room;  ///< arrays that aren't packed
};

}  // namespace skr::api
