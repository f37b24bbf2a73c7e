// Joins and gathers on the host, one element at a time.
#pragma once

#include "support/array_calls.hpp"

namespace test {

Grid joined(const std::vector<Grid>& parts, size_t axis, skr_dtype dtype);
Grid rolled(const Grid& grid, int64_t shift, size_t axis);
Grid padded(const Grid& grid, const Shape& before, const Shape& after, skr_boundary boundary,
            const Grid& fill);
Grid gathered(const Grid& grid, const Grid& indices, int64_t axis);

}  // namespace test
