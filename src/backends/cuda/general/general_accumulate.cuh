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
  u64 bits;
};

inline void put_result(AnyValue* output, i64 index, AnyValue value) {
  store_bits(u64(output), index, accumulating().output_log_bytes, value.bits);
}

/// Any accumulator that `Tables::with_accumulator` has.
template <class Tables>
class AnyAccumulator {
 public:
  AnyAccumulator() : own_(act(Task::start, {}, {})) {}

  void add(AnyValue x, i64 index) { own_ = act(Task::add, own_, {{x.bits, u64(index)}}); }
  void merge(const AnyAccumulator& other) { own_ = act(Task::merge, own_, other.own_); }
  AnyValue finish(f64 divisor) const {
    return {act(Task::finish, own_, {{to_bits(divisor)}}).at[0]};
  }
  template <class Visit>
  void fields(Visit visit) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      visit(i, own_.at[i]);
    }
  }

 private:
  enum class Task { start, add, merge, finish };
  struct Words {
    u64 at[4];
  };

  static __noinline__ Words act(Task task, Words own, Words other) {
    Tables::with_accumulator(accumulating().accumulator, [&](auto state, auto zero) {
      const auto unpacked = [](const Words& words) {
        decltype(state) found;
        found.fields([&](int i, auto& field) {
          auto value = field;
          field = from_bits<decltype(value)>(words.at[i]);
        });
        return found;
      };
      if (task == Task::finish) {
        own.at[0] = to_bits(unpacked(own).finish(from_bits<f64>(other.at[0])));
        return;
      }
      if (task == Task::add) {
        state = unpacked(own);
        state.add(from_bits<decltype(zero)>(other.at[0]), i64(other.at[1]));
      } else if (task == Task::merge) {
        state = unpacked(own);
        state.merge(unpacked(other));
      }
      state.fields([&](int i, auto field) { own.at[i] = to_bits(field); });
    });
    return own;
  }

  Words own_;
};

/// The first section, as a Program for the scans.
template <class Tables>
struct GeneralProgram {
  using Accumulator = AnyAccumulator<Tables>;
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
  using Accumulator = AnyAccumulator<Tables>;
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
                                        int section, i64 which, const u64* given) {
    const GeneralFrame& frame = arguments.frame;
    take_up(frame.sections[section]);
    Accumulator state;
#pragma unroll 1
    for (i64 row = share.begin + share.y; share.exists && row < share.end;
         row += arguments.split.row_step) {
      const i64 number = share.number(arguments.split, row);
      if (arguments.earlier != nullptr) {
        state.merge(arguments.earlier[number * frame.totals + which]);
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

  static void reduce(const Arguments& arguments) {
    const Share<i64> share(arguments.split);
#pragma unroll 1
    for (i64 which = 0; which < arguments.frame.totals; ++which) {
      const Accumulator state = total(arguments, share, 0, which, nullptr);
      const i64 at = share.partial(arguments.split) * arguments.frame.totals + which;
      if (share.exists && share.y == 0 && arguments.output == nullptr) {
        arguments.partials[at] = state;
      } else if (share.exists && share.y == 0) {
        put_result(arguments.output, at, state.finish(arguments.divisor));
      }
    }
  }

  /// A section for each sweep, which computes again whatever it needs but the earlier totals.
  static void sweep_rows(const Arguments& arguments) {
    __shared__ u64 finished[accumulate_threads];
    const GeneralFrame& frame = arguments.frame;
    const Share<i64> share(arguments.split);
    const i64 length = arguments.split.length * frame.group;
    u64 totals[GeneralFrame::most_sections];
#pragma unroll 1
    for (int i = 0; i < int(frame.section_count); ++i) {
      const Section& section = frame.sections[i];
      if (section.accumulator != Section::no_accumulator) {
        finished[threadIdx.x] = total(arguments, share, i, 0, totals)
                                    .finish(from_bits<f64>(frame.words[section.divisor]))
                                    .bits;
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
