#include "api/random_programs/author.hpp"

#include <cstring>

#include "support/sliding.hpp"

namespace test {
namespace {

/// On the CPU it goes round the library, which would otherwise get a chance to send held-back work.
void copy_lent(void* target, const void* source, int64_t size, const Value& array, const Run& run) {
  if (array.info().device == SKR_DEVICE_CPU) {
    std::memcpy(target, source, static_cast<size_t>(size));
  } else {
    ok(skr_memory_copy(target, source, size, run.current));
  }
}

}  // namespace

Author::Author(Program& program, uint64_t seed)
    : Choices(seed),
      program_(program),
      with_edges_(chance(8)),
      calm_(one_of<uint64_t>({0, 0, 16, 4})) {}

Name Author::any_scalar() { return scalar(program_, one_of({1.0, -1.5, 3.0, 1.0 / 3, 100.25})); }

Name Author::input(skr_dtype dtype, const Shape& shape) {
  const int64_t kind = shape.empty() ? 0 : between(0, 11);
  if (kind == 1 && dtype != SKR_BOOL) {
    return sequence(program_, dtype, shape, between(0, 5), 3);
  }
  if (kind == 2) {
    return uniform(program_, dtype, shape, bits() % 1000);
  }
  if (kind == 3 && shape.size() > 1) {
    const Shape order = any_order(shape.size());
    Shape stored(shape.size());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      stored[static_cast<size_t>(order[axis])] = shape[axis];
    }
    return transpose(noise(program_, dtype, stored, bits(), with_edges_), order);
  }
  if (kind == 4) {
    const size_t axis = bits() % shape.size();
    Shape stored = shape;
    stored[axis] = 2 * shape[axis] + 1;
    const Name whole = noise(program_, dtype, stored, bits(), with_edges_);
    return slice_along(whole, axis, any_range(stored[axis], shape[axis]));
  }
  return noise(program_, dtype, shape, bits(), with_edges_);
}

Name Author::operand(skr_dtype dtype, const Shape& shape) {
  Shape own = shape;
  if (!own.empty() && chance(2)) {
    own.erase(own.begin(), own.begin() + between(0, std::ssize(own) - 1));
    for (int64_t& extent : own) {
      extent = chance(3) ? 1 : extent;
    }
  }
  return input(dtype, own);
}

Name Author::combine(const Name& a, const Name& b) {
  if (a.dtype == SKR_BOOL) {
    return chance(2) ? compute(SKR_OP_BIT_XOR, a, b) : compute(SKR_OP_ADD, usual_number(), {a, b});
  }
  const skr_op third = is_float(a.dtype) ? SKR_OP_MULTIPLY : SKR_OP_BIT_XOR;
  const auto op = one_of<skr_op>({SKR_OP_ADD, SKR_OP_SUBTRACT, third});
  return compute(op, a.dtype, chance(4) ? Names{b, a} : Names{a, b});
}

Name Author::formula(Name array) {
  for (int64_t left = between(1, 3); left > 0; --left) {
    const skr_dtype dtype = chance(4) ? usual_dtype() : array.dtype;
    if (!chance(4)) {
      array = combine(array, chance(2) ? any_scalar() : operand(dtype, array.shape));
      continue;
    }
    const OpCase& row = any_operation(dtype);
    Names operands{array};
    while (std::ssize(operands) < row.arity) {
      operands.push_back(chance(3) ? any_scalar() : operand(dtype, array.shape));
    }
    // Many operations flatten their operand to a few values, which would hide a misplaced element.
    const Name result = compute(row.op, dtype, operands);
    array = chance(2) ? result : combine(array, result);
  }
  return array;
}

