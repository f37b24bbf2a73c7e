#include "api/random_programs/calls.hpp"

#include "api/random_programs/host_moves.hpp"

namespace test {
namespace {

template <class... Parts>
std::string text_of(const Parts&... parts) {
  std::ostringstream text;
  const auto print = [&]<class Part>(const Part& part) {
    if constexpr (std::is_same_v<Part, Shape>) {
      text << testing::PrintToString(part);
    } else {
      text << part;
    }
  };
  (print(parts), ...);
  return text.str();
}

std::string placeholders(size_t count) {
  std::string text = "$0";
  for (size_t i = 1; i < count; ++i) {
    text += ", $" + std::to_string(i);
  }
  return text;
}

std::string slice_text(const skr_slice& part) {
  switch (part.kind) {
    case SKR_SLICE_ALL: return ":";
    case SKR_SLICE_INDEX: return std::to_string(part.start);
    case SKR_SLICE_NEW_AXIS: return "new";
    default:
      return text_of(part.count, " from ", part.start,
                     part.step == 1 ? "" : text_of(" by ", part.step));
  }
}

constexpr std::array reduction_names{"sum",     "product", "mean", "variance", "stddev", "min",
                                     "max",     "fmin",    "fmax", "argmin",   "argmax", "argfmin",
                                     "argfmax", "any",     "all",  "count"};
constexpr std::array boundary_names{"fill", "wrap", "symmetric", "nearest", "mirror"};

}  // namespace

Name scalar(Program& program, double value) {
  return program.make(text_of(value), {}, [=](const Values&) { return Value(value); });
}

Name noise(Program& program, skr_dtype dtype, const Shape& shape, uint64_t seed, bool with_edges) {
  Random random(seed);
  const Numbers edges = edges_of(dtype);
  const auto width = static_cast<size_t>(bytes_of(dtype));
  const auto bytes = std::make_shared<Bytes>(static_cast<size_t>(count_of(shape)) * width);
  for (size_t at = 0; at < bytes->size(); at += width) {
    const uint64_t bits = random();
    const Number value = with_edges && bits % 97 == 0 ? edges[bits / 97 % edges.size()]
                         : is_float(dtype)            ? static_cast<int64_t>(bits) * 0x1p-63L
                                                      : wrapped(bits, dtype);
    store(value, dtype, &(*bytes)[at]);
  }
  return program.make(with_edges ? "upload(noise with NaNs and limits)" : "upload(noise)", {},
                      [=](const Values&) { return Value::of_bytes(dtype, shape, bytes->data()); });
}

Name upload(Program& program, const Grid& grid) {
  std::string text = "upload(";
  for (size_t i = 0; i < std::min<size_t>(grid.values.size(), 8); ++i) {
    text += to_text(grid.values[i]) + " ";
  }
  return program.make(text + "...)", {}, [=](const Values&) { return grid.upload(); });
}

Name sequence(Program& program, skr_dtype dtype, const Shape& shape, int64_t start, int64_t step) {
  return program.make(text_of("sequence(from ", start, " by ", step, ")"), {},
                      [=](const Values&) { return sequence(dtype, shape, start, step); });
}

Name uniform(Program& program, skr_dtype dtype, const Shape& shape, uint64_t seed) {
  return program.make(text_of("random(uniform, seed ", seed, ")"), {}, [=](const Values&) {
    return Value::made_by([&](skr_array* out) {
      return skr_array_random(SKR_UNIFORM, dtype, static_cast<int32_t>(shape.size()), shape.data(),
                              seed, 0, SKR_DEVICE_DEFAULT, out);
    });
  });
}

Name compute(skr_op op, skr_dtype dtype, const Names& operands) {
  const std::string text = text_of(op_cases()[static_cast<size_t>(op)].name, "<", name_of(dtype),
                                   ">(", placeholders(operands.size()), ")");
  return operands[0].program->make(text, operands,
                                   [=](const Values& in) { return apply_as(op, dtype, in); });
}

Name compute(skr_op op, const Name& a) { return compute(op, a.dtype, {a}); }
Name compute(skr_op op, const Name& a, const Name& b) { return compute(op, a.dtype, {a, b}); }
Name compute(skr_op op, const Name& a, double b) { return compute(op, a, scalar(*a.program, b)); }

Name slice(const Name& array, const Slices& slices) {
  std::string text;
  for (const skr_slice& part : slices) {
    text += (text.empty() ? "" : ", ") + slice_text(part);
  }
  return array.program->view(
      "$0[" + text + "]", array, [=](const Values& in) { return slice(in[0], slices); },
      [=](const Grids& in) { return slice(in[0], slices); });
}

Name slice_along(const Name& array, size_t axis, const skr_slice& part) {
  Slices slices(axis, whole_axis);
  slices.push_back(part);
  return slice(array, slices);
}

Name transpose(const Name& array, const Shape& axes) {
  return array.program->view(
      text_of("transpose($0, ", axes, ")"), array,
      [=](const Values& in) { return transpose(in[0], axes); },
      [=](const Grids& in) { return transpose(in[0], axes); });
}

Name windows(const Name& array, int64_t length, int64_t step, size_t axis) {
  return array.program->view(
      text_of("windows($0, length ", length, ", step ", step, ", axis ", axis, ")"), array,
      [=](const Values& in) { return windows(in[0], length, step, static_cast<int64_t>(axis)); },
      [=](const Grids& in) { return windows(in[0], length, step, axis); });
}

Name diagonal(const Name& array, size_t first, size_t second, int64_t offset) {
  return array.program->view(
      text_of("diagonal($0, axes ", first, " and ", second, ", offset ", offset, ")"), array,
      [=](const Values& in) {
        return diagonal(in[0], static_cast<int64_t>(first), static_cast<int64_t>(second), offset);
      },
      [=](const Grids& in) { return diagonal(in[0], first, second, offset); });
}

Name broadcast(const Name& array, const Shape& shape) {
  return array.program->view(
      "broadcast($0)", array, [=](const Values& in) { return broadcast(in[0], shape); },
      [=](const Grids& in) { return broadcast(in[0], shape); });
}

Name reshape(const Name& array, const Shape& shape) {
  Name result = array.program->view(
      "reshape($0)", array.row_major ? array : compute(SKR_OP_COPY, array),
      [=](const Values& in) { return reshape(in[0], shape); },
      [=](const Grids& in) { return Grid{in[0].dtype, shape, in[0].values}; });
  result.row_major = true;
  return result;
}

Name concatenate(const Names& parts, size_t axis, skr_dtype dtype) {
  return parts[0].program->make(
      text_of("concatenate(", placeholders(parts.size()), ", axis ", axis, ")"), parts,
      [=](const Values& in) { return concatenate(in, static_cast<int64_t>(axis), dtype); },
      [=](const Grids& in) { return joined(in, axis, dtype); });
}

Name roll(const Name& array, int64_t shift, size_t axis) {
  return array.program->make(
      text_of("roll($0, by ", shift, ", axis ", axis, ")"), {array},
      [=](const Values& in) {
        return Value::made_by([&](skr_array* out) {
          return skr_roll(in[0], shift, static_cast<int64_t>(axis), out);
        });
      },
      [=](const Grids& in) { return rolled(in[0], shift, axis); });
}

Name pad(const Name& array, const Shape& before, const Shape& after, skr_boundary boundary,
         const Name& fill) {
  return array.program->make(
      text_of("pad($0, ", before, ", ", after, ", ",
              boundary_names.at(static_cast<size_t>(boundary)), ", $1)"),
      {array, fill},
      [=](const Values& in) {
        return Value::made_by([&](skr_array* out) {
          return skr_pad(in[0], static_cast<int32_t>(before.size()), before.data(), after.data(),
                         boundary, in[1], out);
        });
      },
      [=](const Grids& in) { return padded(in[0], before, after, boundary, in[1]); });
}

Name gather(const Name& array, const Name& indices, int64_t axis) {
  return array.program->make(
      axis == SKR_AXIS_FLAT ? "gather($0, $1, flat)" : text_of("gather($0, $1, axis ", axis, ")"),
      {array, indices}, [=](const Values& in) { return gather(in[0], in[1], axis); },
      [=](const Grids& in) { return gathered(in[0], in[1], axis); });
}

Name reduce(skr_reduction reduction, skr_dtype dtype, const Name& array, const Shape& axes,
            bool keepdims, double correction) {
  // The order in which floats are added is the device's own.
  Program::Model model;
  if (!is_float(dtype) || reduction >= SKR_REDUCE_ARGMIN) {
    model = [=](const Grids& in) {
      Grid result = reduce(reduction, in[0].cast(dtype), axes);
      if (keepdims) {
        result.shape = in[0].shape;
        for (const int64_t axis : axes) {
          result.shape[static_cast<size_t>(axis)] = 1;
        }
      }
      return result;
    };
  }
  return array.program->make(
      text_of(reduction_names.at(static_cast<size_t>(reduction)), "<", name_of(dtype),
              ">($0, axes ", axes, correction == 0 ? "" : text_of(", correction ", correction),
              ")"),
      {array},
      [=](const Values& in) {
        return reduce_as(reduction, dtype, in[0], axes, keepdims, correction);
      },
      model);
}

Name cumulate(skr_reduction reduction, const Name& array, size_t axis) {
  const auto along = static_cast<int64_t>(axis);
  Program::Model model;
  if (!is_float(array.dtype)) {
    model = [=](const Grids& in) { return cumulate(reduction, in[0], along); };
  }
  return array.program->make(
      text_of("running ", reduction_names.at(static_cast<size_t>(reduction)), "($0, axis ", axis,
              ")"),
      {array}, [=](const Values& in) { return cumulate(reduction, in[0], along); }, model);
}

void assign(const Name& target, const Name& source) {
  target.program->write(
      "assign($0, $1)", {target, source}, [](const Values& in, Run&) { in[0].assign(in[1]); },
      [](const Grids& in) { return broadcast(in[1].cast(in[0].dtype), in[0].shape); });
}

void compute_into(skr_op op, const Name& target, const Name& operand) {
  target.program->write(text_of(op_cases()[static_cast<size_t>(op)].name, "($0, $1) into $0"),
                        {target, operand}, [=](const Values& in, Run&) {
                          const std::array<skr_array, 2> operands{in[0], in[1]};
                          ok(skr_apply_into(op, 2, operands.data(), in[0].dtype(), in[0]));
                        });
}

void set_element(const Name& target, int64_t position, int64_t value) {
  const skr_dtype dtype = target.dtype;
  const Number number = converted(value, SKR_I64, dtype);
  target.program->write(
      text_of("set_element($0, at ", position, ", ", value, ")"), {target},
      [=](const Values& in, Run&) {
        uint64_t bits = 0;
        store(number, dtype, &bits);
        ok(skr_array_set_element(in[0], position, &bits, bytes_of(dtype)));
      },
      [=](const Grids& in) {
        Grid grid = in[0];
        grid.values.at(static_cast<size_t>(position)) = number;
        return grid;
      });
}

void read(const Name& array) {
  const int64_t size = array.count() * bytes_of(array.dtype);
  array.program->observe("download($0)", array, [=](const Values& in, Run&) {
    Bytes bytes(static_cast<size_t>(size));
    ok(skr_array_download(in[0], bytes.data(), size));
    return bytes;
  });
}

void read_element(const Name& array, int64_t position) {
  array.program->observe(
      text_of("get_element($0, at ", position, ")"), array, [=](const Values& in, Run&) {
        Bytes bytes(static_cast<size_t>(bytes_of(in[0].dtype())));
        ok(skr_array_get_element(in[0], position, bytes.data(), std::ssize(bytes)));
        return bytes;
      });
}

void evaluate(const Name& array) {
  array.program->act("eval($0)", {array}, [](const Values& in, Run&) { in[0].eval(); });
}

void evaluate_later(const Name& array) {
  array.program->act("eval_later($0)", {array},
                     [](const Values& in, Run&) { ok(skr_eval_later(in[0])); });
}

}  // namespace test
