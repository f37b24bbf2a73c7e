// Laziness is invisible: random programs must give what a model gives, bit for bit. The model keeps
// every array on the host and carries out each operation alone, at the moment it is called.
#include <algorithm>
#include <optional>

#include "api/random_programs/choices.hpp"

namespace test {
namespace {

/// An array in the library, and the model's copy of it.
struct Variable {
  Value array;
  std::shared_ptr<Grid> storage;
  Grid positions;  ///< of each element, in the storage

  static Variable holding(const Value& array, Grid contents) {
    Grid positions = Grid::counting(contents.shape);
    return {array, std::make_shared<Grid>(std::move(contents)), std::move(positions)};
  }

  const Shape& shape() const { return positions.shape; }
  skr_dtype dtype() const { return storage->dtype; }

  Grid contents() const {
    Grid grid{dtype(), shape(), positions.values};
    for (Number& value : grid.values) {
      value = storage->values[static_cast<size_t>(value)];
    }
    return grid;
  }

  void overwrite(const Grid& source) const {
    const Numbers values = broadcast(source.cast(dtype()), shape()).values;
    for (size_t i = 0; i < values.size(); ++i) {
      storage->values[static_cast<size_t>(positions.values[i])] = values[i];
    }
  }

  Variable sliced(const Slices& slices) const {
    return {slice(array, slices), storage, slice(positions, slices)};
  }
};

/// One operation on whole, evaluated operands. Only the device knows how it rounds a function that
/// isn't exact, so those go through it.
Grid apply_alone(const OpCase& row, skr_dtype dtype, const std::vector<Variable>& operands) {
  const Shape& shape = operands[0].shape();
  std::vector<Grid> inputs;
  std::vector<Value> uploads;
  for (const Variable& operand : operands) {
    const skr_dtype type = row.operand_type(static_cast<int32_t>(inputs.size()), dtype);
    inputs.push_back(broadcast(operand.contents().cast(type), shape));
    if (!row.is_exact(dtype)) {
      uploads.push_back(upload(type, {count_of(shape)}, inputs.back().values));
    }
  }
  if (!uploads.empty()) {
    return {dtype, shape, numbers_in(apply_as(row.op, dtype, uploads))};
  }
  Grid result{row.result_type(dtype), shape, inputs[0].values};
  for (size_t i = 0; i < result.values.size(); ++i) {
    result.values[i] = row.expected(dtype, inputs[0].values[i], inputs[inputs.size() / 2].values[i],
                                    inputs.back().values[i]);
  }
  return result;
}

class ModelledProgram : Choices {
 public:
  explicit ModelledProgram(uint64_t seed) : Choices(seed) {
    const std::vector<Shape> shapes{{13}, {6, 7}, {8, 8}, {4, 3, 5}, {3, 2, 4, 2}, {1031}};
    shape_ = seed % 320 == 15 ? Shape{130, 270} : one_of(shapes);
    dtypes_ = {chance(2) ? SKR_F32 : SKR_F64, any_dtype(), any_dtype()};
    create();
    create();
  }

  void run(int steps) {
    for (int i = 0; i < steps && !testing::Test::HasFailure(); ++i) {
      if (chance(3)) {
        one_of(streams_).use([&] { step(); });
      } else {
        step();
      }
    }
    shuffle(variables_);
    for (; !variables_.empty() && !testing::Test::HasFailure(); variables_.pop_back()) {
      check(variables_.back());
    }
  }

 private:
  skr_dtype any_dtype() { return one_of(all_dtypes); }
  /// Recent results are likelier, so that chains grow.
  Variable any_variable() { return chance(2) ? variables_.back() : one_of(variables_); }

  void note(const std::string& what, const Variable& variable) {
    log_ += "\n  " + what + ": " + name_of(variable.dtype()) + " " +
            testing::PrintToString(variable.shape());
  }

  void keep(const std::string& what, Variable variable) {
    note(what, variable);
    variables_.push_back(std::move(variable));
  }

  void check(const Variable& variable) {
    note("read", variable);
    EXPECT_TRUE(holds(variable.array, variable.contents())) << log_;
  }

  void step() {
    const uint64_t roll = bits() % 100;
    if (roll < 42) {
      compute(std::nullopt);
    } else if (roll < 56) {
      keep("view", view_of(any_variable()));
    } else if (roll < 76) {
      write();
    } else if (roll < 82) {
      reduce_one();
    } else if (roll < 86) {
      create();
    } else if (roll < 95) {
      drop();
    } else if (roll < 98) {
      const Variable variable = any_variable();
      note("evaluate", variable);
      variable.array.eval();
    } else {
      check(any_variable());
    }
  }

  void drop() {
    if (variables_.size() > 4) {
      variables_.erase(variables_.begin() + between(0, std::ssize(variables_) - 2));
    }
  }

  void create() {
    const skr_dtype dtype = one_of(dtypes_);
    if (chance(6)) {
      const Grid ones{dtype, shape_, Numbers(static_cast<size_t>(count_of(shape_)), 1)};
      keep("fill", Variable::holding(Value::full(shape_, 1, dtype), ones));
    } else if (chance(5) && dtype != SKR_BOOL) {
      keep("sequence", Variable::holding(sequence(dtype, shape_), Grid::counting(shape_, dtype)));
    } else {
      const Grid grid = chance(3) || !is_float(dtype) ? Grid::varied(dtype, shape_, bits())
                                                      : Grid::real(dtype, shape_, -1, 3);
      keep("upload", Variable::holding(grid.upload(), grid));
    }
  }

