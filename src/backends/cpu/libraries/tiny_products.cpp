#include "backends/cpu/libraries/tiny_products.hpp"

#include <array>
#include <utility>

#include "base/parallel.hpp"
#include "plan/portable/complex.hpp"

namespace skr::cpu {
namespace {

constexpr size_t most = MatmulPlan::largest_tiny;

/// A row of the product stays in registers, and the right matrix is packed to suit it.
template <class T, size_t columns>
void multiply_items(const MatmulPlan& given, int64_t begin, int64_t end) {
  using Row = std::array<T, columns>;
  const MatmulPlan plan = given;  // which no store can then change
  const auto matrix = [](const Planes& planes, int64_t item) {
    return reinterpret_cast<T*>(planes.data) + item * planes.batch_stride;
  };
  const int64_t depth = plan.left.columns;
  const bool is_packed = plan.right.column_stride == 1;
  std::array<T, most * columns> packed{};
  for (int64_t item = begin; item < end; ++item) {
    const T* right = matrix(plan.right, item);
    for (int64_t k = 0; k < depth && !is_packed; ++k) {
      for (size_t j = 0; j < columns; ++j) {
        packed[k * columns + j] = right[k * plan.right.row_stride + j * plan.right.column_stride];
      }
    }
    const T* left = matrix(plan.left, item);
    T* output = matrix(plan.output, item);
    for (int64_t i = 0; i < plan.left.rows; ++i, left += plan.left.row_stride) {
      Row sums{};
      for (int64_t k = 0; k < depth; ++k) {
        const T factor = left[k * plan.left.column_stride];
        const T* row = is_packed ? right + k * plan.right.row_stride : &packed[k * columns];
#pragma GCC unroll 8
        for (size_t j = 0; j < columns; ++j) {
          sums[j] = sums[j] + factor * row[j];
        }
      }
      output = std::copy(sums.begin(), sums.end(), output);
    }
  }
}

template <class T, size_t... less_one>
auto loop_for(int64_t columns, std::index_sequence<less_one...> /*widths*/) {
  return std::array{multiply_items<T, less_one + 1>...}[static_cast<size_t>(columns - 1)];
}

}  // namespace

void multiply_tiny(const MatmulPlan& plan) {
  const auto loop = with_inexact(plan.type, [&]<class T>(T) {
    return loop_for<T>(plan.output.columns, std::make_index_sequence<most>());
  });
  const int64_t grain = (1 << 15) / plan.left.columns;
  const int64_t bytes = size_of(plan.type);
  parallel_for(plan.batch, grain / plan.left.rows, [&](int64_t begin, int64_t end) {
    parallel_for(plan.left.rows, grain, [&](int64_t top, int64_t bottom) {
      MatmulPlan band = plan;
      band.left.rows = bottom - top;
      band.left.data += top * plan.left.row_stride * bytes;
      band.output.data += top * plan.output.columns * bytes;
      loop(band, begin, end);
    });
  });
}

}  // namespace skr::cpu
