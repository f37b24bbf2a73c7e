#include "ops/statistics/tally.hpp"

#include "graph/readers.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

void read_operands(Pass& pass, const Array& indices, const Array* values, TallyPlan& plan) {
  plan.index_type = indices.type();
  plan.indices = read(pass, narrowed(indices.source()));
  plan.count = indices.view.count();
  if (values != nullptr) {
    // The parts of a complex number are added as two columns.
    plan.type = real_of(values->type());
    plan.inner *= is_complex(values->type()) ? 2 : 1;
    plan.values = read(pass, narrowed(values->source()));
  }
}

}  // namespace

DType bin_type(int64_t bins) {
  for (const DType type : {DType::U8, DType::U16, DType::U32}) {
    if (bins >> (8 * size_of(type)) == 0) {
      return type;
    }
  }
  return DType::I64;
}

Array tally(const Place& place, const Dims& shape, const Array& indices, const Array* values) {
  const DType type = values != nullptr ? values->type() : DType::I64;
  Array totals = copy_to(place, zeros(place, type, shape), type);
  if (indices.view.count() > 0) {
    const std::shared_ptr<Buffer> memory = materialize(totals);
    Pass pass(place.backend);
    TallyPlan plan{.bins = totals.view.count(), .totals = memory->data()};
    read_operands(pass, indices, values, plan);
    pass.write(memory);
    pass.run(plan);
  }
  return totals;
}

void tally_into(const Array& target, const Array& indices, const Array& values, TallyPlan plan) {
  // They may read the target, so they are computed before it is lent.
  evaluate(indices.storage->node());
  evaluate(values.storage->node());

  const Borrow borrow(target, true);
  Pass pass(target.backend());
  read_operands(pass, indices, &values, plan);
  plan.totals =
      borrow.data() - (target.view.offset - target.view.lowest()) * size_of(target.type());
  const WriteUnderWay under_way(pass, target.source());
  pass.run(plan);
}

}  // namespace skr
