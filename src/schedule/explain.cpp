#include "schedule/explain.hpp"

#include <algorithm>

#include "schedule/fusion.hpp"

namespace skr {
namespace {

/// Plans passes as evaluate() would, under the GraphLock, but only lists them.
class Forecast {
 public:
  void add(const NodePtr& node) {
    while (!node->has_memory() && node->count > 0 &&
           std::ranges::find(planned_, node) == planned_.end()) {
      Fuser fuser(node->backend, node->shape, planned_);
      const uint16_t value = fuser.add_root(node);
      if (fuser.prerequisites().empty()) {
        list(*node, fuser, value);
        planned_.push_back(node);
      }
      for (const NodePtr& earlier : fuser.prerequisites()) {
        add(earlier);
      }
    }
  }

  std::string text() const { return listing_.text(); }

 private:
  /// Only an address's alignment shows in the source, so any aligned one will do.
  static std::byte* stand_in(int64_t bytes) {
    return reinterpret_cast<std::byte*>(allocation_alignment + static_cast<size_t>(bytes));
  }

  void list(Node& node, Fuser& fuser, uint16_t value) {
    MapPlan plan{.expression = std::move(fuser.expression()), .stores = {}, .surround = {}};
    std::vector<Operand>& operands = plan.expression.operands;
    for (size_t i = 0; i < operands.size(); ++i) {
      if (const Source& load = *fuser.loads()[i]; load.node->kind != Node::Kind::Counter) {
        operands[i].data = stand_in(load.view.offset * size_of(load.node->type));
      }
    }
    plan.stores.push_back({value, static_cast<uint16_t>(operands.size())});
    operands.push_back({stand_in(0), node.type, dense_strides(node.shape)});
    plan.prepare();
    listing_.add_pass(node.backend.device().name(), summary(plan));
    listing_.add_source(node.backend.source_of(plan));
  }

  std::vector<NodePtr> planned_;
  trace::Listing listing_;
};

}  // namespace

std::string explain(const Array& array) {
  const GraphLock lock;
  Forecast forecast;
  forecast.add(array.storage->node());
  return forecast.text();
}

}  // namespace skr
