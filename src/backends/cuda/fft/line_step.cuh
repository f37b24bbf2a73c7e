// A transform of lines of any tiling, with a launch for each step. It stands in for line_whole.cuh
// until that has been compiled. A thread takes one point or one butterfly.
#pragma once

#include "backends/cuda/fft/line_arithmetic.cuh"

namespace skr::portable {

template <class T, int... radices>
struct LineSteps {
  using Arguments = LineStep<T>;
  using Point = Complex<T>;

  static void run(const Arguments& step) {
    const i64 number = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    const i64 line = step.items.quotient(number);
    const int item = int(number - line * step.items.value);
    if (line >= step.job.lines) {
      return;
    }
    if (step.task == Arguments::entering) {
      take_in(step, line, item);
    } else if (step.task == Arguments::leaving) {
      give_out(step, line, item);
    } else {
      ((step.radix == radices ? stage<radices>(step, line, item) : void()), ...);
    }
  }

 private:
  static void take_in(const Arguments& step, i64 line, int j) {
    const int points = int(step.points);
    const i64 first = line * (step.packing == Packing::packed_inverse ? points + 1
                              : step.packing == Packing::odd_inverse  ? points / 2 + 1
                                                                      : points);
    static_cast<Point*>(step.to)[line * points + j] =
        enter(step.job, step.packing, points, j, [&](int i) {
          return step.packing == Packing::odd_forward
                     ? Point{static_cast<const T*>(step.from)[first + i], 0}
                     : static_cast<const Point*>(step.from)[first + i];
        });
  }

  template <int radix>
  static void stage(const Arguments& step, i64 line, int j) {
    const int done = int(step.done);
    const Point* from = static_cast<const Point*>(step.from) + line * step.points + j;
    Point* to = static_cast<Point*>(step.to) + line * step.points + first_output(j, radix, done);
    Point v[radix];
#pragma unroll
    for (int r = 0; r < radix; ++r) {
      v[r] = from[r * int(step.items.value)];
    }
    stage_butterfly(v, step.job.twiddles, j, done);
#pragma unroll
    for (int r = 0; r < radix; ++r) {
      to[r * done] = v[r];
    }
  }

  static void give_out(const Arguments& step, i64 line, int k) {
    const int points = int(step.points);
    const Point* from = static_cast<const Point*>(step.from) + line * points;
    Point* to = static_cast<Point*>(step.to);
    if (step.packing == Packing::packed_forward) {
      const Unpacked<T> pair(step.job, points, k, [&](int i) { return from[i]; });
      to[line * (points + 1) + k] = pair.low;
      to[line * (points + 1) + points - k] = pair.high;
    } else if (step.packing == Packing::odd_inverse) {
      static_cast<T*>(step.to)[line * points + k] = leave(step.job, step.packing, from[k]).re;
    } else {
      to[line * step.items.value + k] = leave(step.job, step.packing, from[k]);
    }
  }
};

}  // namespace skr::portable
