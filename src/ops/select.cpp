// Indices become offsets by ordinary lazy arithmetic, which fuses into the pass that uses them.
#include "ops/select.hpp"

#include "base/error.hpp"
#include "base/lists.hpp"
#include "ops/create.hpp"
#include "ops/formula.hpp"
#include "ops/join.hpp"
#include "ops/reduce.hpp"
#include "ops/small_pick.hpp"
#include "ops/sort.hpp"
#include "ops/statistics/tally.hpp"
#include "ops/view.hpp"
#include "plan/portable/numbers.hpp"
#include "schedule/evaluate.hpp"
#include "schedule/held.hpp"
#include "schedule/write.hpp"

namespace skr {
namespace {

bool any(Backends& backends, const Array& truths) {
  return value_of<bool>(reduce(backends, Reduction::Any, truths, DType::Bool));
}

/// As check_indices, but with no pass. Nothing unless they are few, on the host, and all in range.
std::optional<Array> few_in_range(const Array& indices, int64_t extent) {
  constexpr int64_t most = 64;
  const int64_t count = indices.view.count();
  if (count > most || !indices.backend().device().is_host()) {
    return std::nullopt;
  }
  std::array<int64_t, most> forward;
  bool fit = true;
  with_real(indices.type(), [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      std::array<T, most> given;
      download(indices.source(), given.data());
      for (size_t i = 0; i < static_cast<size_t>(count); ++i) {
        const int64_t index = portable::cast<int64_t>(given[i]);
        forward[i] = std::is_signed_v<T> && index < 0 ? index + extent : index;
        fit = fit && forward[i] >= 0 && forward[i] < extent;
      }
    }
  });
  if (!fit) {
    return std::nullopt;
  }
  return upload({indices.backend(), indices.storage->by_hand()}, DType::I64, indices.shape(),
                forward.data());
}

/// A lazy copy of the indices as i64 in [0, extent); throws if one is out of range.
Array check_indices(Backends& backends, const Array& indices, int64_t extent,
                    const std::function<std::string()>& what) {
  if (!is_integer(indices.type())) {
    fail(SKR_ERROR_TYPE, "indices must be integers, not {}", name_of(indices.type()));
  }
  if (std::optional<Array> few = few_in_range(indices, extent)) {
    return std::move(*few);
  }
  const Array kept = copy_as(backends, indices, indices.type());
  Array given = copy_as(backends, kept, DType::I64);
  if (indices.view.count() == 0 ||
      greatest_index(backends, kept).value_or(UINT64_MAX) < static_cast<uint64_t>(extent)) {
    return given;
  }
  const Formula<int64_t> whole_numbers(backends);
  const bool has_sign = is_signed_integer(indices.type());
  const Array forward = whole_numbers(Op::select, whole_numbers(Op::less, given, 0),
                                      whole_numbers(Op::add, given, has_sign ? extent : 0), given);
  const Array outside = Formula<uint64_t>(backends)(Op::greater_equal, forward, extent);
  if (any(backends, outside)) {
    const auto first = value_of<int64_t>(reduce(backends, Reduction::ArgMax, outside, DType::Bool));
    const auto index = value_of<int64_t>(narrow(reshape(given, {given.view.count()}), 0, first, 1));
    fail(SKR_ERROR_INDEX, "index {} is out of range for {}",
         has_sign ? std::to_string(index) : std::to_string(static_cast<uint64_t>(index)), what());
  }
  return forward;
}

/// The elements that indices pick from a view.
struct Selection {
  Selection(const Array& array, const Array& given, std::optional<int64_t> axis)
      : view(axis ? array.view : Layout::dense({array.view.count()})),
        along(axis ? check_axis(*axis, view.shape) : 0),
        stepped(axis ? Layout{{view.shape[along]}, {view.strides[along]}}
                     : merge_axes(array.view)) {
    // What is left of the view counts the offset of index 0.
    view.shape.erase(along);
    view.strides.erase(along);
    view.offset = 0;
    for (size_t i = 0; i < given.view.rank(); ++i) {
      view.shape.insert(along + i, given.shape()[i]);
      view.strides.insert(along + i, 0);
    }
    check_shape(view.shape, array.type());
  }