Name Author::any_view(const Name& array) {
  const int64_t kind = between(0, 9);
  if (kind < 2 && array.rank() > 1) {
    return transpose(array, any_order(array.rank()));
  }
  if (kind == 2 && array.rank() > 1) {
    const Shape axes = any_order(array.rank());
    return diagonal(array, static_cast<size_t>(axes[0]), static_cast<size_t>(axes[1]),
                    between(-2, 2));
  }
  if (kind == 3 && array.rank() < 4 && array.count() < 30'000) {
    const size_t axis = bits() % (array.rank() + 1);
    const Name column = slice_along(array, axis, new_axis);
    Shape shape = column.shape;
    shape[axis] = array.count() < 500 ? one_of({3, 65, 129}) : between(2, 3);
    return broadcast(column, shape);
  }
  if (kind == 4 && array.rank() > 0 && array.rank() < 4 && array.count() > 0 &&
      array.count() < 30'000) {
    const size_t axis = bits() % array.rank();
    const int64_t length = between(1, std::min<int64_t>(array.shape[axis], 4));
    return windows(array, length, between(1, 4), axis);
  }
  return slice(array, any_slices(array.shape));
}

Name Author::any_reshape(const Name& array) {
  Shape shape(static_cast<size_t>(between(1, 4)), 1);
  int64_t rest = array.count();
  for (int64_t factor = 2; factor < 200 && rest > 0; ++factor) {
    for (; rest % factor == 0; rest /= factor) {
      shape[bits() % shape.size()] *= factor;
    }
  }
  shape[bits() % shape.size()] *= rest;
  return reshape(array, shape);
}

Name Author::any_roll(const Name& array) {
  const size_t axis = any_axis(array);
  const int64_t reach = one_of<int64_t>({1, 3, 3, array.shape[axis], 5 * array.shape[axis]});
  return roll(array, between(-reach, reach), axis);
}

Name Author::any_pad(const Name& array) {
  std::array<Shape, 2> margins;
  const size_t widened = chance(4) ? any_axis(array) : array.rank();
  for (Shape& side : margins) {
    for (size_t axis = 0; axis < array.rank(); ++axis) {
      const int64_t most = axis == widened ? std::min<int64_t>(3 * array.shape[axis], 140) : 3;
      side.push_back(chance(3) ? 0 : between(0, most));
    }
  }
  const Name fill = chance(4) ? slice(array, Slices(array.rank(), at(0))) : any_scalar();
  return pad(array, margins[0], margins[1], one_of(all_boundaries), fill);
}

Name Author::any_filter(const Name& array) {
  const Name image = array.rank() < 2 ? slice(array, {new_axis}) : array;
  const skr_boundary boundary = one_of(all_boundaries);
  const int64_t kind = between(0, 3);
  const int64_t rows = between(1, 5);
  const int64_t columns = between(1, 5);
  const std::string ending = ", boundary " + std::to_string(boundary) + ", fill 1)";
  const std::array<std::string, 4> texts{
      "gaussian_filter($0, sigma 1, radius " + std::to_string(rows),
      "box_filter($0, " + std::to_string(rows) + " by " + std::to_string(columns),
      "sobel_filter($0, axis " + std::to_string(-1 - rows % 2), "correlate2d($0, $1, same"};
  Names operands{image};
  if (kind == 3) {
    operands.push_back(noise(program_, SKR_F32, {rows, columns}, bits()));
  }
  return program_.make(
      texts.at(static_cast<size_t>(kind)) + ending, operands, [=](const Values& in) {
        return Value::made_by([&](skr_array* out) {
          const skr_convolve_options options{sizeof options, 0, SKR_MODE_SAME, boundary, 1, {}, 0};
          switch (kind) {
            case 0: return skr_gaussian_filter(in[0], 1, rows, boundary, 1, out);
            case 1: return skr_box_filter(in[0], rows, columns, boundary, 1, out);
            case 2: return skr_sobel_filter(in[0], -1 - rows % 2, boundary, 1, out);
            default: return skr_correlate2d(in[0], in[1], &options, out);
          }
        });
      });
}

Name Author::any_scan(const Name& array) {
  const Name numbers = array.dtype == SKR_BOOL ? compute(SKR_OP_COPY, SKR_I32, {array}) : array;
  const skr_reduction reduction = chance(6) ? SKR_REDUCE_PRODUCT : SKR_REDUCE_SUM;
  return cumulate(reduction, numbers, any_axis(array));
}

