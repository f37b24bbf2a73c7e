#pragma once

#include "ops/linalg/task.hpp"

namespace skr::linalg {

/// The right-hand sides of a batch of systems. All that share one of a's matrices become its
/// columns, so that it is factored once.
class Sides {
 public:
  /// Throws SKR_ERROR_SHAPE unless the two fit.
  Sides(Backends& backends, const char* name, const Array& a, const Array& b);

  /// With a's batch.
  const Array& columns() const { return columns_; }
  DType type() const { return type_; }
  /// The batch that both broadcast to.
  const Dims& batch() const { return batch_; }

  /// Gives a result with the same columns the arrangement that b had.
  Array restore(const Array& x) const;
  /// The same for one with a single row, which loses that axis.
  Array restore_row(const Array& x) const;

 private:
  Array with_batch(const Array& x) const;

  Backends& backends_;
  DType type_;
  bool is_vector_;
  int64_t width_;
  Dims batch_;
  /// Of b's axes: those that a's batch runs along, its rows, the others, and its columns. Empty if
  /// there are no others.
  Dims order_;
  Array columns_;
};

}  // namespace skr::linalg