  /// Sets `indices`. Those that the CPU will use are checked there, without a trip to a GPU.
  void check(Backends& backends, const Place& place, const Array& array, const Array& given,
             bool is_flat) {
    const bool stays = place.backend.device().is_host() && is_integer(given.type());
    const Array near = stays ? copy_to({place.backend, true}, given, given.type()) : given;
    indices = check_indices(backends, near, stepped.count(), [&] {
      return is_flat ? fmt::format("the {} elements of shape {}", array.view.count(),
                                   to_string(array.shape()))
                     : fmt::format("axis {} of shape {}", along, to_string(array.shape()));
    });
  }

  /// Something of the indices' shape, made to broadcast to the selection's.
  Array spread(const Array& per_index) const {
    const size_t rank = indices.view.rank();
    return add_axes(per_index, rank, view.rank() - along - rank);
  }

  /// Of each element from the array's first.
  Array offsets(Backends& backends, const Place& place) const {
    const Formula<int64_t> whole_numbers(backends);
    std::optional<Array> total;
    if (std::ranges::any_of(view.strides, [](int64_t stride) { return stride != 0; })) {
      total = positions(place, view);
    }
    Array rest = spread(indices);
    for (size_t axis = stepped.rank(); axis-- > 0;) {
      Array term = rest;
      if (axis > 0) {
        term = whole_numbers(Op::remainder, rest, stepped.shape[axis]);
        rest = whole_numbers(Op::divide, rest, stepped.shape[axis]);
      }
      if (stepped.strides[axis] != 1) {
        term = whole_numbers(Op::multiply, term, stepped.strides[axis]);
      }
      total = total ? whole_numbers(Op::add, *total, term) : term;
    }
    return broadcast(total.value_or(rest), view.shape);
  }