  Variable view_of(const Variable& base) {
    Shape shape = base.shape();
    const uint64_t roll = bits() % 10;
    if (roll < 2 && shape.size() > 1) {
      const Shape axes = any_order(shape.size());
      return {transpose(base.array, axes), base.storage, transpose(base.positions, axes)};
    }
    if (roll == 2 && shape.size() > 1) {
      const int64_t offset = between(-1, 1);
      return {diagonal(base.array, 0, -1, offset), base.storage,
              diagonal(base.positions, 0, shape.size() - 1, offset)};
    }
    if (roll == 3 && shape.size() < 3) {
      shape.insert(shape.begin(), 3);
      return {broadcast(base.array, shape), base.storage, broadcast(base.positions, shape)};
    }
    if (roll == 4) {
      std::ranges::reverse(shape);
      try {
        return {reshape(base.array, shape), base.storage, {SKR_I64, shape, base.positions.values}};
      } catch (const Failure& failure) {
        EXPECT_EQ(failure.status, SKR_ERROR_NOT_SUPPORTED);
      }
    }
    return base.sliced(any_slices(base.shape()));
  }

  /// A view of `base` that broadcasts to `shape`, or a scalar. No scalar is 2, since that power
  /// is defined to be a square.
  Variable fitted(const Variable& base, const Shape& shape) {
    if (count_of(base.shape()) == 0 || chance(6)) {
      const double scalar = one_of(std::array{0.0, 1.0, -1.5, 3.0, 1.0 / 3, 100.25});
      return Variable::holding(Value(scalar), {SKR_F64, {}, {scalar}});
    }
    if (base.shape() == shape && !chance(4)) {
      return base;
    }
    Slices slices;
    int64_t axis = std::ssize(shape) - std::ssize(base.shape());
    for (const int64_t extent : base.shape()) {
      const int64_t wanted = axis < 0 ? 1 : shape[static_cast<size_t>(axis)];
      slices.push_back(axis++ < 0
                           ? at(between(0, extent - 1))
                           : any_range(extent, wanted <= extent && !chance(12) ? wanted : 1));
    }
    return base.sliced(slices);
  }

  /// Applies an operation, giving a new variable or updating `target` in place.
  void compute(const std::optional<Variable>& target) {
    std::vector<Variable> operands{target ? *target : any_variable()};
    const skr_dtype dtype = chance(3) ? one_of(dtypes_) : operands[0].dtype();
    const OpCase& row = any_operation(dtype);
    while (std::ssize(operands) < row.arity) {
      operands.push_back(fitted(any_variable(), operands[0].shape()));
    }
    const Grid expected = apply_alone(row, dtype, operands);
    std::vector<skr_array> handles;
    handles.reserve(operands.size());
    for (const Variable& operand : operands) {
      handles.push_back(operand.array);
    }
    if (target) {
      note(std::string(row.name) + " in place", *target);
      ok(skr_apply_into(row.op, row.arity, handles.data(), dtype, target->array));
      target->overwrite(expected);
    } else {
      const Value result = Value::made_by(
          [&](skr_array* out) { return skr_apply(row.op, row.arity, handles.data(), dtype, out); });
      keep(row.name, Variable::holding(result, expected));
    }
  }

  void write() {
    const Variable base = one_of(variables_);
    const Variable target = chance(4) ? base : view_of(base);
    Numbers places = target.positions.values;
    std::ranges::sort(places);
    if (std::ranges::adjacent_find(places) != places.end()) {
      EXPECT_TRUE(failed(skr_assign(target.array, Value(1)), SKR_ERROR_ARGUMENT)) << log_;
    } else if (target.array.info().writable == 0) {
      EXPECT_TRUE(places.empty()) << log_;
    } else if (chance(4)) {
      compute(target);
    } else {
      const Variable source = fitted(chance(3) ? base : any_variable(), target.shape());
      note(source.storage == target.storage ? "assign from itself" : "assign", target);
      target.array.assign(source.array);
      target.overwrite(source.contents());
    }
  }

  void reduce_one() {
    const Variable operand = any_variable();
    Shape axes = all_axes(operand.shape().size());
    std::erase_if(axes, [&](int64_t) { return chance(3); });
    const skr_dtype dtype = operand.dtype();
    skr_reduction reduction = SKR_REDUCE_COUNT;
    if (dtype != SKR_BOOL && !chance(3)) {
      reduction = is_float(dtype) && chance(3) ? SKR_REDUCE_VARIANCE : SKR_REDUCE_SUM;
    } else if (count_of(operand.shape()) > 0 && chance(2)) {
      reduction = SKR_REDUCE_ARGFMAX;
    }
    const Value result = reduce(reduction, operand.array, axes);
    const std::string what =
        "reduction " + std::to_string(reduction) + " over " + testing::PrintToString(axes);
    if (is_float(result.dtype())) {
      // The order of the additions is the device's own, but mustn't depend on what was fused.
      check(operand);
      keep(what,
           Variable::holding(result, Grid::read(reduce(reduction, operand.array.eval(), axes))));
      check(variables_.back());
    } else {
      keep(what, Variable::holding(result, reduce(reduction, operand.contents(), axes)));
    }
  }

  Shape shape_;
  std::array<skr_dtype, 3> dtypes_{};
  std::array<Stream, 2> streams_;
  std::vector<Variable> variables_;
  std::string log_;
};

constexpr Batches batches{16, 900};

class RandomModelledProgram : public testing::TestWithParam<int> {};

TEST_P(RandomModelledProgram, GivesWhatTheModelGives) {
  for (const uint64_t seed : batches.seeds(GetParam())) {
    SCOPED_TRACE(how_to_repeat(seed));
    ModelledProgram(seed).run(default_device() == SKR_DEVICE_CPU ? 80 : 25);
    if (HasFailure()) {
      return;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Batches, RandomModelledProgram, testing::Range(0, batches.count));

}  // namespace
}  // namespace test
