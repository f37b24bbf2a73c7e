// Products of two matrices of floats go to BLAS, and on a GPU large ones of integers have a kernel.
// The rest are a multiplication fused with a sum: products with a vector are bound by memory
// anyway. Tiny matrices have a loop of their own on the CPU, and on a GPU a product with one is a
// formula.
#include "ops/linalg/matmul.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.hpp"
#include "base/exit.hpp"
#include "base/lists.hpp"
#include "ops/elementwise.hpp"
#include "ops/reduce.hpp"
#include "ops/view.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

Dims batch_of(const Array& matrix) { return {matrix.shape().begin(), matrix.shape().end() - 2}; }

Dims with_matrix(Dims batch, int64_t rows, int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

int64_t rows_of(const Array& matrix) { return matrix.shape()[matrix.view.rank() - 2]; }

bool is_column_major(const Array& matrix) {
  const Dims& strides = matrix.view.strides;
  return std::abs(strides[strides.size() - 2]) < std::abs(strides.back());
}

/// The matrices in a form that BLAS can read, repeated over the batch with no copy.
Source for_blas(Backend& backend, const Array& matrix, const Dims& batch, DType type) {
  Source source = matrix.source();
  const Layout& view = source.view;
  const Layout first{{view.shape.end() - 2, view.shape.end()},
                     {view.strides.end() - 2, view.strides.end()}};
  if (source.node->type != type || !BlasMatrix(planes_at(first, nullptr)).usable ||
      std::ranges::min(view.strides) < 0) {
    for (size_t axis = 0; axis + 2 < view.rank(); ++axis) {
      source.view.shape[axis] = view.strides[axis] == 0 ? 1 : view.shape[axis];
    }
    source = whole(make_copy(backend, type, source));
  }
  const Dims shape = with_matrix(batch, rows_of(matrix), matrix.shape().back());
  source.view = {shape, source.view.strides_in(shape), source.view.offset};
  return source;
}

/// One call to BLAS for each run of the batch through which all three step evenly. `views` are of
/// the two operands and the result.
void multiply_runs(Pass& pass, DType type, const std::array<Layout, 3>& views,
                   const std::array<std::byte*, 3>& data) {
  const Dims& shape = views[2].shape;
  if (std::ranges::all_of(views, [](const Layout& view) { return as_planes(view).has_value(); })) {
    pass.run(MatmulPlan{type, element_count({shape.begin(), shape.end() - 2}),
                        planes_at(views[0], data[0]), planes_at(views[1], data[1]),
                        planes_at(views[2], data[2])});
    return;
  }
  // The longest axis is left for BLAS.
  const auto axis =
      static_cast<size_t>(std::min_element(shape.begin(), shape.end() - 2) - shape.begin());
  std::array<Layout, 3> inner = views;
  for (Layout& view : inner) {
    view.shape.erase(axis);
    view.strides.erase(axis);
  }
  for (int64_t i = 0; i < shape[axis]; ++i) {
    const auto at = [&](size_t n) { return data[n] + i * views[n].strides[axis] * size_of(type); };
    multiply_runs(pass, type, inner, {at(0), at(1), at(2)});
  }
}

Array by_plan(const Place& place, const Array& left, const Array& right, const Dims& batch,
              DType type) {
  Pass pass(place.backend);
  const NodePtr output =
      make_output(pass, type, with_matrix(batch, rows_of(left), right.shape().back()));
  const Source a = for_blas(place.backend, left, batch, type);
  const Source b = for_blas(place.backend, right, batch, type);
  multiply_runs(pass, type, {a.view, b.view, Layout::dense(output->shape)},
                {read_original(pass, a), read_original(pass, b), output->home->data()});
  return Array::of(output, place.by_hand);
}

/// Nothing if there is no BLAS, or the process is exiting.
std::optional<Array> by_blas(const Place& place, const Array& left, const Array& right,
                             const Dims& batch, DType type) {
  static std::array<NoExit::Site, 2> sites;
  const NoExit no_exit(sites[place.backend.device().id() == SKR_DEVICE_CPU ? 0 : 1]);
  if (!no_exit.holds() || !place.backend.has_blas()) {
    return std::nullopt;
  }
  return by_plan(place, left, right, batch, type);
}

/// The sum of each column of `left` times that row of `right`.
Array by_formula(Backends& backends, const Array& left, const Array& right, DType type) {
  const auto term = [&](int64_t k) {
    return apply(
        backends, Op::multiply, type,
        {narrow(left, left.view.rank() - 1, k, 1), narrow(right, right.view.rank() - 2, k, 1)});
  };
  Array sum = term(0);
  for (int64_t k = 1; k < left.shape().back(); ++k) {
    sum = apply(backends, Op::add, type, {sum, term(k)});
  }
  evaluate(sum.storage->node());
  return sum;
}

Array by_sum(Backends& backends, const Array& left, const Array& right, DType type) {
  // The summed axis goes wherever makes the last one contiguous: 0, 1 or 2 of the last three.
  const bool one_column = right.shape().back() == 1;
  size_t summed = one_column || is_column_major(right) ? 2 : 1;
  if (one_column && rows_of(left) > 1 && is_column_major(left)) {
    summed = 0;
  }
  const auto arranged = [&](const Array& matrices) {
    const size_t first = matrices.view.rank() - 3;
    return move_axis(matrices, first + 1, first + summed);
  };
  const Array terms = apply(backends, Op::multiply, type,
                            {arranged(add_axes(left, left.view.rank(), 1)),
                             arranged(add_axes(right, right.view.rank() - 2, 1))});
  return reduce(backends, Reduction::Sum, terms, type,
                {.axes = Dims{static_cast<int64_t>(summed) - 3}});
}

}  // namespace

