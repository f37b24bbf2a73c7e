#pragma once

#include <array>
#include <optional>

#include "plan/linalg_plan.hpp"
#include "schedule/placement.hpp"

/// What the operations of skerry/linalg.h are built from.
namespace skr::linalg {

enum class Triangle : uint8_t { Upper, Lower };

/// Whether a routine's result is wanted, and how it is to be turned.
enum class Want : uint8_t { No, Plain, Transposed, Adjoint };

constexpr Want want_if(bool is_wanted) { return is_wanted ? Want::Plain : Want::No; }

/// A batch of matrices, and how it is read.
struct Operand {
  Array array;
  Form form = Form::Whole;
  bool conjugates = false;
};

/// A routine of plan/linalg_plan.hpp, on arrays of any type and layout.
struct Task {
  /// `operation` names the user's call in messages.
  Task(const char* operation, Routine which, Operand matrices);

  const char* name;
  Routine routine;
  Operand a;
  DType type;
  /// With a's batch. A solver takes the identity for none.
  std::optional<Array> b;
  int64_t width = 0;
  std::array<Want, 3> wants{Want::Plain};
  double rcond = 0;
  int64_t first = 0;
  /// What messages call one of a's matrices.
  const char* noun = "matrix";
};

using Results = std::array<Array, 3>;

Place place_of(Backends& backends, const Task& task);
/// Whether it is placed on the host, which has what it takes.
bool runs_on_host(Backends& backends, const Task& task);

/// Throws SKR_ERROR_LINALG if it is too large for the libraries. It touches no memory.
void check_limits(const Task& task);

/// Each wanted result is dense, with a's batch as its leading axes. Throws if a matrix has a fault.
Results run(Backends& backends, const Task& task);

/// The type that operands of these types are worked in.
DType working_type(DType first, DType second);
inline DType working_type(DType type) { return working_type(type, type); }

/// These two throw SKR_ERROR_SHAPE.
void require_matrices(const char* name, const Array& a);
void require_square(const char* name, const Array& a);

inline int64_t row_count(const Array& a) { return a.shape()[a.view.rank() - 2]; }
inline int64_t column_count(const Array& a) { return a.shape().back(); }
inline Dims batch_shape(const Array& a) { return {a.shape().begin(), a.shape().end() - 2}; }

/// The axes of one, and then of the other.
Dims joined(Dims first, const Dims& second);

Array transposed(const Array& a);
Array adjoint(Backends& backends, const Array& a);

/// The Symmetric or Hermitian matrices that have this triangle.
Operand mirrored(const Array& a, Triangle triangle, Form form);

}  // namespace skr::linalg
