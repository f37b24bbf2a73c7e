#pragma once

#include "ops/linalg/task.hpp"

/// Square systems and elimination, as skerry/linalg.h defines them.
namespace skr::linalg {

enum class Structure : uint8_t { General, Symmetric, Hermitian, Positive };
enum class Transposition : uint8_t { None, Plain, Conjugate };
enum class LuForm : uint8_t { Matrix, Indices, Permuted };

struct TriangularOptions {
  Triangle triangle = Triangle::Upper;
  Transposition transposition = Transposition::None;
  bool unit_diagonal = false;
};

Array solve(Backends& backends, const Array& a, const Array& b, Structure structure,
            Triangle triangle);
Array inv(Backends& backends, const Array& a, Structure structure, Triangle triangle);
Array solve_triangular(Backends& backends, const Array& a, const Array& b,
                       const TriangularOptions& options, const char* name = "solve_triangular");
Array cholesky(Backends& backends, const Array& a, Triangle triangle);
Array cho_solve(Backends& backends, const Array& factor, const Array& b, Triangle triangle);

/// The task that gives the lower Cholesky factor.
Task cholesky_task(const char* name, const Array& a, Triangle triangle, DType type);

Array det(Backends& backends, const Array& a);
/// The sign and the logarithm are the second and third.
Results slogdet(Backends& backends, const Array& a);
Results lu(Backends& backends, const Array& a, LuForm form);

}  // namespace skr::linalg