Array matmul(Backends& backends, const Array& left, const Array& right, DType type) {
  if (type == DType::Bool) {
    fail(SKR_ERROR_TYPE, "a matrix product isn't defined for {}", name_of(type));
  }
  require_cast(left.type(), type);
  require_cast(right.type(), type);
  const auto refuse = [&](const char* why) {
    fail(SKR_ERROR_SHAPE, "can't multiply shapes {} and {} as matrices: {}",
         to_string(left.shape()), to_string(right.shape()), why);
  };
  if (left.shape().empty() || right.shape().empty()) {
    refuse("each needs at least one axis");
  }
  const Array a = left.view.rank() == 1 ? add_axes(left, 0, 1) : left;
  const Array b = right.view.rank() == 1 ? add_axes(right, 1, 1) : right;
  const Dims extents{rows_of(a), a.shape().back(), b.shape().back()};
  if (extents[1] != rows_of(b)) {
    refuse("the inner extents differ");
  }
  if (left.view.rank() == 1 && right.view.rank() == 1) {
    return reduce(backends, Reduction::Sum, apply(backends, Op::multiply, type, {left, right}),
                  type);
  }
  Dims batch;
  try {
    batch = broadcast_shapes(batch_of(a), batch_of(b));
  } catch (const Error&) {
    refuse("the leading axes don't match");
  }
  if (batch.size() + 2 >= max_rank) {
    refuse("the sum takes one more axis, which would pass the limit on rank");
  }
  check_shape(with_matrix(batch, extents[0], extents[2]), type);

  const int64_t outputs = element_count(batch) * extents[0] * extents[2];
  constexpr int64_t plenty = int64_t{1} << 30;
  const Place place = place_op(backends, array_of(left, right),
                               std::min(outputs, plenty) * std::min(extents[1] / 16 + 1, plenty));
  const bool suits_blas = is_inexact(type) && outputs > 0 && std::ranges::min(extents) > 1 &&
                          std::ranges::max(extents) <= MatmulPlan::largest_extent &&
                          element_count(batch) <= MatmulPlan::largest_extent;
  const bool is_tiny =
      outputs > 0 && extents[1] > 0 && std::ranges::max(extents) <= MatmulPlan::largest_tiny;
  const bool on_host = place.backend.device().is_host();
  const Array product = [&] {
    if (on_host && suits_blas && std::max(extents[1], extents[2]) <= MatmulPlan::largest_tiny) {
      return by_plan(place, a, b, batch, type);
    }
    // cuBLAS's tiles would be mostly empty.
    const bool has_tiny_side =
        std::max(extents[1], std::min(extents[0], extents[2])) <= MatmulPlan::largest_tiny;
    if (!on_host &&
        (is_tiny ? element_count(batch) > 1 : has_tiny_side && suits_blas && outputs >= 1 << 20)) {
      return by_formula(backends, a, b, type);
    }
    if (!on_host && extents[0] * extents[2] <= 16 && extents[1] >= 1 << 16) {
      return by_sum(backends, a, b, type);
    }
    if (!on_host && is_integer(type) && std::ranges::min(extents) >= 16 && outputs >= 1 << 16) {
      return by_plan(place, a, b, batch, type);
    }
    const auto from_blas = suits_blas ? by_blas(place, a, b, batch, type) : std::nullopt;
    return from_blas ? *from_blas : by_sum(backends, a, b, type);
  }();
  Dims shape = product.shape();
  if (left.view.rank() == 1 || right.view.rank() == 1) {
    shape.erase(shape.size() - (left.view.rank() == 1 ? 2 : 1));
  }
  return reshape(product, shape);
}

}  // namespace skr
