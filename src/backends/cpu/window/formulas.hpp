// Runs the formulas before and after a correlation on pieces of its rows, while they are in cache.
// Short rows go several to a tile.
#pragma once

#include <vector>

#include "backends/cpu/map/interpreter.hpp"
#include "plan/window_plan.hpp"

namespace skr::cpu {

class Producer {
 public:
  /// `in_order` says that the rows will mostly be asked for one after another.
  Producer(const WindowPlan& plan, bool in_order);

  /// Up to `tile_capacity` elements of a row of the image. They last until the next call.
  const std::byte* run(int64_t item, int64_t y, int64_t x, int64_t count);

  /// One element, for a caller that will want its neighbours too.
  const std::byte* element(int64_t item, int64_t y, int64_t x);

 private:
  const WindowPlan& plan_;
  const int64_t rows_at_once_;
  Interpreter interpreter_;
  /// What the interpreter holds.
  int64_t item_ = -1;
  Tile tile_;
};

class Consumer {
 public:
  explicit Consumer(const WindowPlan& plan);

  /// Takes outputs from (y, x) along a row.
  void take(int64_t item, int64_t y, int64_t x, const std::byte* line, int64_t count);

  /// Runs the short rows that are waiting for more.
  void flush();

 private:
  const WindowPlan& plan_;
  Interpreter interpreter_;
  int64_t item_ = -1;
  Tile tile_;
  std::vector<std::byte> waiting_;
};

}  // namespace skr::cpu