  Layout view;
  const size_t along;
  const Layout stepped;  ///< the axes that an index runs through
  Array indices;
};

Array gather_at(Backends& backends, const Place& place, const Array& array,
                const Selection& selection) {
  std::array inputs{selection.offsets(backends, place).source(), array.source()};
  const Recipe recipe{.primitive = Recipe::Primitive::Gather, .working = array.type()};
  return held_result(make_pending(place.backend, recipe, selection.view.shape, inputs),
                     place.by_hand);
}

/// Gives the plan the expression of its three values, over the shape of `offsets`.
void feed(Pass& pass, const Array& values, DType type, const Array& offsets, const Array& wanted,
          ScatterPlan& plan) {
  const std::array sources{values.source(), offsets.source(), wanted.source()};
  Fused fused(pass, offsets.shape(), sources);
  plan.expression = std::move(fused.expression);
  plan.value = plan.expression.cast(fused.values[0], type);
  plan.offset = plan.expression.cast(fused.values[1], DType::I64);
  plan.wanted = plan.expression.cast(fused.values[2], DType::Bool);
  plan.expression.simplify();
}

/// Of each element of a row but the last, and the one after it.
Array against_next(Backends& backends, Op op, const Array& row) {
  const int64_t count = row.view.count() - 1;
  return apply(backends, op, row.type(), {narrow(row, 0, 0, count), narrow(row, 0, 1, count)});
}

/// Stores the wanted values, which broadcast to the selection.
void store_at(Backends& backends, const Array& target, const Selection& selection,
              const Array& values, const Array& wanted, bool in_order) {
  const Place place{target.backend(), false};
  // Pending, so that the borrow evaluates them first if they read the target.
  const Array offsets = selection.offsets(backends, place);
  const Array copied = copy_to(place, values, target.type());

  const Borrow borrow(target, true);
  Pass pass(place.backend);
  ScatterPlan plan;
  plan.in_order = in_order;
  feed(pass, copied, target.type(), offsets, wanted, plan);
  plan.target = borrow.data();
  const WriteUnderWay under_way(pass, target.source());
  pass.run(plan);
}

/// For a GPU, which keeps no order. Sorting the indices shows the last of each, and makes the
/// stores neighbours.
void store_last_of_each(Backends& backends, const Array& target, const Selection& given,
                        std::optional<int64_t> axis, const Array& values) {
  const Place place{target.backend(), true};
  const Array row = reshape(given.indices, {given.indices.view.count()});
  const Array keys = copy_to(place, row, bin_type(given.stepped.count()));
  const Array order = sort_indices(backends, keys, 0);
  const Array sorted = pick(backends, place, keys, order, 0);
  materialize(sorted);
  Selection selection(target, row, axis);
  selection.indices = copy_to(place, sorted, DType::I64);
  const Array last = concatenate(
      backends,
      array_of(against_next(backends, Op::not_equal, sorted), reshape(scalar(backends, true), {1})),
      0, DType::Bool);
  const Array all = reshape(copy_to(place, broadcast(values, given.view.shape), target.type()),
                            selection.view.shape);
  store_at(backends, target, selection,
           pick(backends, place, all, order, static_cast<int64_t>(selection.along)),
           selection.spread(last), false);
}

/// The values where the mask isn't zero, or for null their positions.
Array pack(Backends& backends, const Place& place, const Array* values, DType type,
           const Array& mask) {
  const Array wanted =
      mask.is_lent() ? copy_to(place, mask, DType::Bool) : dense(place, mask, DType::Bool);
  // One pass reads the mask for both steps, so that no write can change it in between.
  Pass pass(place.backend);
  PackPlan plan{.count = mask.view.count(), .element_bytes = size_of(type)};
  if (plan.count == 0) {
    return Array::of(make_output(pass, type, {0}), place.by_hand);
  }
  plan.mask = read(pass, narrowed(wanted.source()));
  const int64_t tiles = divide_up(plan.count, PackPlan::tile);
  const NodePtr counts = make_output(pass, DType::I64, {tiles});
  plan.tallies = counts->home->data();
  pass.run(plan);

  Array totals = Array::of(counts, true);
  if (tiles > 1) {
    totals = cumulate(backends, Reduction::Sum, totals, 0, DType::I64);
  }
  const NodePtr output =
      make_output(pass, type, {value_of<int64_t>(narrow(totals, 0, tiles - 1, 1))});
  if (output->count > 0) {
    if (values != nullptr) {
      plan.values = read(pass, narrowed(dense(place, *values, type).source()));
    }
    plan.tallies = read(pass, totals.source());
    plan.output = output->home->data();
    pass.run(plan);
  }
  return Array::of(output, place.by_hand);
}

}  // namespace

std::optional<uint64_t> greatest_index(Backends& backends, const Array& indices) {
  // Read without its sign, a negative number is greater than any other.
  return with_unsigned(size_of(indices.type()), [&]<class Word>(Word) -> std::optional<uint64_t> {
    const auto most = value_of<Word>(reduce(backends, Reduction::Max, indices, dtype_of<Word>()));
    if (is_signed_integer(indices.type()) && most > std::numeric_limits<Word>::max() / 2) {
      return std::nullopt;
    }
    return most;
  });
}

Array gather(Backends& backends, const Array& array, const Array& indices,
             std::optional<int64_t> axis) {
  Selection selection(array, indices, axis);
  const Place place = place_gather(backends, array, indices, selection.view);
  if (std::optional<Array> picked =
          try_to_pick(place, array, indices, axis ? std::optional(selection.along) : std::nullopt,
                      selection.view.shape)) {
    return std::move(*picked);
  }
  selection.check(backends, place, array, indices, !axis);
  return gather_at(backends, place, array, selection);
}

Array pick(Backends& backends, const Place& place, const Array& array, const Array& indices,
           std::optional<int64_t> axis) {
  Selection selection(array, indices, axis);
  selection.indices = indices;
  return gather_at(backends, place, array, selection);
}

