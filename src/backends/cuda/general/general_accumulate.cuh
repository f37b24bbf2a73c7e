// The general kernel's reductions and scans. They have the tuned kernels' threads, and add in the
// same order.
#pragma once

#include "backends/cuda/general/interpreter.cuh"
#include "backends/cuda/reduce/reduce.cuh"
#include "backends/cuda/reduce/scan_rows.cuh"

namespace skr::portable {

/// The section whose accumulator the block is using.
inline Section& accumulating() {
  __shared__ Section section;
  return section;
}

struct AnyValue {
  Bits bits;
};

inline void put_result(AnyValue* output, i64 index, AnyValue value) {
  store_value(u64(output), index, accumulating().output, value.bits);
}

/// Each accumulator that `Tables::accumulate` has, held in words.
template <class Tables>
struct Accumulators {
  enum class Task { start, add, merge, finish };
  struct Words {
    u64 at[4];
  };

  template <class Accumulator>
  static __forceinline__ Accumulator unpacked(Words words) {
    Accumulator state;
    memcpy(&state, &words, sizeof state);
    return state;
  }

  struct Action {
    template <class Accumulator, class T>
    static __forceinline__ Words on(Task task, Words own, Words other) {
      Accumulator state = task == Task::start ? Accumulator() : unpacked<Accumulator>(own);
      if (task == Task::finish) {
        const Bits result = to_bits(state.finish(from_bits<f64>(other.at[0])));
        return {{result, imaginary(result)}};
      }
      if (task == Task::add) {
        state.add(value_of<T>(joined(other.at[0], other.at[2])), i64(other.at[1]));
      } else if (task == Task::merge) {
        state.merge(unpacked<Accumulator>(other));
      }
      memcpy(&own, &state, sizeof state);
      return own;
    }
  };

  /// Its arguments are loose, since each struct that is passed would take a place on the stack.
  static __noinline__ Words act(Task task, u64 a0, u64 a1, u64 a2, u64 a3, u64 b0, u64 b1, u64 b2,
                                u64 b3) {
    return Tables::template accumulate<Action>(accumulating().accumulator, task,
                                               Words{{a0, a1, a2, a3}}, Words{{b0, b1, b2, b3}});
  }
};

/// The block's accumulator, which must fit `count` words.
template <class Tables, int count>
class AnyAccumulator {
 public:
  AnyAccumulator() : own_() { act(Task::start, 0, 0); }

  void add(AnyValue x, i64 index) { act(Task::add, x.bits, u64(index), imaginary(x.bits)); }
  void merge(const AnyAccumulator& other) {
    act(Task::merge, other.own_[0], other.own_[1], other.own_[count - 2], other.own_[count - 1]);
  }
  AnyValue finish(f64 divisor) const {
    AnyAccumulator copy = *this;
    copy.act(Task::finish, to_bits(divisor), 0);
    return {joined(copy.own_[0], copy.own_[1])};
  }
  template <class Visit>
  void fields(Visit visit) {
#pragma unroll
    for (int i = 0; i < count; ++i) {
      visit(i, own_[i]);
    }
  }

 private:
  using All = Accumulators<Tables>;
  using Task = typename All::Task;

  __noinline__ void act(Task task, u64 b0, u64 b1, u64 b2 = 0, u64 b3 = 0) {
    const auto all =
        All::act(task, own_[0], own_[1], own_[count - 2], own_[count - 1], b0, b1, b2, b3);
#pragma unroll
    for (int i = 0; i < count; ++i) {
      own_[i] = all.at[i];
    }
  }

  u64 own_[count];
};

/// The first section, as a Program for the scans.
template <class Tables>
struct GeneralProgram {
  using Accumulator = AnyAccumulator<Tables, with_complex ? 4 : 2>;
  using Index = i64;
  using Frame = GeneralFrame;
  static constexpr int rank = 1;
  static constexpr int unroll = 1;

  struct Position {
    template <int first, int end>
    void locate(const Frame&, i64 given) {
      number = given;
    }
    i64 number;
  };
  using Inputs = Position;
  struct Outputs {
    Lanes<AnyValue, 1> y0;
  };

  static void load(Inputs& in, const Frame&, const Position& at) { in = at; }
  static void evaluate(Outputs& out, const Inputs& in, const Frame& frame, int) {
    out.y0.lane[0] = {interpret<Tables>(frame, 0, in.number, nullptr)};
  }
};

template <class Tables>
struct GeneralReduction {
  using Accumulator = AnyAccumulator<Tables, 4>;
  using Arguments = AccumulateArguments<GeneralProgram<Tables>>;

  /// All of the block calls it.
  static void take_up(const Section& section) {
    __syncthreads();
    if (threadIdx.x == 0) {
      accumulating() = section;
    }
    __syncthreads();
  }

  /// One of a group's totals, for the thread whose y is 0.
  static __noinline__ Accumulator total(const Arguments& arguments, const Share<i64>& share,
                                        int section, i64 which, const Bits* given) {
    const GeneralFrame& frame = arguments.frame;
    take_up(frame.sections[section]);
    Accumulator state;
#pragma unroll 1
    for (i64 row = share.begin + share.y; share.exists && row < share.end;
         row += arguments.split.row_step) {
      const i64 number = share.number(arguments.split, row);
      if (arguments.earlier != nullptr) {
        state.merge(
            reinterpret_cast<const Accumulator*>(arguments.earlier)[number * frame.totals + which]);
        continue;
      }
#pragma unroll 1
      for (i64 i = which; i < frame.group; i += frame.totals) {
        state.add({interpret<Tables>(frame, section, number * frame.group + i, given)},
                  frame.totals > 1 ? row : row * frame.group + i);
      }
    }
    merge_in_block(state, arguments.split, share);
    return state;
  }

  static __noinline__ void reduce(const Arguments& arguments) {
    const Share<i64> share(arguments.split);
#pragma unroll 1
    for (i64 which = 0; which < arguments.frame.totals; ++which) {
      const Accumulator state = total(arguments, share, 0, which, nullptr);
      const i64 at = share.partial(arguments.split) * arguments.frame.totals + which;
      if (share.exists && share.y == 0 && arguments.output == nullptr) {
        reinterpret_cast<Accumulator*>(arguments.partials)[at] = state;
      } else if (share.exists && share.y == 0) {
        put_result(arguments.output, at, state.finish(arguments.divisor));
      }
    }
  }

  /// A section for each sweep, which computes again whatever it needs but the earlier totals.
  static __noinline__ void sweep_rows(const Arguments& arguments) {
    // The second form has no room in shared memory for slots of their own.
    Bits* finished = reinterpret_cast<Bits*>(shared_accumulators<Accumulator>());
    const GeneralFrame& frame = arguments.frame;
    const Share<i64> share(arguments.split);
    const i64 length = arguments.split.length * frame.group;
    Bits totals[GeneralFrame::most_sections];
#pragma unroll 1
    for (int i = 0; i < int(frame.section_count); ++i) {
      const Section& section = frame.sections[i];
      if (section.accumulator != Section::no_accumulator) {
        const AnyValue own = total(arguments, share, i, 0, totals)
                                 .finish(from_bits<f64>(frame.words[section.divisor]));
        __syncthreads();
        finished[threadIdx.x] = own.bits;
        __syncthreads();
        totals[i] = finished[threadIdx.x - share.y];
        continue;
      }
#pragma unroll 1
      for (i64 column = share.y; share.exists && column < (section.is_uniform != 0 ? 1 : length);
           column += arguments.split.along.value) {
        interpret<Tables>(frame, i, share.item * length + column, totals);
      }
    }
  }
};

}  // namespace skr::portable
