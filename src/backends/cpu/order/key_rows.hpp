#pragma once

#include <functional>
#include <vector>

#include "backends/cpu/order/order_loops.hpp"

namespace skr::cpu {

/// Reads a plan's image and writes its output as rows of keys.
class KeyRows {
 public:
  /// With `joins_channels`, a few channels lie side by side in each column of a row.
  KeyRows(const OrderPlan& plan, bool joins_channels);

  /// Some outputs of one plane.
  struct Patch {
    portable::order::Offsets volume;
    int64_t plane;
    int64_t top;
    int64_t rows;
    int64_t left;
    int64_t columns;
  };

  const OrderLoops& loops() const { return loops_; }
  int64_t column_bytes() const { return channels_ * bytes_; }

  /// Covers the outputs with patches of at most this size, on several threads. Each thread's share
  /// goes to a worker that `make_worker` gives.
  using Worker = std::function<void(const Patch&)>;
  void cover(int64_t rows, int64_t columns, const std::function<Worker()>& make_worker) const;

  /// A row of what the patch's windows read, counted from their first corner.
  void load(const Patch& patch, int64_t plane, int64_t row, std::byte* keys) const;
  /// `count` outputs, from a row and a column of the patch.
  void store(const Patch& patch, int64_t row, int64_t column, int64_t count,
             const std::byte* keys) const;

 private:
  void encode(int64_t offset, int64_t columns, std::byte* keys) const;
  void fill(int64_t columns, std::byte* keys) const;

  portable::order::Frame frame_;
  OrderLoops loops_;
  int64_t bytes_;
  int64_t channels_ = 1;
};

/// Room for rows of keys, with OrderLoops' padding.
class KeyBuffer {
 public:
  KeyBuffer(int64_t rows, int64_t bytes);

  std::byte* operator[](int64_t row) {
    return reinterpret_cast<std::byte*>(lines_.data()) + row * pitch_;
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  int64_t pitch_;
  std::vector<Line> lines_;
};

}  // namespace skr::cpu
