#include "ops/saturate.hpp"

#include <algorithm>

#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "plan/portable/numbers.hpp"

namespace skr {
namespace {

struct IntegerRange {
  int64_t least;
  uint64_t most;
};

IntegerRange range_of(DType type) {
  return with_real(type, [&]<class T>(T) -> IntegerRange {
    if constexpr (is_integer(dtype_of<T>())) {
      return {static_cast<int64_t>(portable::smallest<T>()),
              static_cast<uint64_t>(portable::largest<T>())};
    } else {
      return {0, 1};
    }
  });
}

/// The array's type must hold both ends.
Array clipped(Backends& backends, const Array& array, IntegerRange range) {
  return apply(backends, Op::clip, array.type(),
               {array, scalar(backends, range.least), scalar(backends, range.most)});
}

}  // namespace

Array saturated(Backends& backends, const Array& array, DType type) {
  const DType from = array.type();
  if (from == type) {
    return array;
  }
  require_cast(from, type == DType::Bool ? DType::U8 : type);
  if (is_inexact(type) || from == DType::Bool) {
    return copy_as(backends, array, type);
  }
  if (type == DType::Bool) {
    return apply(backends, Op::greater, from, {array, scalar(backends, 0.5)});
  }
  const IntegerRange range = range_of(type);
  if (!is_float(from)) {
    const IntegerRange own = range_of(from);
    const IntegerRange both{std::max(range.least, own.least), std::min(range.most, own.most)};
    return copy_as(backends, clipped(backends, array, both), type);
  }
  const Array whole = apply(backends, Op::rint, from, {array});
  if (size_of(type) < size_of(from)) {
    return copy_as(backends, clipped(backends, whole, range), type);
  }
  // A cast saturates at 64 bits.
  if (type == DType::U64) {
    return copy_as(backends, apply(backends, Op::maximum, from, {whole, scalar(backends, 0)}),
                   type);
  }
  return saturated(backends, copy_as(backends, whole, DType::I64), type);
}

}  // namespace skr
