// Several steps of a stencil in one pass, bound by memory until there are about six of them.
//
// A warp takes a strip of columns, a few for each thread, and sweeps along the first axis. It keeps
// the planes that later steps need in registers, and gets its neighbours' columns by shuffles.
// Where rows depend on each other, a block's warps take consecutive rows and trade them through
// shared memory. The edges of a tile go wrong as the steps go on, which is what its halo is for.
#pragma once

#include "backends/cuda/map/expression.cuh"

namespace skr::portable {

template <class Program>
struct StencilArguments {
  typename Program::Frame frame;
  Sweep sweep;
  /// Each lead from the least to the most, modulo the first extent.
  i64 leads[Program::most_lead - Program::least_lead + 1];
};

/// One value at a thread's positions in a plane.
template <class T, int count>
struct CellsOf {
  T at[count];
};

#define SKR_EACH _Pragma("unroll") for (int i = 0; i < rows * width; ++i)

/// Makes each kept plane one older.
template <class Cells, int depth>
inline void age(Cells (&kept)[depth], const Cells& newest) {
#pragma unroll
  for (int i = depth - 1; i > 0; --i) {
    kept[i] = kept[i - 1];
  }
  kept[0] = newest;
}

template <class Program>
class Stencil {
 public:
  using Index = typename Program::Index;
  using Frame = typename Program::Frame;
  static constexpr int rows = Program::rows;
  static constexpr int width = Program::width;
  static constexpr int cells = rows * width;
  static constexpr u32 every_cell = (1U << cells) - 1;

  template <class T>
  using Cells = CellsOf<T, cells>;

  /// A block's rows of one value, in the plane that is being written and the one before.
  template <class T>
  using Traded = Lanes<T, width>[2][Program::warps * rows][32];

  Stencil(const StencilArguments<Program>& arguments, i32 tile)
      : frame(arguments.frame), arguments_(arguments) {
    const Sweep& sweep = arguments.sweep;
    const i32 line = sweep.strips.quotient(tile);
    const i32 chunk = sweep.bands.quotient(line);
    const i32 band = line - chunk * i32(sweep.bands.value);
    const i32 strip = tile - line * i32(sweep.strips.value);
    const int row = Program::is_coupled ? int(threadIdx.x / 32) * rows - Program::above : 0;
    const int column = int(threadIdx.x % 32) * width - Program::left;
    const Index y = Index(sweep.low[1]) + Index(band) * Program::stored_rows + row;
    const Index x = Index(sweep.low[2]) + Index(strip) * Program::stored_columns + column;
#pragma unroll
    for (int i = 0; i < cells; ++i) {
      const int r = i / width;
      const int c = i % width;
      y_[r] = wrap(y + r, 1);
      x_[c] = Program::keeps_groups && c > 0 ? x_[0] + c : wrap(x + c, 2);
      const bool is_stored = u32(row + r) < Program::stored_rows && y + r < Index(sweep.high[1]) &&
                             u32(column + c) < Program::stored_columns &&
                             x + c < Index(sweep.high[2]);
      stored_ |= u32(is_stored) << i;
    }
    first_ = Index(sweep.low[0]) + Index(chunk) * Index(sweep.planes);
    const Index left = Index(sweep.high[0]) - first_;
    planes_ = left < Index(sweep.planes) ? left : Index(sweep.planes);
    now_ = ahead_ = wrap(first_ - Program::run_up, 0);
  }

  /// A bit for each of the thread's positions that lies in the box's rows and columns.
  u32 cells_in(int box) const {
    const BoxOf<3>& limits = frame.boxes[box - 1];
    u32 mask = 0;
#pragma unroll
    for (int i = 0; i < cells; ++i) {
      mask |= u32(limits.has(1, y_[i / width]) && limits.has(2, x_[i % width])) << i;
    }
    return mask;
  }

  /// The mask if a plane lies in the box, and otherwise 0.
  u32 within(int box, Index plane, u32 mask) const {
    return frame.boxes[box - 1].has(0, plane) ? mask : 0;
  }
  Index plane(int lead) const { return moved(now_, lead); }
  /// The same for a store, whose planes never wrap.
  Index stored_plane(int lead) const { return first_ + time_ + lead; }
  /// The same for the loads, which run further ahead.
  Index coming_plane(int lead) const { return moved(ahead_, lead); }

  /// With `is_aligned`, a thread's columns are one access. `needed` is a part of `allowed`.
  template <bool is_aligned, class T>
  void load(Cells<T>& to, int operand, Index z, u32 allowed, u32 needed) const {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const T* from = element<T>(frame.operands[operand].origin, 0);
      if (is_aligned && row_of(allowed, r) == row_of(every_cell, 0)) {
        if (row_of(needed, r) != 0) {
          const auto group =
              *reinterpret_cast<const Lanes<T, width>*>(from + (offset(operand, z, r) + x_[0]));
#pragma unroll
          for (int c = 0; c < width; ++c) {
            to.at[r * width + c] = group.lane[c];
          }
        }
        continue;
      }
#pragma unroll
      for (int c = 0; c < width; ++c) {
        if (needed >> (r * width + c) & 1) {
          to.at[r * width + c] = from[offset(operand, z, r) + x_[c] * stride(operand, 2)];
        }
      }
    }
  }

  void count(Cells<i64>& to, int operand, Index z) const {
#pragma unroll
    for (int i = 0; i < cells; ++i) {
      to.at[i] = frame.operands[operand].origin +
                 (offset(operand, z, i / width) + x_[i % width] * stride(operand, 2));
    }
  }

