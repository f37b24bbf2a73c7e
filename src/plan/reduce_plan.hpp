#pragma once

#include <array>

#include "plan/expression.hpp"
#include "skerry/reduce.h"

// X(constant, its accumulator in portable/accumulators.hpp, name, accepted types), in the order of
// skr_reduction.
// clang-format off
#define SKR_ACCUMULATORS(X)                      \
  X(SUM,      Sum,      "sum",      Numbers)     \
  X(PRODUCT,  Product,  "product",  Numbers)     \
  X(MEAN,     Mean,     "mean",     Inexact)     \
  X(VARIANCE, Variance, "variance", Floats)      \
  X(STDDEV,   Stddev,   "stddev",   Floats)      \
  X(MIN,      Min,      "min",      Ordered)     \
  X(MAX,      Max,      "max",      Ordered)     \
  X(FMIN,     FMin,     "fmin",     Ordered)     \
  X(FMAX,     FMax,     "fmax",     Ordered)     \
  X(ARGMIN,   ArgMin,   "argmin",   Ordered)     \
  X(ARGMAX,   ArgMax,   "argmax",   Ordered)     \
  X(ARGFMIN,  ArgFMin,  "argfmin",  Ordered)     \
  X(ARGFMAX,  ArgFMax,  "argfmax",  Ordered)

// These have no accumulator: they reach a back end as a Max, a Min and a Sum.
#define SKR_REDUCTIONS(X)                        \
  SKR_ACCUMULATORS(X)                            \
  X(ANY,      Any,      "any",      Any)         \
  X(ALL,      All,      "all",      Any)         \
  X(COUNT,    Count,    "count",    Any)
// clang-format on

namespace skr {

enum class Reduction : uint8_t {
#define SKR_ROW(constant, accumulator, ...) accumulator = SKR_REDUCE_##constant,
  SKR_REDUCTIONS(SKR_ROW)
#undef SKR_ROW
};

struct ReductionInfo {
  const char* accumulator;
  const char* name;
  Types types;
};

inline constexpr std::array reduction_table{
#define SKR_ROW(constant, accumulator, name, types) ReductionInfo{#accumulator, name, Types::types},
    SKR_REDUCTIONS(SKR_ROW)
#undef SKR_ROW
};

constexpr const ReductionInfo& info_of(Reduction reduction) {
  return reduction_table[static_cast<size_t>(reduction)];
}

constexpr bool gives_index(Reduction reduction) {
  return reduction >= Reduction::ArgMin && reduction <= Reduction::ArgFMax;
}

/// No accumulator is larger, or has more than four fields.
constexpr size_t accumulator_bytes = 32;

/// Accumulates one value of a simplified expression along the middle of three axes: its positions,
/// in row-major order, are those of [outer, length, inner]. None of the three is 0.
///
/// The order of the additions may depend on these numbers and on `source_bytes`, but not on the
/// expression or the number of threads. That keeps fusion from showing in a result.
struct Accumulation {
  Reduction reduction = Reduction::Sum;
  Expression expression;
  uint16_t value = 0;
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;
  int64_t source_bytes = 8;  ///< of an element of the array, before it is cast
  std::byte* output = nullptr;

  DType type() const { return expression.steps[value].type; }
  DType output_type() const { return gives_index(reduction) ? DType::I64 : type(); }
};

/// The output is the dense [outer, inner]. Only this kind of accumulation may also have stores.
struct ReducePlan : Accumulation {
  double divisor = 1;  ///< of a mean or a variance
};

constexpr bool can_scan(Reduction reduction) {
  return reduction == Reduction::Sum || reduction == Reduction::Product ||
         (reduction >= Reduction::Min && reduction <= Reduction::FMax);
}

/// A reduction that can_scan, whose output has the result so far at every position.
struct ScanPlan : Accumulation {};

}  // namespace skr
