#pragma once

#include <memory>

#include "backends/cpu/map/chains.hpp"
#include "backends/cpu/map/loops.hpp"
#include "plan/stencil_plan.hpp"

namespace skr::cpu {

/// Runs a stencil on one tile after another. It goes through a tile plane by plane and row by row,
/// and takes every step on one row before the next. So a value that only its own row reads stays in
/// the first-level cache, and the few planes kept of the others stay in the second. Each thread
/// makes its own.
class Sweeper {
 public:
  /// No tile has more rows or columns than this.
  Sweeper(const StencilPlan& plan, int64_t rows, int64_t columns);

  /// Stores the positions of a box.
  void sweep(const Box& tile);

 private:
  /// Consecutive columns of a step's row that lie inside a box.
  struct Run {
    int64_t at;
    int64_t column;
    int64_t length;
  };

  /// The planes or rows of the torus that a box spans.
  struct Span {
    bool has(int64_t index) const { return static_cast<uint64_t>(index - low) < extent; }

    int64_t low = 0;
    uint64_t extent = 0;
  };

  struct Region {
    bool has(int64_t plane, int64_t row) const { return planes.has(plane) && rows.has(row); }

    Span planes;
    Span rows;
    SmallVector<Run, 2> runs;
    bool fills_row = false;
  };

  struct Stage;

  struct Argument {
    const Stage* stage = nullptr;
    int age = 0;
    int64_t row = 0;    ///< ahead of the reader's
    int64_t bytes = 0;  ///< from the start of its row to the reader's first column
  };

  /// A live step. Each row of its values starts at its own first column.
  struct Stage {
    const Step* step = nullptr;
    const StencilPlan::Timing* timing = nullptr;
    Loop loop = nullptr;
    ChainLoop chain = nullptr;
    std::span<Link> links;
    /// Whose memory it writes: its own, or that of the kept Choose that alone reads it.
    const Stage* host = nullptr;
    int64_t bytes = 0;
    std::array<Argument, 3> arguments;
    /// Its register, or with a depth the rows of depth + 1 planes, one after another.
    std::byte* memory = nullptr;
    int64_t pitch = 0;
    /// Where each of those rows' values are: there, or in memory that doesn't change.
    const std::byte** rows = nullptr;
    int newest = 0;

    int64_t count = 0;
    Region needed;
    Region chosen;
    bool is_due = false;  ///< in this plane
    int64_t plane = 0;
    const std::byte* values = nullptr;
  };

  void find_hosts();
  void lay_out();
  Region region_of(uint16_t box, int64_t first, int64_t count) const;
  void enter(const Box& tile);
  const std::byte* find(const Argument& argument, int64_t row) const;
  void take_row(int64_t row, int64_t wrapped, int64_t rows_wanted);
  const std::byte* load(const Stage& stage, std::byte* out, int64_t wrapped) const;
  const std::byte* choose(const Stage& stage, std::byte* out, int64_t row, int64_t wrapped) const;
  bool is_ours(const std::byte* values) const;

  const StencilPlan& plan_;
  const Expression& expression_;
  const int64_t most_rows_;  ///< with the halo
  const int64_t most_columns_;
  Chains chains_;
  std::vector<Stage> stages_;  ///< by step
  std::vector<Stage*> order_;  ///< those that have work to do
  std::vector<Region> targets_;
  std::vector<const std::byte*> rows_;
  std::unique_ptr<std::byte[]> memory_;
  /// A row of zeros and the scalars' rows come first, and the part that changes starts here.
  std::byte* zeros_ = nullptr;
  std::byte* changing_ = nullptr;
  std::byte* end_ = nullptr;
};

}  // namespace skr::cpu
