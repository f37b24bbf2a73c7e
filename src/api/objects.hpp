#pragma once

#include "api/arrays.hpp"
#include "api/boundary.hpp"
#include "api/handle_table.hpp"
#include "memory/lender.hpp"
#include "schedule/held.hpp"
#include "schedule/retention.hpp"
#include "skerry/skerry.h"

/// From the C ABI's handles and numbers to the objects behind them.
namespace skr {
class Borrow;
}

namespace skr::api {

struct StreamKind {
  using Object = StreamLease;
  static constexpr const char* name = "a stream";
  static constexpr uint8_t tag = 0x1b;
};
struct EventKind {
  using Object = std::shared_ptr<Event>;
  static constexpr const char* name = "an event";
  static constexpr uint8_t tag = 0x1c;
};
struct BorrowKind {
  using Object = std::shared_ptr<Borrow>;
  static constexpr const char* name = "a borrow";
  static constexpr uint8_t tag = 0x1d;
};
using Streams = HandleTable<StreamKind>;
using Events = HandleTable<EventKind>;
using Borrows = HandleTable<BorrowKind>;

/// An entry point that makes an array. `result` is checked before anything is done.
template <class Make>
skr_status returning_array(skr_array* result, const Make& make) noexcept {
  return guarded([&] {
    required(result, "result");
    orphans::release_if_due();
    *result = Arrays::add(make());
  });
}

/// Gives each array a handle in its output, unless that is null. If it fails, it gives none.
void hand_over(std::initializer_list<std::pair<skr_array*, const Array*>> results);

/// An entry point after which imported memory may be due back to its owner.
template <class Body>
skr_status repaying(const Body& body) noexcept {
  const skr_status status = guarded(body);
  if (status == SKR_OK) {  // a deleter's own calls could replace a failure's message
    repay_lenders();
  }
  return status;
}

/// The stream, which this thread may enqueue on; 0 is the default device's default stream.
StreamLease usable_stream(skr_stream stream);

template <class T>
std::span<const T> to_span(int32_t count, const T* items, const char* name) {
  if (count < 0) {
    fail(SKR_ERROR_ARGUMENT, "`{}` can't have {} items", name, count);
  }
  return {count == 0 ? nullptr : &required(items, name), static_cast<size_t>(count)};
}

template <class Enum>
Enum to_enum(int32_t value, Enum last, const char* what) {
  if (value < 0 || value > static_cast<int32_t>(last)) {
    fail(SKR_ERROR_ARGUMENT, "{} is not a {}", value, what);
  }
  return static_cast<Enum>(value);
}

inline Boundary to_boundary(skr_boundary boundary) {
  return to_enum(boundary, Boundary::Mirror, "boundary");
}

/// Nothing for SKR_AXIS_FLAT.
inline std::optional<int64_t> to_axis(int64_t axis) {
  return axis == SKR_AXIS_FLAT ? std::nullopt : std::optional(axis);
}

DType to_dtype(skr_dtype dtype);
/// `count` numbers, one for each of some axes.
Dims to_dims(int32_t count, const int64_t* values, const char* name);
Dims to_shape(int32_t rank, const int64_t* shape, DType type);

/// The axes in a struct of options, or nothing for all of them.
template <class Options>
std::optional<Dims> axes_in(const Options& options) {
  if (options.axes == nullptr && options.axis_count == 0) {
    return std::nullopt;
  }
  return to_dims(options.axis_count, options.axes, "axes");
}

}  // namespace skr::api
