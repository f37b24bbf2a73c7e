#pragma once

#include <cstddef>
#include <optional>

#include "base/layout.hpp"

namespace skr {

/// A batch of matrices. Strides count elements.
struct Planes {
  std::byte* data = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t batch_stride = 0;
  int64_t row_stride = 0;
  int64_t column_stride = 1;
};

/// A view of rank 2 or more as a batch of matrices, if its leading axes step evenly.
std::optional<Planes> as_planes(const Layout& view);

/// Whether it is one, with a column stride of 1.
bool has_contiguous_rows(const Layout& view);

/// A view that is known to be such a batch, with its first element at `data`.
Planes planes_at(const Layout& view, std::byte* data);

}  // namespace skr
