// Reductions along rows and the formulas between them, in one pass that is bound by memory.
//
// A row has a team of threads, which take its groups in turn and merge their totals just as
// reduce.cuh's do, so the bits are the same. The team sweeps the row once for each reduction and
// once to store it. A value that a later sweep needs waits in shared memory, where each thread has
// slots of its own.
#pragma once

#include "backends/cuda/map/expression.cuh"
#include "backends/cuda/reduce/shuffle.cuh"

namespace skr::portable {

template <class Program>
struct RowsArguments {
  typename Program::Frame frame;
  i64 rows;
  i64 ahead;  ///< how many rows later a block prefetches
};

template <class Program>
class Row {
 public:
  using Index = typename Program::Index;
  using Position = typename Program::Position;
  using Inputs = typename Program::Inputs;
  static constexpr int team = Program::team;
  static constexpr int width = Program::width;
  static constexpr int pieces = Program::group / width;  ///< the accesses that load a group

  explicit Row(const RowsArguments<Program>& arguments)
      : groups_(i32(arguments.frame.last_extent) / Program::group) {
    const Index row = Index(blockIdx.x) * (Program::threads / team) + Index(threadIdx.x / team);
    exists = row < Index(arguments.rows);
    start.template locate<0, Program::rank - 1>(arguments.frame, exists ? row : 0);
    start.axis[Program::rank - 1] = 0;
    start.lanes = width;
    coming_ = row < Index(arguments.rows - arguments.ahead) ? row + Index(arguments.ahead) : -1;
  }

  bool is_first() const { return exists && threadIdx.x % team == 0; }

  /// Calls `load(in, at)` and then `use(in, at, slot)` on each of the thread's pieces, in order.
  template <int unroll, class Load, class Use>
  void sweep(const Load& load, const Use& use) const {
    i32 turn = 0;
#pragma unroll 1
    for (; group_at(turn + unroll - 1) < groups_; turn += unroll) {
      take<unroll>(turn, load, use);
    }
    if constexpr (unroll > 1) {
#pragma unroll 1
      for (; group_at(turn) < groups_; ++turn) {
        take<1>(turn, load, use);
      }
    }
  }

  /// Starts a later block's row on its way to the cache, which keeps memory busy while this block
  /// computes.
  template <class T>
  void prefetch(const typename Program::Frame& frame, int operand) const {
    if (coming_ < 0) {
      return;
    }
    Position at = start;
    at.template locate<0, Program::rank - 1>(frame, coming_);
    const T* first =
        element<T>(frame.operands[operand].origin, offset<unit>(frame.operands[operand], at));
    constexpr int line = 128 / sizeof(T);
#pragma unroll 1
    for (i32 i = i32(threadIdx.x % team) * line; i < i32(frame.last_extent); i += team * line) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(first + i));
    }
  }

  /// A slot of the area that starts `offset` bytes into shared memory.
  template <class T>
  static Lanes<T, width>& kept(int offset, int slot) {
    return reinterpret_cast<Lanes<T, width>*>(dynamic_shared() +
                                              offset)[slot * Program::threads + threadIdx.x];
  }

  /// Gives every thread the team's total.
  template <class Accumulator>
  static Accumulator total(Accumulator own) {
    if constexpr (team > 32) {
      __shared__ __align__(16) u8 slots[Program::threads * sizeof(Accumulator)];
      Accumulator* all = reinterpret_cast<Accumulator*>(slots);
      __syncthreads();
      all[threadIdx.x] = own;
      __syncthreads();
      own = merged<32>(all + threadIdx.x / team * team + threadIdx.x % 32);
    }
    constexpr int lanes = team < 32 ? team : 32;
#pragma unroll
    for (int half = lanes / 2; half > 0; half /= 2) {
      own.merge(from_lane(own, (threadIdx.x + half) % 32));
    }
    return lanes > 1 ? from_lane(own, threadIdx.x % 32 / lanes * lanes) : own;
  }

  Position start;
  bool exists;

 private:
  static i32 group_at(i32 turn) { return turn * team + i32(threadIdx.x % team); }

  template <int count, class Load, class Use>
  void take(i32 turn, const Load& load, const Use& use) const {
    Position at[count * pieces];
    Inputs in[count * pieces];
#pragma unroll
    for (int i = 0; i < count * pieces; ++i) {
      at[i] = start;
      at[i].axis[Program::rank - 1] =
          group_at(turn + i / pieces) * Program::group + i % pieces * width;
      load(in[i], at[i]);
    }
#pragma unroll
    for (int i = 0; i < count * pieces; ++i) {
      use(in[i], at[i], turn * pieces + i);
    }
  }

  /// What the first accumulator holds once the tree has merged those that are `gap` or more apart.
  template <int gap, class Accumulator>
  static Accumulator merged(const Accumulator* first) {
    if constexpr (gap == team) {
      return *first;
    } else {
      Accumulator result = merged<2 * gap>(first);
      result.merge(merged<2 * gap>(first + gap));
      return result;
    }
  }

  i32 groups_;
  Index coming_;
};

}  // namespace skr::portable
