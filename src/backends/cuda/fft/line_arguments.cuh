// The arguments of the kernels that transform lines, which the host compiles too.
#pragma once

#include "backends/cuda/jit/arguments.cuh"

namespace skr::portable {

/// How a line's elements become the points of a complex transform, and back. A real line of even
/// length is packed two elements to a point, and one of odd length has a point for each.
enum class Packing : i64 { complex, packed_forward, packed_inverse, odd_forward, odd_inverse };

template <class T>
struct LineJob {
  i64 lines;
  /// As LineTiling::twiddles. A tuned kernel has its own.
  Pointer<const Complex<T>> twiddles;
  f64 scale;
  i64 is_inverse;
};

/// One step of a transform, between dense lines in global memory.
template <class T>
struct LineStep {
  enum Task : i64 { entering, staging, leaving };

  LineJob<T> job;
  Task task;
  Packing packing;
  i64 points;
  Divisor items;  ///< of a line
  i64 radix;
  i64 done;  ///< the product of the earlier radices
  Pointer<const void> from;
  Pointer<void> to;
};

}  // namespace skr::portable
