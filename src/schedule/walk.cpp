#include "schedule/walk.hpp"

#include <algorithm>
#include <array>

#include "base/settings.hpp"

namespace skr {
namespace {

constexpr size_t largest_walked = 256 * MiB;
/// More than a stencil's boundary conditions reach, even with several layers of ghost cells.
constexpr int advances_of_a_loop = 8;
/// A loop that keeps reaching new strips will probably go on, so each counts as this many calls.
constexpr int64_t advance_weight = 8;

class Walk {
 public:
  void end() { *this = {}; }
  bool has_begun() const { return count_ > 0; }
  bool is_on_host() const { return has_begun() && calls_ > price_; }
  bool has(const Storage& storage) const { return place_of(storage) < count_; }

  /// Under the GraphLock. False if there is no room for another matrix.
  bool reach(Storage& storage, int64_t offset) {
    const size_t place = place_of(storage);
    if (place == count_) {
      if (count_ == matrices_.size()) {
        return false;
      }
      matrices_[count_++] = {&storage, offset, offset};
      price_ += storage.current().price_of_moving();
    }
    Matrix& matrix = matrices_[place];
    if (is_on_host()) {
      storage.walked_in_vain = calls_on_host_ < price_;
    } else if ((offset < matrix.lowest || offset > matrix.highest) &&
               ++matrix.advances > advances_of_a_loop && !storage.walked_in_vain) {
      calls_ += advance_weight - 1;
    }
    matrix.lowest = std::min(matrix.lowest, offset);
    matrix.highest = std::max(matrix.highest, offset);
    return true;
  }

  void count_call() { ++(is_on_host() ? calls_on_host_ : calls_); }

 private:
  struct Matrix {
    const Storage* storage = nullptr;  ///< only compared; making another that large ends the walk
    int64_t lowest = 0;                ///< of the strips' offsets
    int64_t highest = 0;
    int advances = 0;
  };

  size_t place_of(const Storage& storage) const {
    const auto known = std::span(matrices_).first(count_);
    return static_cast<size_t>(std::ranges::find(known, &storage, &Matrix::storage) -
                               known.begin());
  }

  std::array<Matrix, 16> matrices_{};
  size_t count_ = 0;
  int64_t price_ = 0;
  int64_t calls_ = 0;
  int64_t calls_on_host_ = 0;
};

thread_local Walk walk;

}  // namespace

bool is_movable(const Array& array) {
  return !array.backend().device().is_host() && !array.storage->by_hand() &&
         settings::device() == SKR_DEVICE_DEFAULT;
}

bool note_step(std::span<const Array> operands) {
  bool has_strips = false;
  bool can_follow = true;
  for (const Array& operand : operands) {
    if (!is_movable(operand)) {
      continue;
    }
    const GraphLock lock;
    const Node& node = operand.storage->current();
    const bool is_part = is_strip(operand.view, node);
    if (node.borrows > 0 || (is_part && node.bytes() > largest_walked)) {
      can_follow = can_follow && is_tiny(operand.view);
    } else if (!is_small(operand.view) ||
               (is_part && !walk.reach(*operand.storage, operand.view.offset))) {
      end_walk();
      return false;
    } else {
      has_strips = has_strips || is_part;
    }
  }
  if (has_strips) {
    walk.count_call();
  }
  return can_follow && walk.is_on_host();
}

bool walks_on_host(const Array& array) {
  if (!walk.is_on_host() || array.view.count() <= 1 || !is_small(array.view)) {
    return false;
  }
  const GraphLock lock;
  const Node& node = array.storage->current();
  return node.borrows == 0 && (!is_strip(array.view, node) || walk.has(*array.storage));
}

void end_walk() {
  if (walk.has_begun()) {
    walk.end();
  }
}

}  // namespace skr
