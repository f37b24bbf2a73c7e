#include "ops/statistics/tally.hpp"

#include "graph/readers.hpp"
#include "ops/exchange.hpp"
#include "schedule/evaluate.hpp"

namespace skr {

DType bin_type(int64_t bins) {
  for (const DType type : {DType::U8, DType::U16, DType::U32}) {
    if (bins >> (8 * size_of(type)) == 0) {
      return type;
    }
  }
  return DType::I64;
}

Array zeros(const Place& place, DType type, const Dims& shape) {
  constexpr uint64_t zero = 0;
  check_shape(shape, type);
  return full(place, type, shape, &zero);
}

void tally_into(const Array& target, const Array& indices, const Array* values, TallyPlan plan) {
  // They may read the target, so they are computed before it is lent.
  const Source bins = narrowed(indices.source());
  const Source terms = values != nullptr ? narrowed(values->source()) : bins;
  evaluate(bins.node);
  evaluate(terms.node);

  const Borrow borrow(target, true);
  Pass pass(target.backend());
  plan.index_type = indices.type();
  plan.indices = read(pass, bins);
  plan.count = indices.view.count();
  plan.type = target.type();
  plan.values = values != nullptr ? read(pass, terms) : nullptr;
  plan.totals = borrow.data() - (target.view.offset - target.view.lowest()) * size_of(plan.type);
  const WriteUnderWay under_way(pass, target.source());
  pass.run(plan);
}

}  // namespace skr
