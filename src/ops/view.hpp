#pragma once

#include <span>

#include "graph/array.hpp"
#include "skerry/view.h"

/// Views, as skerry/view.h defines them.
namespace skr {

Array slice(const Array& array, std::span<const skr_slice> slices);
Array transpose(const Array& array, const Dims& axes);
/// Undoes a `transpose` by `order`, whose axes count from the first.
Array transpose_back(const Array& array, const Dims& order);
Array diagonal(const Array& array, int64_t first, int64_t second, int64_t offset);
Array windows(const Array& array, int64_t length, int64_t step, int64_t axis);
Array broadcast(const Array& array, const Dims& shape);
Array reshape(const Array& array, const Dims& shape);

/// `count` elements along one axis from `start`, which must be in range.
Array narrow(const Array& array, size_t axis, int64_t start, int64_t count);
/// With `count` new axes of extent 1 before `axis`.
Array add_axes(const Array& array, size_t axis, size_t count);
/// With axis `from` taken out and put back as axis `to`.
Array move_axis(const Array& array, size_t from, size_t to);

}  // namespace skr
