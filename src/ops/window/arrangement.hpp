#pragma once

#include <functional>
#include <optional>

#include "schedule/placement.hpp"

/// Passes work on an array's last two axes. These show them any others, as views.
namespace skr {

/// `given` counted from the first axis. Throws if one is out of range or named twice.
Dims distinct_axes(const char* name, const Dims& given, const Dims& shape);

/// How many elements each position along `axis` has in the axes after it.
int64_t count_after(const Dims& shape, size_t axis);

/// With the axes from `first` on as one, if they step evenly.
std::optional<Array> merged_from(const Array& array, size_t first);

/// Gives `work` the array with `axes` last, in their order, and puts the axes of its result back.
Array along_last_axes(Backends& backends, const Array& array, const Dims& axes,
                      const std::function<Array(const Array&)>& work);

/// The same for one axis, which is the picture's columns, or its rows if `goes_down`. That happens
/// only if `may_go_down`.
Array along_axis(Backends& backends, const Array& array, size_t axis, bool may_go_down,
                 const std::function<Array(const Array& picture, bool goes_down)>& work);

}  // namespace skr
