#include "backends/cuda/fft/transformer.hpp"

#include <algorithm>
#include <numeric>

#include "backends/cuda/fft/maps.hpp"

namespace skr::cuda {
namespace {

using Kind = Fourier::Kind;
using Way = Route::Way;

/// The order that moves an axis to the end.
Dims axis_last(size_t rank, size_t axis) {
  Dims order(rank, 0);
  std::iota(order.begin(), order.end(), 0);
  order.erase(axis);
  order.push_back(static_cast<int64_t>(axis));
  return order;
}

Expression along_lines(Expression formula, size_t axis) {
  formula.permute(axis_last(formula.shape.size(), axis));
  formula.simplify(1);
  return formula;
}

Expression producer_of(const Dims& shape, size_t axis, const Operand& from) {
  Expression formula{shape, {}, {}, {}, {}, {}};
  add_load(formula, from);
  return along_lines(std::move(formula), axis);
}

/// It first multiplies by `factors`, if there are any.
Expression consumer_of(const Dims& shape, size_t axis, const Operand& to,
                       const Operand* factors = nullptr) {
  Expression formula{shape, {}, {}, {}, {}, {}};
  uint16_t value = formula.append({Step::Kind::Window, Op::copy, to.type, to.type});
  if (factors != nullptr) {
    value = formula.append(
        {Step::Kind::Apply, Op::multiply, to.type, to.type, {value, add_load(formula, *factors)}});
  }
  formula.add_store(value, to.data, to.strides);
  return along_lines(std::move(formula), axis);
}

Operand output_of(const FftPlan& plan) {
  return dense_at(plan.output, plan.core.output_type(), plan.core.output_shape());
}

/// One part of each of a complex operand's elements.
Operand parts_of(Operand operand, bool is_imaginary) {
  operand.type = real_of(operand.type);
  operand.data += is_imaginary ? size_of(operand.type) : 0;
  for (int64_t& stride : operand.strides) {
    stride *= 2;
  }
  return operand;
}

/// Zeroes the imaginary parts that a real inverse of rows is to ignore, as cuFFT doesn't.
MapPlan making_ends_real(const Fourier& rows, const Operand& spectra) {
  const size_t axis = rows.last_axis();
  Dims ends = rows.shape;
  ends[axis] = rows.shape[axis] % 2 == 0 ? 2 : 1;
  Operand parts = parts_of(spectra, true);
  parts.strides[axis] *= rows.shape[axis] / 2;
  return zero_map(ends, parts);
}

}  // namespace

LinePass line_pass_of(const FftPlan& plan, const Route& route) {
  const Fourier& core = plan.core;
  const size_t axis = core.last_axis();
  LinePass pass{route.lines, route.first, core.scale};
  pass.producer =
      plan.has_producer() ? plan.producer : producer_of(core.input_shape(), axis, plan.input);
  pass.input_value = plan.input_value;
  pass.consumer = plan.has_consumer() ? plan.expression
                                      : consumer_of(core.output_shape(), axis, output_of(plan));
  return pass;
}

bool Transformer::takes_formulas(const Fourier& transform) const {
  return transform.is_of_rows() && Route(transform, shared_limit()).way == Way::OnChip;
}

bool Transformer::can_run(const Fourier& transform) {
  const auto needs_library = [&](const Fourier& single) {
    return Route(single, shared_limit()).needs_library;
  };
  return std::ranges::none_of(single_axes(transform), needs_library) || cufft_.is_installed();
}

std::string Transformer::source_of(const FftPlan& plan) const {
  if (!takes_formulas(plan.core)) {
    return {};
  }
  const LinePass pass = line_pass_of(plan, Route(plan.core, shared_limit()));
  return generated_source(plan_launch(pass, shared_limit()));
}

Buffer Transformer::room_for(const Dims& shape, DType type, Stream& stream) const {
  return {backend_.memory(), static_cast<size_t>(element_count(shape) * size_of(type)), stream};
}

void Transformer::launch(const LinePass& pass, Stream& stream) {
  const Launch tuned = plan_launch(pass, shared_limit());
  std::optional<Buffer> between;
  const auto stand_in = [&]() -> StandIn {
    const int64_t bytes = stand_in_bytes(pass);
    if (bytes > backend_.capacity() / 32) {
      return {};
    }
    between.emplace(backend_.memory(), static_cast<size_t>(bytes), stream);
    const std::vector<std::byte> twiddles = pass.tiling.twiddles(pass.transform.packing());
    backend_.memory().upload(between->data(), twiddles.data(), twiddles.size(), stream);
    return stand_in_for(pass, between->data());
  };
  launcher_.launch({&tuned, 1}, std::cref(stand_in), stream);
}

void Transformer::run(const FftPlan& plan, Stream& stream) {
  const Fourier& core = plan.core;
  if (core.axes.size() == 1) {
    return run_axis(plan, stream);
  }
  std::vector<Fourier> turns = single_axes(core);
  // Only the library needs another pass to scale.
  const auto scaler = std::find_if(turns.rbegin(), turns.rend() - 1, [&](const Fourier& single) {
    return Route(single, shared_limit()).way != Way::Library;
  });
  scaler->scale = core.scale;
  // A real inverse's output is too small to hold the spectrum meanwhile.
  const bool needs_room = core.kind == Kind::RealInverse && turns.size() > 1;
  const Buffer spectrum =
      room_for(needs_room ? core.input_shape() : Dims{0}, core.input_type(), stream);
  Operand from = plan.input;
  for (const Fourier& single : turns) {
    const FftPlan turn{single, from,
                       needs_room && !single.is_real() ? spectrum.data() : plan.output};
    run_axis(turn, stream);
    from = output_of(turn);
  }
}

void Transformer::run_axis(const FftPlan& plan, Stream& stream) {
  const Route route(plan.core, shared_limit());
  switch (route.way) {
    case Way::OnChip: return run_on_chip(plan, route, stream);
    case Way::Split: return run_split(plan, route, stream);
    case Way::Transposed: return run_transposed(plan, stream);
    case Way::Widened: return run_widened(plan, stream);
    case Way::Library: return run_by_library(plan, route, stream);
  }
}

void Transformer::run_on_chip(const FftPlan& plan, const Route& route, Stream& stream) {
  LinePass pass = line_pass_of(plan, route);
  if (plan.has_producer() || route.lines.across || !pass.producer.reads_across_rows()) {
    return launch(pass, stream);
  }
  // A map transposes by tiles.
  const Dims shape = plan.core.input_shape();
  const Buffer memory = room_for(shape, plan.input.type, stream);
  const Operand rows = dense_at(memory.data(), plan.input.type, shape);
  backend_.run(copy_map(shape, plan.input, rows), stream);
  pass.producer = producer_of(shape, plan.core.last_axis(), rows);
  launch(pass, stream);
}

/// The axis becomes [a, b]. Once both have been transformed, with twiddles between, the element at
/// [i, j] is frequency i + a j.
void Transformer::run_split(const FftPlan& plan, const Route& route, Stream& stream) {
  const size_t axis = plan.core.last_axis();
  const DType type = plan.input.type;
  const int64_t a = route.first.points;
  const int64_t b = route.second.points;
  Dims shape = plan.core.shape;
  shape[axis] = b;
  shape.insert(axis, a);
  Operand from = plan.input;
  from.strides.insert(axis, b * plan.input.strides[axis]);
  Operand to = output_of(plan);
  to.strides.insert(axis + 1, a * route.inner);
  const Buffer memory = room_for(shape, type, stream);
  const Operand between = dense_at(memory.data(), type, shape);
  const Buffer table = room_for({a, b}, type, stream);
  Operand twiddles{table.data(), type, Dims(shape.size(), 0)};
  twiddles.strides[axis] = b;
  twiddles.strides[axis + 1] = 1;
  backend_.run(twiddle_map(a, b, plan.core.is_inverse() ? 1 : -1, type, table.data()), stream);

  LinePass pass{route.lines, route.first};
  pass.transform.length = a;
  pass.producer = producer_of(shape, axis, from);
  pass.consumer = consumer_of(shape, axis, between, &twiddles);
  launch(pass, stream);
  pass.transform.length = b;
  pass.tiling = route.second;
  pass.scale = plan.core.scale;
  pass.producer = producer_of(shape, axis + 1, between);
  pass.consumer = consumer_of(shape, axis + 1, to);
  launch(pass, stream);
}

void Transformer::run_transposed(const FftPlan& plan, Stream& stream) {
  const Fourier& core = plan.core;
  const Dims order = axis_last(core.shape.size(), core.last_axis());
  FftPlan rows{{core.kind, core.real, permuted(core.shape, order), {std::ssize(order) - 1}},
               {plan.input.data, plan.input.type, permuted(plan.input.strides, order)}};
  const Buffer memory = room_for(core.output_shape(), core.output_type(), stream);
  rows.output = memory.data();
  run_axis(rows, stream);
  Operand transposed = output_of(rows);
  transposed.strides.pop_back();
  transposed.strides.insert(core.last_axis(), 1);
  backend_.run(copy_map(core.output_shape(), transposed, output_of(plan), core.scale), stream);
}

void Transformer::run_widened(const FftPlan& plan, Stream& stream) {
  const Fourier& core = plan.core;
  const size_t axis = core.last_axis();
  const DType type = complex_of(core.real);
  const Buffer memory = room_for(core.shape, type, stream);
  const Operand rows = dense_at(memory.data(), type, core.shape);
  backend_.run(copy_map(core.input_shape(), plan.input, rows), stream);
  if (core.is_inverse()) {
    Dims rest = core.shape;
    rest[axis] /= 2;
    Operand back = rows;
    back.data += rest[axis] * size_of(type);
    back.strides[axis] = -1;
    backend_.run(conjugate_map(rest, back, {back.data + size_of(type), type, rows.strides}),
                 stream);
    backend_.run(making_ends_real(core, rows), stream);
  }
  const Kind kind = core.is_inverse() ? Kind::Inverse : Kind::Forward;
  run_axis({{kind, core.real, core.shape, core.axes}, rows, rows.data}, stream);
  backend_.run(copy_map(core.output_shape(), core.is_inverse() ? parts_of(rows, false) : rows,
                        output_of(plan), core.scale),
               stream);
}

void Transformer::run_by_library(const FftPlan& plan, const Route& route, Stream& stream) {
  const Fourier& core = plan.core;
  const LineTransform& lines = route.lines;
  const Dims shape = core.input_shape();
  const int64_t point_bytes = 2 * size_of(core.real);
  // A real inverse's input is always copied, so that is where it is scaled.
  const bool is_destroyed = core.kind == Kind::RealInverse;
  const bool is_copied = is_destroyed || !Layout(shape, plan.input.strides).is_dense() ||
                         address_of(plan.input.data) % static_cast<size_t>(point_bytes) != 0;
  const bool needs_room = is_copied && core.is_real();
  const Buffer memory = room_for(needs_room ? shape : Dims{0}, plan.input.type, stream);
  Operand input = plan.input;
  if (is_copied) {
    input = dense_at(needs_room ? memory.data() : plan.output, input.type, shape);
    backend_.run(copy_map(shape, plan.input, input, is_destroyed ? core.scale : 1), stream);
  }
  if (is_destroyed) {
    backend_.run(making_ends_real(core, input), stream);
  }
  for (int64_t i = 0; i < (lines.across ? route.outer : 1); ++i) {
    const int64_t offset = i * lines.length * route.inner * point_bytes;
    cufft_.transform({core.kind, core.real, lines.length, lines.across ? route.inner : route.outer,
                      lines.across},
                     input.data + offset, plan.output + offset, stream);
  }
  if (!is_destroyed && core.scale != 1) {
    const Operand output = output_of(plan);
    backend_.run(copy_map(core.output_shape(), output, output, core.scale), stream);
  }
}

}  // namespace skr::cuda
