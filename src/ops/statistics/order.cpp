#include "ops/statistics/order.hpp"

#include "base/error.hpp"
#include "base/lists.hpp"
#include "ops/formula.hpp"
#include "ops/join.hpp"
#include "ops/reduce.hpp"
#include "ops/select.hpp"
#include "ops/sort.hpp"
#include "ops/view.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

/// True at the first of each run of equal elements.
Array run_starts(Backends& backends, const Array& sorted) {
  const int64_t count = sorted.view.count();
  if (count == 0) {
    return copy_as(backends, sorted, DType::Bool);
  }
  const Array earlier = narrow(sorted, 0, 0, count - 1);
  const Array later = narrow(sorted, 0, 1, count - 1);
  Array differs = apply(backends, Op::not_equal, sorted.type(), {earlier, later});
  if (is_float(sorted.type())) {  // only NaNs follow a NaN
    differs = Formula<bool>(backends)(
        Op::bit_and, differs, apply(backends, Op::equal, sorted.type(), {earlier, earlier}));
  }
  return concatenate(backends, array_of(reshape(scalar(backends, true), {1}), differs), 0,
                     DType::Bool);
}

bool holds_all_of(DType wide, DType narrow) {
  const bool has_more_kinds =
      is_float(wide) ||
      (!is_float(narrow) && (is_signed_integer(wide) || !is_signed_integer(narrow)));
  return wide == narrow || narrow == DType::Bool ||
         (has_more_kinds && size_of(wide) > size_of(narrow));
}

}  // namespace

Distinct unique(Backends& backends, const Array& array, DistinctOptions wanted) {
  require_order("unique", array.type());
  const Place place = place_op(backends, {&array, 1}, array.view.count());
  const Array row = dense_row(place, array, array.type());
  const bool follows_positions = wanted.inverse || wanted.first;
  const Array order = follows_positions ? sort_indices(backends, row, 0) : Array();
  const Array sorted =
      follows_positions ? pick(backends, place, row, order, 0) : sort(backends, row, 0);
  evaluate(sorted.storage->node());
  const Array is_start = run_starts(backends, sorted);

  Distinct found;
  if (!wanted.counts && !wanted.first) {
    found.values = compress(backends, sorted, is_start);
  } else {
    const Array starts = where(backends, is_start);
    found.values = pick(backends, place, sorted, starts, 0);
    if (wanted.counts) {
      const Array end = reshape(scalar(backends, row.view.count()), {1});
      found.counts = diff(backends, concatenate(backends, array_of(starts, end), 0, DType::I64), 1,
                          0, DType::I64);
    }
    if (wanted.first) {
      found.first = pick(backends, place, order, starts, 0);
    }
  }
  if (wanted.inverse) {
    const Array runs = cumulate(backends, Reduction::Sum, is_start, 0, DType::I64);
    found.inverse =
        unpermute(place, array.shape(), Formula<int64_t>(backends)(Op::subtract, runs, 1), order);
  }
  return found;
}

DType comparison_type(DType a, DType b) {
  require_order("a search", a);
  require_order("a search", b);
  for (const DType type : {a, b, DType::I64}) {
    if (holds_all_of(type, a) && holds_all_of(type, b)) {
      return type;
    }
  }
  return DType::F64;
}

Array search_sorted(Backends& backends, const Array& sorted, const Array& values, Side side) {
  if (sorted.view.rank() != 1) {
    fail(SKR_ERROR_SHAPE, "only a row can be searched, not shape {}", to_string(sorted.shape()));
  }
  const DType type = comparison_type(sorted.type(), values.type());
  const Place place = place_op(backends, array_of(sorted, values), values.view.count());
  Pass pass(place.backend);
  const NodePtr output = make_output(pass, DType::I64, values.shape());
  if (output->count > 0) {
    const auto locate = [&](const Array& operand) {
      return read(pass, narrowed(dense(place, operand, type).source()));
    };
    const int64_t length = sorted.view.count();
    pass.run(SearchPlan{type, length > 0 ? locate(sorted) : nullptr, length, locate(values),
                        output->count, side == Side::Right, output->home->data()});
  }
  return Array::of(output, place.by_hand);
}

}  // namespace skr
