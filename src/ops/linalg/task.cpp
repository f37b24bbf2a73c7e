#include "ops/linalg/task.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/lists.hpp"
#include "base/settings.hpp"
#include "ops/create.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "ops/view.hpp"
#include "schedule/evaluate.hpp"

namespace skr::linalg {
namespace {

/// The task's plan, with no addresses.
LinalgPlan outline(const Task& task) {
  LinalgPlan plan;
  plan.routine = task.routine;
  plan.type = task.type;
  plan.rcond = task.rcond;
  plan.first = task.first;
  plan.batch = element_count(batch_shape(task.a.array));
  plan.rows = row_count(task.a.array);
  plan.columns = column_count(task.a.array);
  plan.width = task.width;
  plan.a.form = task.a.form;
  plan.a.conjugates = task.a.conjugates && is_complex(task.type);
  if (task.b) {
    plan.b.form = Form::Whole;
    plan.width = column_count(*task.b);
  } else if (task.routine == Routine::Solve || task.routine == Routine::Triangular) {
    plan.b.form = Form::Identity;
    plan.width = plan.rows;
  }
  for (size_t i = 0; i < task.wants.size(); ++i) {
    plan.results[i].form = task.wants[i] == Want::No ? Form::Absent : Form::Whole;
  }
  return plan;
}

bool has_no_work(const LinalgPlan& plan) {
  return plan.batch == 0 || plan.steps() == 0 || (plan.b.exists() && plan.width == 0);
}

bool is_turned(Want want) { return want == Want::Transposed || want == Want::Adjoint; }

Dims shape_of_result(const Task& task, const LinalgPlan::Result& kind, Want want) {
  Dims own = is_turned(want) ? Dims{kind.columns, kind.rows} : Dims{kind.rows, kind.columns};
  own.resize(kind.axes);
  Dims shape = joined(batch_shape(task.a.array), own);
  check_shape(shape, kind.type);
  return shape;
}

/// What a result is for a matrix with no elements.
Array result_of_nothing(Backends& backends, const Place& place, const Task& task, size_t which,
                        const LinalgPlan::Result& kind) {
  const Dims shape = shape_of_result(task, kind, task.wants[which]);
  Array value = scalar(backends, task.routine == Routine::Determinant && which < 2);
  if (task.routine == Routine::Lu && which == 0) {
    value = positions(place, Layout::dense({kind.rows}));
  } else if ((task.routine == Routine::Qr || task.routine == Routine::Svd) && which == 0) {
    value = eye(backends, place, kind.type, {shape.end() - 2, shape.end()}, 0);
  }
  return copy_to(place, broadcast(value, shape), kind.type);
}

/// The host does what a GPU can't. Under "auto", a GPU does the same for a host with no LAPACK.
Backend& worker_for(Backends& backends, const Place& place, const LinalgPlan& plan) {
  if (place.backend.can_run(plan)) {
    return place.backend;
  }
  Backend& host = place.backend.host();
  const bool may_move =
      &host == &place.backend && !place.by_hand && settings::device() == SKR_DEVICE_DEFAULT;
  Backend* gpu = may_move ? backends.automatic_gpu() : nullptr;
  return gpu != nullptr && gpu->can_run(plan) ? *gpu : host;
}

Source evenly_stepped(const Place& place, const Array& array, DType type) {
  return narrowed(array.type() == type && as_planes(array.view)
                      ? array.source()
                      : copy_to(place, array, type).source());
}

void locate(Pass& pass, const Source& source, Matrices& matrices) {
  const Planes planes = planes_at(source.view, read(pass, source));
  matrices.data = planes.data;
  matrices.batch_stride = planes.batch_stride;
  matrices.row_stride = planes.row_stride;
  matrices.column_stride = planes.column_stride;
}

[[noreturn]] void report(const Task& task, uint64_t fault) {
  const Dims batch = batch_shape(task.a.array);
  Dims position = batch;
  auto item = static_cast<int64_t>(fault >> 3);
  for (size_t axis = batch.size(); axis-- > 0; item /= batch[axis]) {
    position[axis] = item % batch[axis];
  }
  const std::string which = batch.empty()
                                ? fmt::format("the {}", task.noun)
                                : fmt::format("{} {} of the batch", task.noun, to_string(position));
  const auto refuse = [&](std::string_view cause) {
    return fmt::format("{} failed: {} {}", task.name, which, cause);
  };
  switch (static_cast<Cause>(fault & 7)) {
    case Cause::NotFinite: throw Error(SKR_ERROR_LINALG, refuse("holds NaN or infinity"));
    case Cause::Singular: throw Error(SKR_ERROR_LINALG, refuse("is singular"));
    case Cause::Indefinite: throw Error(SKR_ERROR_LINALG, refuse("is not positive definite"));
    case Cause::NoConvergence: throw Error(SKR_ERROR_LINALG, refuse("did not converge"));
    default:
      throw Error(SKR_ERROR_LINALG,
                  refuse(fmt::format("has factors that overflow {}", name_of(task.type))));
  }
}

}  // namespace

Task::Task(const char* operation, Routine which, Operand matrices)
    : name(operation), routine(which), a(std::move(matrices)), type(working_type(a.array.type())) {}

bool runs_on_host(Backends& backends, const Task& task) {
  Backend& backend = place_of(backends, task).backend;
  return backend.device().is_host() && backend.can_run(outline(task));
}

Place place_of(Backends& backends, const Task& task) {
  const LinalgPlan plan = outline(task);
  const int64_t elements = task.a.array.view.count() + (task.b ? task.b->view.count() : 0);
  // A library's call on a GPU is many launches.
  const int64_t work = plan.is_tiny() ? elements : elements / 4;
  return task.b ? place_op(backends, array_of(task.a.array, *task.b), work)
                : place_op(backends, {&task.a.array, 1}, work);
}

void check_limits(const Task& task) {
  const LinalgPlan plan = outline(task);
  if (!has_no_work(plan) && !plan.is_tiny() &&
      plan.largest_count() > std::numeric_limits<int32_t>::max()) {
    fail(SKR_ERROR_LINALG,
         "{} failed: a matrix of {} by {} is too large: it needs an array of {:.3g} elements, past "
         "the 32-bit limit of LAPACK and cuSOLVER",
         task.name, plan.rows, plan.columns, plan.largest_count());
  }
}

Results run(Backends& backends, const Task& task) {
  check_limits(task);
  LinalgPlan plan = outline(task);
  const std::array kinds = plan.result_kinds();
  const Place place = place_of(backends, task);
  Results results;
  if (has_no_work(plan)) {
    for (size_t i = 0; i < results.size(); ++i) {
      if (task.wants[i] != Want::No) {
        results[i] = result_of_nothing(backends, place, task, i, kinds[i]);
      }
    }
    return results;
  }
  Backend& backend = worker_for(backends, place, plan);
  Pass pass(backend);
  for (size_t i = 0; i < results.size(); ++i) {
    const Want want = task.wants[i];
    if (want == Want::No) {
      continue;
    }
    const LinalgPlan::Result& kind = kinds[i];
    const NodePtr output = make_output(pass, kind.type, shape_of_result(task, kind, want));
    plan.results[i] = Matrices::of_columns(output->home->data(), kind.rows, kind.columns);
    plan.results[i].conjugates = want == Want::Adjoint && is_complex(kind.type);
    if (!is_turned(want)) {
      plan.results[i].row_stride = kind.columns;
      plan.results[i].column_stride = 1;
    }
    results[i] = Array::of(output, place.by_hand);
  }
  locate(pass, evenly_stepped(place, task.a.array, task.type), plan.a);
  if (task.b) {
    locate(pass, evenly_stepped(place, *task.b, task.type), plan.b);
  }
  uint64_t fault = portable::linalg::no_fault;
  plan.fault = &fault;
  pass.run(plan);
  if (fault != portable::linalg::no_fault) {
    report(task, fault);
  }
  for (Array& result : results) {
    if (result.storage && &backend != &place.backend) {
      result = copy_to(place, result, result.type());
    }
  }
  return results;
}

DType working_type(DType first, DType second) {
  const DType real =
      real_of(first) == DType::F32 && real_of(second) == DType::F32 ? DType::F32 : DType::F64;
  return is_complex(first) || is_complex(second) ? complex_of(real) : real;
}

void require_matrices(const char* name, const Array& a) {
  if (a.view.rank() < 2) {
    fail(SKR_ERROR_SHAPE, "{} needs a matrix or a batch of them, not shape {}", name,
         to_string(a.shape()));
  }
}

void require_square(const char* name, const Array& a) {
  if (a.view.rank() < 2 || row_count(a) != column_count(a)) {
    fail(SKR_ERROR_SHAPE, "{} needs a square matrix or a batch of them, not shape {}", name,
         to_string(a.shape()));
  }
}

Dims joined(Dims first, const Dims& second) {
  std::ranges::copy(second, std::back_inserter(first));
  return first;
}

Array transposed(const Array& a) { return move_axis(a, a.view.rank() - 1, a.view.rank() - 2); }

Array adjoint(Backends& backends, const Array& a) {
  return transposed(is_complex(a.type()) ? apply(backends, Op::conj, a.type(), {a}) : a);
}

Operand mirrored(const Array& a, Triangle triangle, Form form) {
  const bool is_upper = triangle == Triangle::Upper;
  return {is_upper ? transposed(a) : a, form, is_upper && form == Form::Hermitian};
}

}  // namespace skr::linalg
