// The formulas that give a line its elements and take its outputs: generated Programs whose last
// axis runs along the line. An item is one element, or two neighbours if the line is `packed`.
#pragma once

#include "backends/cuda/map/expression.cuh"

namespace skr::portable {

template <class T, class Index>
struct Delivery {
  Index line;
  int item;
  bool is_wanted;  ///< if not, it still names an item that exists
  Complex<T> value;
};

template <class Program, class T, bool packed>
struct LineFormula {
  using Frame = typename Program::Frame;
  static constexpr int width = Program::width;
  /// The positions that an item takes.
  static constexpr int parts = packed && width == 1 ? 2 : 1;

  template <class Index>
  static auto position(const Frame& frame, Index line, int item, int part) {
    typename Program::Position at;
    at.template locate<0, Program::rank - 1>(frame, line);
    at.axis[Program::rank - 1] = packed ? 2 * item + part : item;
    at.lanes = width;
    return at;
  }

  template <class Index>
  static Complex<T> produce(const Frame& frame, Index line, int item) {
    typename Program::Outputs out[parts];
#pragma unroll
    for (int part = 0; part < parts; ++part) {
      typename Program::Inputs in;
      Program::load(in, frame, position(frame, line, item, part));
#pragma unroll
      for (int lane = 0; lane < width; ++lane) {
        Program::evaluate(out[part], in, frame, lane);
      }
    }
    if constexpr (packed) {
      return {out[0].y0.lane[0], out[parts - 1].y0.lane[width - 1]};
    } else {
      return cast<Complex<T>>(out[0].y0.lane[0]);
    }
  }

  /// All the loads come first, since the compiler can't move one across a store.
  template <class Index, int count>
  static void consume(const Frame& frame, const Delivery<T, Index> (&deliveries)[count]) {
    typename Program::Inputs in[count * parts];
#pragma unroll
    for (int i = 0; i < count * parts; ++i) {
      const auto& each = deliveries[i / parts];
      Program::load(in[i], frame, position(frame, each.line, each.item, i % parts));
    }
#pragma unroll
    for (int i = 0; i < count * parts; ++i) {
      const auto& each = deliveries[i / parts];
      typename Program::Outputs out;
#pragma unroll
      for (int lane = 0; lane < width; ++lane) {
        if constexpr (is_complex<decltype(in[i].window)>) {
          in[i].window = each.value;
        } else {
          in[i].window = i % parts + lane == 0 ? each.value.re : each.value.im;
        }
        Program::evaluate(out, in[i], frame, lane);
      }
      if (each.is_wanted) {
        Program::store(out, frame, position(frame, each.line, each.item, i % parts));
      }
    }
  }
};

}  // namespace skr::portable
