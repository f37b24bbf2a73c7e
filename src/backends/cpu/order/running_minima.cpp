// Down the columns, rows come in blocks as tall as the box, and a window is the end of one block
// and the start of the next (van Herk; Gil and Werman). Along a row that wouldn't vectorise, so
// there each sweep makes the windows up to four times as wide.
#include <algorithm>

#include "backends/cpu/order/key_rows.hpp"
#include "backends/cpu/order/methods.hpp"
#include "base/arithmetic.hpp"

namespace skr::cpu {
namespace {

class RunningMinima {
 public:
  RunningMinima(const OrderPlan& plan, const KeyRows& rows, int64_t columns)
      : rows_(rows),
        height_(plan.size(1)),
        width_(plan.size(2)),
        block_(height_ + 2, (columns + width_ - 1) * rows.column_bytes()) {}

  void operator()(const KeyRows::Patch& patch) {
    const int64_t bytes = (patch.columns + width_ - 1) * rows_.column_bytes();
    const auto least = [&](std::byte* to, const std::byte* a, const std::byte* b) {
      rows_.loops().least(std::array{a, b}, to, bytes);
    };
    std::byte* const running = block_[height_];
    std::byte* const result = block_[height_ + 1];
    for (int64_t row = 0; row < patch.rows + height_ - 1; ++row) {
      const int64_t at = row % height_;
      rows_.load(patch, 0, row, block_[at]);
      const bool is_due = row >= height_ - 1;
      if (height_ <= widest_step) {
        if (is_due) {
          rows_.loops().least(gather(height_, [&](int64_t i) { return block_[i]; }), result, bytes);
        }
      } else if (at == height_ - 1) {
        least(result, running, block_[at]);
        for (int64_t i = at - 1; i > 0; --i) {
          least(block_[i], block_[i], block_[i + 1]);
        }
      } else {
        least(running, at == 0 ? block_[0] : running, block_[at]);
        if (is_due) {
          least(result, running, block_[at + 1]);
        }
      }
      if (is_due) {
        widen(result, bytes);
        rows_.store(patch, row - height_ + 1, 0, patch.columns, result);
      }
    }
  }

 private:
  static constexpr int64_t widest_step = 4;

  template <class Row>
  std::span<const std::byte* const> gather(int64_t count, const Row& row) {
    for (int64_t i = 0; i < count; ++i) {
      operands_[static_cast<size_t>(i)] = row(i);
    }
    return {operands_.data(), static_cast<size_t>(count)};
  }

  void widen(std::byte* keys, int64_t bytes) {
    for (int64_t width = 1; width < width_; width *= widest_step) {
      const int64_t growth = std::min(width * widest_step, width_) - width;
      const auto shifted = [&](int64_t i) {
        return keys + std::min(i * width, growth) * rows_.column_bytes();
      };
      bytes -= growth * rows_.column_bytes();
      rows_.loops().least(gather(1 + divide_up(growth, width), shifted), keys, bytes);
    }
  }

  const KeyRows& rows_;
  int64_t height_;
  int64_t width_;
  KeyBuffer block_;
  std::array<const std::byte*, widest_step> operands_{};
};

}  // namespace

void filter_by_running_minima(const OrderPlan& plan) {
  const KeyRows rows(plan, true);
  const int64_t strip_bytes = std::clamp<int64_t>(256 * int64_t{KiB} / plan.size(1), 256, 8 * KiB);
  const int64_t columns =
      std::min(plan.extent(2), std::max(strip_bytes / rows.column_bytes(), 4 * plan.size(2)));
  rows.cover(std::max<int64_t>(8 * plan.size(1), 64), columns,
             [&] { return RunningMinima(plan, rows, columns); });
}

}  // namespace skr::cpu
