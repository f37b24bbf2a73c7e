#include "api/arrays.hpp"

#include <algorithm>

#include "schedule/evaluate.hpp"

namespace skr::api {
namespace {

/// Decides how many new arrays there may be before the next packing. Packing is wasted on those
/// that are soon used again, or that only wait for a garbage collector, so then it leaves more.
struct Pace {
  int64_t room_after(int64_t packed_now, int64_t least) {
    constexpr int64_t most = 1 << 18;
    made += packed_now;
    if (const int64_t wasted = undone; wasted > least && wasted > made - made / 8) {
      room = std::min(2 * std::max(room, least), most);
      made = undone = 0;
    } else if (made > 8 * std::max(room, least)) {
      room = wasted < made / 2 ? room / 2 : room;
      made /= 2;
      undone = wasted / 2;
    }
    return std::max(room, least);
  }

  std::atomic<bool> is_packing = false;
  std::atomic<int64_t> undone = 0;
  int64_t made = 0;
  int64_t room = 0;
} pace;

}  // namespace

void Arrays::remove(uint64_t handle) {
  if (std::holds_alternative<Packed>(Table::remove(handle))) {
    --packed_;
    ++pace.undone;
  }
}

Storages Arrays::storages() {
  Storages all;
  Table::each([&](uint64_t /*handle*/, const Entry& entry) {
    if (const Array* array = std::get_if<Array>(&entry)) {
      all.push_back(array->storage);
    }
  });
  return all;
}

void Arrays::pack() noexcept {
  if (pace.is_packing.exchange(true)) {
    return;
  }
  int64_t count = 0;
  try {
    // The table's lock keeps other threads from coming to share a storage, but no pass may run
    // and nothing may be freed under it.
    std::vector<std::pair<uint64_t, NodePtr>> chosen;
    Table::each([&](uint64_t handle, const Entry& entry) {
      if (const Array* array = std::get_if<Array>(&entry); array && Packed::suits(*array)) {
        chosen.emplace_back(handle, array->storage->node());
      }
    });
    for (auto& [handle, node] : chosen) {
      if (is_pending(*node)) {
        try_to_evaluate(node);
      }
      Entry old;
      Table::change(handle, [&](Entry& entry) {
        if (std::optional<Packed> packed = Packed::of(std::get<Array>(entry))) {
          old = std::exchange(entry, std::move(*packed));
          ++packed_;
          ++count;
        }
      });
      node.reset();
    }
  } catch (const std::exception&) {
    count = 0;  // there was no memory to do it in
  }
  // The search goes through every handle, so a larger table is searched less often.
  const int64_t loose = Table::size() - packed_;
  pack_above_ = loose + std::max({pace.room_after(count, least_room), loose, Table::size() / 256});
  pace.is_packing = false;
}

void Arrays::unpack(uint64_t handle) {
  Entry made = Table::get(handle);
  const Packed* packed = std::get_if<Packed>(&made);
  if (packed == nullptr) {
    return;
  }
  if (Table::size() - packed_ > pack_above_) {
    pack();
  }
  Entry array = packed->unpacked();
  Table::change(handle, [&](Entry& entry) {
    // Another thread may have unpacked it, written to it and packed it again.
    if (const Packed* still = std::get_if<Packed>(&entry); still != nullptr && *still == *packed) {
      std::swap(entry, array);
      --packed_;
      ++pace.undone;
    }
  });
}

}  // namespace skr::api