Array unpermute(const Place& place, const Dims& shape, const Array& values, const Array& offsets) {
  Pass pass(place.backend);
  const NodePtr output = make_output(pass, values.type(), shape);
  if (output->count > 0) {
    constexpr bool yes = true;
    ScatterPlan plan;
    feed(pass, values, values.type(), offsets,
         full({place.backend.host(), false}, DType::Bool, {}, &yes), plan);
    plan.target = output->home->data();
    pass.run(plan);
  }
  return Array::of(output, place.by_hand);
}

void scatter(Backends& backends, const Array& target, const Array& indices,
             std::optional<int64_t> axis, const Array& values) {
  require_writable(target);
  require_cast(values.type(), target.type());
  const std::scoped_lock writing(target.storage->write_mutex());
  const Place place{target.backend(), false};
  Selection selection(target, indices, axis);
  selection.check(backends, place, target, indices, !axis);
  Array fitted = values;
  fit_for_writing(fitted.view, selection.view.shape);
  if (selection.view.count() == 0) {
    return;
  }
  const Dims value_strides = fitted.view.strides_in(selection.view.shape);
  const auto* first = value_strides.begin() + selection.along;
  const bool order_matters =
      std::any_of(first, first + indices.view.rank(), [](int64_t stride) { return stride != 0; });
  const bool on_host = place.backend.device().is_host();
  if (order_matters && !on_host &&
      any(backends, against_next(backends, Op::greater_equal,
                                 reshape(selection.indices, {indices.view.count()})))) {
    return store_last_of_each(backends, target, selection, axis, fitted);
  }
  store_at(backends, target, selection, fitted, scalar(backends, true), order_matters && on_host);
}

void scatter_add(Backends& backends, const Array& target, const Array& indices,
                 std::optional<int64_t> axis, const Array& values) {
  if (target.type() == DType::Bool) {
    fail(SKR_ERROR_TYPE, "scatter-add isn't defined for bool");
  }
  require_writable(target);
  require_cast(values.type(), target.type());
  const std::scoped_lock writing(target.storage->write_mutex());
  const Place place{target.backend(), false};
  Selection selection(target, indices, axis);
  selection.check(backends, place, target, indices, !axis);
  Array fitted = values;
  const Dims& shape = selection.view.shape;
  fit_for_writing(fitted.view, shape);
  const Layout& view = target.view;
  if (selection.view.count() == 0 || view.count() == 0) {
    return;
  }
  TallyPlan plan;
  Array bins = selection.indices;
  if (view.is_dense()) {
    plan.bins = selection.stepped.count();
    plan.outer = element_count({shape.begin(), shape.begin() + selection.along});
    plan.inner = view.count() / plan.outer / plan.bins;
  } else {
    plan.bins = view.highest() - view.lowest() + 1;
    bins = Formula<int64_t>(backends)(Op::add, selection.offsets(backends, place),
                                      view.offset - view.lowest());
  }
  const Array copied = copy_to(place, broadcast(fitted, shape), target.type());
  tally_into(target, copy_to(place, bins, bin_type(plan.bins)), copied, plan);
}

Array where(Backends& backends, const Array& mask, DType type) {
  if (type != DType::I64 && (type != DType::I32 || mask.view.count() > int64_t{1} << 31)) {
    fail(SKR_ERROR_TYPE, "the positions in shape {} can't be given as {}", to_string(mask.shape()),
         name_of(type));
  }
  return pack(backends, place_op(backends, {&mask, 1}, mask.view.count()), nullptr, type, mask);
}

Array compress(Backends& backends, const Array& array, const Array& mask) {
  if (mask.shape() != array.shape()) {
    fail(SKR_ERROR_SHAPE, "a mask of shape {} can't select from shape {}", to_string(mask.shape()),
         to_string(array.shape()));
  }
  return pack(backends, place_op(backends, array_of(array, mask), mask.view.count()), &array,
              array.type(), mask);
}

}  // namespace skr