  /// Stores the plane that is `lead` ahead, where it belongs to this tile.
  template <bool is_aligned, class T>
  void store(const Cells<T>& from, int operand, int lead, u32 mask) const {
    const Index own = time_ + lead;
    mask = own >= 0 && own < planes_ ? mask & stored_ : 0;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      T* to = element<T>(frame.operands[operand].origin, 0);
      if (is_aligned && row_of(mask, r) == row_of(every_cell, 0)) {
        Lanes<T, width> group;
#pragma unroll
        for (int c = 0; c < width; ++c) {
          group.lane[c] = from.at[r * width + c];
        }
        *reinterpret_cast<Lanes<T, width>*>(to + (offset(operand, first_ + own, r) + x_[0])) =
            group;
        continue;
      }
#pragma unroll
      for (int c = 0; c < width; ++c) {
        if (mask >> (r * width + c) & 1) {
          to[offset(operand, first_ + own, r) + x_[c] * stride(operand, 2)] =
              from.at[r * width + c];
        }
      }
    }
  }

  template <class T>
  static T from_lanes_ahead(T own, int lanes) {
    if constexpr (is_complex<T>) {
      return {from_lanes_ahead(own.re, lanes), from_lanes_ahead(own.im, lanes)};
    } else {
      using Word = Choose<(sizeof(T) < 4), i32, T>;
      return lanes > 0 ? T(__shfl_down_sync(~0U, Word(own), lanes))
                       : T(__shfl_up_sync(~0U, Word(own), -lanes));
    }
  }

  /// The value `distance` columns ahead.
  template <int distance, class T>
  static Cells<T> beside(const Cells<T>& value) {
    Cells<T> result;
#pragma unroll
    for (int i = 0; i < cells; ++i) {
      const int column = i % width + distance;
      const int lanes = column >= 0 ? column / width : -((width - 1 - column) / width);
      const T own = value.at[i / width * width + column - lanes * width];
      result.at[i] = lanes == 0 ? own : from_lanes_ahead(own, lanes);
    }
    return result;
  }

  /// Shows a value's rows to the block, for its next plane.
  template <class T>
  void offer(Traded<T>& traded, const Cells<T>& value) const {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      Lanes<T, width> group;
#pragma unroll
      for (int c = 0; c < width; ++c) {
        group.lane[c] = value.at[r * width + c];
      }
      traded[time_ & 1][threadIdx.x / 32 * rows + r][threadIdx.x % 32] = group;
    }
  }

  /// The value `distance` rows ahead, which was offered a plane ago.
  template <int distance, class T>
  Cells<T> across(const Traded<T>& traded, const Cells<T>& value) const {
    Cells<T> result;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const bool is_own = r + distance >= 0 && r + distance < rows;
      const u32 row = (threadIdx.x / 32 * rows + r + distance) % (Program::warps * rows);
      const auto group = is_own ? Lanes<T, width>() : traded[~time_ & 1][row][threadIdx.x % 32];
#pragma unroll
      for (int c = 0; c < width; ++c) {
        result.at[r * width + c] = is_own ? value.at[(r + distance) * width + c] : group.lane[c];
      }
    }
    return result;
  }

  static void run(const StencilArguments<Program>& arguments) {
    Stencil(arguments, i32(blockIdx.x)).sweep();
  }

  const Frame& frame;

 private:
  static u32 row_of(u32 mask, int row) { return mask >> row * width & ((1U << width) - 1); }
  Index stride(int operand, int axis) const { return Index(frame.operands[operand].strides[axis]); }
  Index offset(int operand, Index z, int row) const {
    return z * stride(operand, 0) + y_[row] * stride(operand, 1);
  }

  Index wrap(Index index, int axis) const {
    const Index extent = Index(arguments_.sweep.extent[axis]);
    if (index >= 0 && index < extent) {
      return index;
    }
    index %= extent;
    return index < 0 ? index + extent : index;
  }

  Index moved(Index z, int lead) const {
    z += Index(arguments_.leads[lead - Program::least_lead]);
    return z < Index(arguments_.sweep.extent[0]) ? z : z - Index(arguments_.sweep.extent[0]);
  }

  void step(Index& z) const { z = z + 1 < Index(arguments_.sweep.extent[0]) ? z + 1 : 0; }

  /// The loads of `unroll` planes are in flight while it works on those before them.
  void sweep() {
    constexpr int unroll = Program::unroll;
    const typename Program::template Sweeping<Stencil> program{*this};
    typename Program::Inputs coming[unroll] = {};
    typename Program::Kept kept = {};
#pragma unroll
    for (int i = 0; i < unroll; ++i) {
      program.load(coming[i]);
      step(ahead_);
    }
#pragma unroll 1
    while (time_ < planes_) {
#pragma unroll
      for (int i = 0; i < unroll; ++i, ++time_) {
        const auto in = coming[i];
        if (time_ + unroll < planes_) {
          program.load(coming[i]);
        }
        program.advance(in, kept);
        step(ahead_);
        step(now_);
        if (Program::is_coupled) {
          __syncthreads();
        }
      }
    }
  }

  const StencilArguments<Program>& arguments_;
  Index y_[rows];
  Index x_[width];
  u32 stored_ = 0;
  Index first_;
  Index planes_;
  Index time_ = -Program::run_up;  ///< counted from `first_`
  Index now_;                      ///< the same on the torus
  Index ahead_;
};

}  // namespace skr::portable