Name Author::any_reduction(const Name& array, const Shape& axes, bool keepdims) {
  const auto reduction = static_cast<skr_reduction>(
      chance(4) ? int64_t{SKR_REDUCE_SUM} : between(SKR_REDUCE_SUM, SKR_REDUCE_COUNT));
  skr_dtype dtype = chance(8) || array.dtype == SKR_BOOL ? usual_number() : array.dtype;
  Name terms = array;
  double correction = 0;
  if (reduction >= SKR_REDUCE_MEAN && reduction <= SKR_REDUCE_STDDEV) {
    dtype = is_float(dtype) ? dtype : SKR_F64;
    correction = reduction != SKR_REDUCE_MEAN && chance(2) ? 1 : 0;
  } else if (reduction == SKR_REDUCE_PRODUCT) {
    // Factors near 1, or odd ones, keep a long product from ending at zero.
    terms = is_float(dtype)
                ? compute(SKR_OP_ADD,
                          compute(SKR_OP_DIVIDE, compute(SKR_OP_SIN, dtype, {array}), 512), 1)
                : compute(SKR_OP_BIT_OR, dtype, {array, scalar(program_, 1)});
  } else if (reduction >= SKR_REDUCE_ANY && array.dtype != SKR_BOOL) {
    const skr_op test = reduction == SKR_REDUCE_ALL ? SKR_OP_LESS : SKR_OP_GREATER;
    terms = compute(test, array, one_of({0.0, 0.9, 2.0}));
    dtype = SKR_BOOL;
  }
  return reduce(reduction, dtype, terms, axes, keepdims, correction);
}

void Author::maybe_interrupt(const Name& array) {
  if (calm_ == 0 || array.count() == 0 || !chance(calm_)) {
    return;
  }
  switch (between(0, 9)) {
    case 0: evaluate(array); break;
    case 1: read(array); break;
    case 2: read_element(array, between(0, array.count() - 1)); break;
    case 3: read(slice(array, any_slices(array.shape))); break;
    case 4: borrow(array); break;
    case 5: evaluate_later(array); break;
    case 6: evaluate_later(array); [[fallthrough]];
    default: change_stream();
  }
}

void Author::change_stream() {
  const auto which = static_cast<size_t>(between(0, 1));
  const std::string name = "stream " + std::to_string(which);
  switch (between(0, 5)) {
    case 0:
      program_.act("use the default stream", {}, [](const Values&, Run& run) {
        run.current = 0;
        ok(skr_stream_set_current(0));
      });
      break;
    case 1:
      program_.act("synchronize the current stream", {},
                   [](const Values&, Run& run) { ok(skr_stream_synchronize(run.current)); });
      break;
    default:
      const bool anew = chance(4);
      program_.act((anew ? "release, create and use " : "use ") + name, {},
                   [=](const Values&, Run& run) {
                     std::optional<Stream>& stream = run.streams.at(which);
                     run.current = anew || !stream ? stream.emplace() : *stream;
                     ok(skr_stream_set_current(run.current));
                   });
  }
}

void Author::borrow(const Name& array) {
  const bool writable = array.writable && chance(2);
  const int64_t width = bytes_of(array.dtype);
  const int64_t size = array.row_major ? array.count() * width : width;
  const auto look = [&] {
    program_.observe("read the loan of $0", array, [=](const Values& in, Run& run) {
      Bytes bytes(static_cast<size_t>(size));
      copy_lent(bytes.data(), run.lent, size, in[0], run);
      return bytes;
    });
  };
  keep(formula(array));
  program_.act(writable ? "borrow $0 to write" : "borrow $0", {array},
               [=](const Values& in, Run& run) {
                 ok(skr_array_borrow(in[0], writable ? 1 : 0, &run.lent, &run.loan));
               });
  look();
  keep(array.rank() > 0 ? any_roll(array) : formula(array));
  if (array.writable && chance(2)) {
    assign(array, formula(array));
    look();
  }
  if (writable) {
    program_.write("zero the first element of $0 through its loan", {array},
                   [=](const Values& in, Run& run) {
                     const uint64_t zero = 0;
                     copy_lent(run.lent, &zero, width, in[0], run);
                   });
  }
  program_.act("end the loan", {}, [](const Values&, Run& run) {
    ok(skr_borrow_release(run.loan));
    run.loan = 0;
  });
}

void Author::finish() {
  shuffle(kept_);
  for (; !kept_.empty(); kept_.pop_back()) {
    read(kept_.back());
  }
}

}  // namespace test
