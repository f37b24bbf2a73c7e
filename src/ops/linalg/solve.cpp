#include "ops/linalg/solve.hpp"

#include "ops/create.hpp"
#include "ops/formula.hpp"
#include "ops/linalg/sides.hpp"
#include "ops/select.hpp"
#include "ops/view.hpp"

namespace skr::linalg {
namespace {

/// What the steps of a solution share. No columns stand for the identity.
struct System {
  Backends& backends;
  const char* name;
  DType type;
  std::optional<Array> columns;

  Array by(Routine routine, const Operand& a) const {
    Task task(name, routine, a);
    task.type = type;
    task.b = columns;
    return run(backends, task)[0];
  }

  Array by_triangle(const Array& a, const TriangularOptions& options) const {
    const bool turns = options.transposition != Transposition::None;
    const bool is_upper = (options.triangle == Triangle::Upper) != turns;
    const Form form = options.unit_diagonal ? (is_upper ? Form::UnitUpper : Form::UnitLower)
                                            : (is_upper ? Form::Upper : Form::Lower);
    return by(Routine::Triangular,
              {turns ? transposed(a) : a, form, options.transposition == Transposition::Conjugate});
  }

  Array by_factor(const Array& factor, Triangle triangle) {
    const auto turned_if = [&](Triangle which) {
      return TriangularOptions{triangle,
                               triangle == which ? Transposition::Conjugate : Transposition::None};
    };
    columns = by_triangle(factor, turned_if(Triangle::Upper));
    return by_triangle(factor, turned_if(Triangle::Lower));
  }

  Array by_structure(const Array& a, Structure structure, Triangle triangle) {
    switch (structure) {
      case Structure::General: return by(Routine::Solve, {a});
      case Structure::Symmetric: return by(Routine::Solve, mirrored(a, triangle, Form::Symmetric));
      case Structure::Hermitian: return by(Routine::Solve, mirrored(a, triangle, Form::Hermitian));
      case Structure::Positive: break;
    }
    return by_factor(run(backends, cholesky_task(name, a, triangle, type))[0], Triangle::Lower);
  }
};

template <class Method>
Array with_sides(Backends& backends, const char* name, const Array& a, const Array& b,
                 const Method& method) {
  require_square(name, a);
  const Sides sides(backends, name, a, b);
  System system{backends, name, sides.type(), sides.columns()};
  return sides.restore(method(system));
}

}  // namespace

Array solve(Backends& backends, const Array& a, const Array& b, Structure structure,
            Triangle triangle) {
  return with_sides(backends, "solve", a, b,
                    [&](System& system) { return system.by_structure(a, structure, triangle); });
}

Array inv(Backends& backends, const Array& a, Structure structure, Triangle triangle) {
  require_square("inv", a);
  System system{backends, "inv", working_type(a.type()), std::nullopt};
  return system.by_structure(a, structure, triangle);
}

Array solve_triangular(Backends& backends, const Array& a, const Array& b,
                       const TriangularOptions& options, const char* name) {
  return with_sides(backends, name, a, b,
                    [&](const System& system) { return system.by_triangle(a, options); });
}

Array cho_solve(Backends& backends, const Array& factor, const Array& b, Triangle triangle) {
  return with_sides(backends, "cho_solve", factor, b,
                    [&](System& system) { return system.by_factor(factor, triangle); });
}

Task cholesky_task(const char* name, const Array& a, Triangle triangle, DType type) {
  require_square(name, a);
  Task task(name, Routine::Cholesky, mirrored(a, triangle, Form::Hermitian));
  task.type = type;
  return task;
}

Array cholesky(Backends& backends, const Array& a, Triangle triangle) {
  Task task = cholesky_task("cholesky", a, triangle, working_type(a.type()));
  task.wants[0] = triangle == Triangle::Upper ? Want::Adjoint : Want::Plain;
  return run(backends, task)[0];
}

Array det(Backends& backends, const Array& a) {
  require_square("det", a);
  return run(backends, Task("det", Routine::Determinant, {a}))[0];
}

Results slogdet(Backends& backends, const Array& a) {
  require_square("slogdet", a);
  Task task("slogdet", Routine::Determinant, {a});
  task.wants = {Want::No, Want::Plain, Want::Plain};
  return run(backends, task);
}

Results lu(Backends& backends, const Array& a, LuForm form) {
  require_matrices("lu", a);
  Task task("lu", Routine::Lu, {a});
  task.wants.fill(Want::Plain);
  Results results = run(backends, task);
  auto& [p, l, u] = results;
  const Place place{p.backend(), p.storage->by_hand()};
  const Formula<int64_t> integers(backends);
  const Array places = add_axes(p, p.view.rank(), 1);
  if (form == LuForm::Matrix) {
    const Array row = positions(place, Layout::dense({row_count(a)}));
    const Array ones = integers(Op::equal, places, row);
    check_shape(ones.shape(), real_of(task.type));
    p = copy_to(place, ones, real_of(task.type));
  } else if (form == LuForm::Permuted && l.view.count() > 0) {
    Layout in_first_row = l.view;
    in_first_row.strides[l.view.rank() - 2] = 0;
    const Array offsets = integers(Op::add, integers(Op::multiply, places, column_count(l)),
                                   positions(place, in_first_row));
    l = pick(backends, place, l, offsets, std::nullopt);
  }
  return results;
}

}  // namespace skr::linalg
