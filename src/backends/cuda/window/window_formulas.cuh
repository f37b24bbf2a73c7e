// The formulas before and after a correlation: generated Programs of width 1, or void.
//
// A thread takes `batch` positions at a time, and starts all of their loads before it computes any.
#pragma once

#include "plan/portable/numbers.hpp"

namespace skr::portable {

template <class Program>
inline constexpr bool is_present = !same<Program, void>;

/// A formula's part of a kernel's arguments.
template <class Program>
struct FormulaArguments {
  typename Program::Frame frame;
};
template <>
struct FormulaArguments<void> {
  i64 unused;
};

template <class T, int count>
struct Several {
  T at[count];
};

template <class Work, class... Arguments>
__noinline__ auto call_apart(Work work, Arguments... arguments) {
  return work(arguments...);
}

/// For a loop that must be unrolled. A long formula is called, so that the kernel holds one batch
/// of it.
template <class Program, class Work, class... Arguments>
inline auto call(Work work, Arguments... arguments) {
  if constexpr (Program::is_long) {
    return call_apart(work, arguments...);
  } else {
    return work(arguments...);
  }
}

/// A formula over one item of the batch of images.
template <class Program>
class Formula {
 public:
  using Index = typename Program::Index;
  static constexpr int rank = Program::rank;

  Formula(const FormulaArguments<Program>& arguments, i64 item) : frame_(arguments.frame) {
    item_.template locate<0, rank - 2>(frame_, Index(item));
    item_.lanes = 1;
  }

  /// The image's elements, or `fill` where the row or the column is negative.
  template <bool may_fill, class T, int count>
  Several<T, count> produce(Several<Index, count> rows, Several<Index, count> columns,
                            T fill) const {
    const auto inside = [](Index index) { return may_fill && index < 0 ? 0 : index; };
    typename Program::Inputs in[count];
#pragma unroll
    for (int i = 0; i < count; ++i) {
      Program::load(in[i], frame_, at(inside(rows.at[i]), inside(columns.at[i])));
    }
    Several<T, count> values;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      typename Program::Outputs out;
      Program::evaluate(out, in[i], frame_, 0);
      values.at[i] = may_fill && (rows.at[i] | columns.at[i]) < 0 ? fill : T(out.y0.lane[0]);
    }
    return values;
  }

  /// Takes the first `used` of some outputs, which go down from (y, x). There is at least one.
  template <class T, int count>
  void consume(Index y, Index x, int used, Several<T, count> outputs) const {
    typename Program::Inputs in[count];
#pragma unroll
    for (int i = 0; i < count; ++i) {
      Program::load(in[i], frame_, at(i < used ? y + i : y, x));
      in[i].window = decltype(in[i].window)(i < used ? outputs.at[i] : outputs.at[0]);
    }
#pragma unroll
    for (int i = 0; i < count; ++i) {
      typename Program::Outputs out;
      Program::evaluate(out, in[i], frame_, 0);
      if (i < used) {
        Program::store(out, frame_, at(y + i, x));
      }
    }
  }

 private:
  typename Program::Position at(Index y, Index x) const {
    typename Program::Position position = item_;
    position.axis[rank - 2] = y;
    position.axis[rank - 1] = x;
    return position;
  }

  const typename Program::Frame& frame_;
  typename Program::Position item_;
};

/// Gives a consumer the first `used` of a thread's outputs, which go down from (y, x).
template <int count, class Program, class Output>
inline void consume_column(const FormulaArguments<Program>& arguments, i64 item, i64 y, i64 x,
                           int used, const Output& output) {
  using Index = typename Program::Index;
  using Batch = Several<decltype(output(0)), Program::batch>;
  static_assert(count % Program::batch == 0);
  const Formula<Program> formula(arguments, item);
#pragma unroll
  for (int first = 0; first < count; first += Program::batch) {
    Batch outputs;
#pragma unroll
    for (int i = 0; i < Program::batch; ++i) {
      outputs.at[i] = output(first + i);
    }
    if (first < used) {
      call<Program>([](Formula<Program> after, Index row, Index column, int left,
                       Batch values) { after.consume(row, column, left, values); },
                    formula, Index(y) + first, Index(x), used - first, outputs);
    }
  }
}

}  // namespace skr::portable
