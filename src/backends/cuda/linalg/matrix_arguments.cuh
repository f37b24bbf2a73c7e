// The arguments of the kernels in this folder, which the host compiles too.
#pragma once

#include "backends/cuda/jit/arguments.cuh"
#include "plan/portable/matrices.hpp"

namespace skr::portable::linalg {

struct TinyArguments {
  Problem problem;
  /// Each of a matrix's shares has a thread, which eliminates it for so many of a solver's columns.
  Divisor shares;
  i64 columns_of_a_share;
  Pointer<u64> fault;
};

struct ArrangeArguments {
  static constexpr int side = 32;

  Matrices from;
  Matrices to;  ///< may be absent
  i64 batch = 0;
  i64 rows = 0;
  i64 columns = 0;
  /// Of one matrix, and of one of its lines. They count tiles, if it is cut into tiles.
  Divisor all{};
  Divisor along{};
  /// Unless this is null, what isn't finite is reported as `cause`.
  Pointer<u64> fault = nullptr;
  Cause cause = Cause::NotFinite;
  /// Unless this is 0, each element is multiplied by 2 to its matrix's exponent times this.
  i32 scaling = 0;
  /// Each matrix's greatest biased exponent. Without a `scaling` they are raised to those here that
  /// are above `floor`. Either that or a `fault` turns what isn't finite to zero.
  Pointer<i32> exponents = nullptr;
  i64 floor = 0;
};

/// For the steps that read a library's factors, or prepare for it.
struct StepArguments {
  Problem problem;
  Matrices factors;
  i64 count = 0;                    ///< of threads
  Pointer<i32> integers = nullptr;  ///< pivots, or a routine's `info`
  Pointer<void> other = nullptr;
  Pointer<u64> fault = nullptr;
  Cause cause = Cause::None;
};

#ifdef __CUDACC__
/// The word holds the complement of the least fault, so it is 0 while there is none.
inline void note_fault(u64* fault, i64 item, Cause cause) {
  if (cause != Cause::None && ~fault_of(item, cause) > *static_cast<volatile u64*>(fault)) {
    atomicMax(reinterpret_cast<unsigned long long*>(fault), ~fault_of(item, cause));
  }
}
#endif

}  // namespace skr::portable::linalg
