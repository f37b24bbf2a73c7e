#include <algorithm>
#include <numeric>

#include "backends/cpu/order/key_rows.hpp"
#include "backends/cpu/order/methods.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"

namespace skr::cpu {
namespace {

template <class T>
class TileWalker {
 public:
  TileWalker(const OrderPlan& plan, const portable::order::Walk& walk, const KeyRows& rows)
      : frame_(plan.frame),
        walk_(walk),
        rows_(rows),
        keys_(static_cast<size_t>(walk.elements())),
        places_(keys_.size()),
        ordinals_(keys_.size()) {}

  void run(int64_t number) {
    const auto tile = walk_.tile(frame_, number);
    const KeyRows::Patch patch{tile.volume,    tile.first[0], tile.first[1],
                               walk_.sides[1], tile.first[2], walk_.sides[2]};
    Key* keys = keys_.data();
    for (int64_t plane = 0; plane < walk_.inputs[0]; ++plane) {
      for (int64_t row = 0; row < walk_.inputs[1]; ++row, keys += walk_.inputs[2]) {
        rows_.load(patch, plane, row, reinterpret_cast<std::byte*>(keys));
      }
    }
    sort();
    auto pivot = static_cast<int32_t>(walk_.first_pivot);
    for (int64_t line = 0; line < walk_.lines(); ++line) {
      pivot =
          walk_.slide<T>(frame_, tile, line, keys_.data(), places_.data(), ordinals_.data(), pivot);
      check_interrupt();
    }
  }

 private:
  using Key = portable::order::Key<T>;

  /// By one byte of the keys after another, leaving out those in which all agree.
  void sort() {
    Key differences = 0;
    for (const Key key : keys_) {
      differences |= static_cast<Key>(key ^ keys_[0]);
    }
    std::iota(places_.begin(), places_.end(), 0);
    for (size_t shift = 0; shift < 8 * sizeof(Key); shift += 8) {
      const auto digit = [shift](Key key) { return static_cast<uint8_t>(key >> shift); };
      if (digit(differences) == 0) {
        continue;
      }
      std::array<uint32_t, 256> starts{};
      for (const Key key : keys_) {
        ++starts[digit(key)];
      }
      std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
      for (const int32_t place : places_) {
        ordinals_[starts[digit(keys_[static_cast<size_t>(place)])]++] = place;
      }
      places_.swap(ordinals_);
      check_interrupt();
    }
    int32_t ordinal = 0;
    for (const int32_t place : places_) {
      ordinals_[static_cast<size_t>(place)] = ordinal++;
    }
  }

  const portable::order::Frame& frame_;
  const portable::order::Walk& walk_;
  const KeyRows& rows_;
  std::vector<Key> keys_;
  std::vector<int32_t> places_;
  std::vector<int32_t> ordinals_;
};

}  // namespace

void filter_by_walking(const OrderPlan& plan) {
  constexpr int64_t elements_of_a_task = 8192;
  const WalkTables tables(plan);
  const KeyRows rows(plan, false);
  parallel_for(tables.tiles, 1 + elements_of_a_task / tables.walk.elements(),
               [&](int64_t begin, int64_t end) {
                 plan.with_element([&]<class T>(T) {
                   TileWalker<T> walker(plan, tables.walk, rows);
                   for (int64_t tile = begin; tile < end; ++tile) {
                     walker.run(tile);
                   }
                 });
               });
}

}  // namespace skr::cpu
