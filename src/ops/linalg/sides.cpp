#include "ops/linalg/sides.hpp"

#include "base/error.hpp"
#include "ops/elementwise.hpp"
#include "ops/view.hpp"

namespace skr::linalg {

Sides::Sides(Backends& backends, const char* name, const Array& a, const Array& b)
    : backends_(backends), type_(working_type(a.type(), b.type())), is_vector_(b.view.rank() == 1) {
  const auto refuse = [&](const char* why) {
    fail(SKR_ERROR_SHAPE,
         "{} can't take a matrix of shape {} with a right-hand side of shape {}: {}", name,
         to_string(a.shape()), to_string(b.shape()), why);
  };
  const Array given = is_vector_ ? add_axes(b, 1, 1) : b;
  const int64_t rows = row_count(a);
  if (given.view.rank() == 0 || row_count(given) != rows) {
    refuse("their numbers of rows differ");
  }
  width_ = column_count(given);
  const Dims own = batch_shape(a);
  try {
    batch_ = broadcast_shapes(own, batch_shape(given));
  } catch (const Error&) {
    refuse("the leading axes don't match");
  }
  const Dims shape = joined(batch_, {rows, width_});
  check_shape(shape, type_);
  columns_ = broadcast(given, shape);

  Dims kept;
  Dims shared;
  int64_t width = width_;
  const size_t added = batch_.size() - own.size();
  for (size_t axis = 0; axis < batch_.size(); ++axis) {
    const bool is_shared = batch_[axis] != (axis < added ? 1 : own[axis - added]);
    (is_shared ? shared : kept).push_back(static_cast<int64_t>(axis));
    width *= is_shared ? batch_[axis] : 1;
  }
  if (!shared.empty()) {
    const auto rank = static_cast<int64_t>(shape.size());
    order_ = joined(joined(kept, {rank - 2}), joined(shared, {rank - 1}));
    columns_ = copy_as(backends, transpose(columns_, order_), type_);
  }
  columns_ = reshape(columns_, joined(own, {rows, width}));
}

Array Sides::with_batch(const Array& x) const {
  const Dims shape = joined(batch_, {row_count(x), width_});
  if (order_.empty()) {
    return reshape(x, shape);
  }
  return copy_as(backends_, transpose_back(reshape(x, permuted(shape, order_)), order_), x.type());
}

Array Sides::restore(const Array& x) const {
  const Array whole = with_batch(x);
  return is_vector_ ? reshape(whole, joined(batch_, {row_count(x)})) : whole;
}

Array Sides::restore_row(const Array& x) const {
  return reshape(with_batch(x), is_vector_ ? batch_ : joined(batch_, {width_}));
}

}  // namespace skr::linalg
