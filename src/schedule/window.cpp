#include "schedule/window.hpp"

#include <algorithm>

#include "base/interrupt.hpp"
#include "schedule/binding.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

using Into = Bindings::Read::Into;

Decision store_first(const Subgraph& graph, int32_t item, const char* reason) {
  Decision decision;
  decision.obstacles = {{graph[item].node->shared_from_this()}, reason};
  return decision;
}

/// Why a formula is better in a pass of its own, or null. Two of them share a kernel's arguments
/// with the masks, so each has a quarter of what a pass holds.
const char* objection_to(const Expression& formula) {
  if (strain_of(formula, 256) > 0.25) {
    return "the filter's pass has no room for the formula";
  }
  return formula.reads_across_rows() ? "the formula beside the filter reads across rows" : nullptr;
}

/// Gives the plan its image, or else the decision its obstacles.
void add_image(const Subgraph& graph, const Subgraph::Item& window, Decision& decision) {
  auto& plan = std::get<WindowPlan>(decision.plan);
  const int32_t image = window.inputs[0];
  const Layout& view = window.node->inputs()[0].view;
  if (graph[image].kind == Node::Kind::Data) {
    decision.bindings.reads.push_back({image, view, 0, Into::Image});
    return;
  }
  const char* objection = "a GPU's FFT reads it";
  if (graph.backend().takes_formulas(plan.core)) {
    Draft draft =
        draft_of(graph, {Job::Form::Window, view.shape, {{image, view, Job::Role::Read}}});
    if (!draft.obstacles.empty()) {
      decision.obstacles = obstacles_to(graph, draft);
      return;
    }
    plan.producer = std::move(draft.expression);
    plan.producer.simplify(2);
    plan.image_value = draft.values[0];
    for (Bindings::Read& read : draft.bindings.reads) {
      read.into = Into::Producer;
      decision.bindings.reads.push_back(std::move(read));
    }
    std::ranges::copy(draft.bindings.computed, std::back_inserter(decision.bindings.computed));
    objection = objection_to(plan.producer);
  }
  if (objection != nullptr) {
    decision = store_first(graph, image, objection);
  }
}

/// The memory of an array that a Window's kernel could write, or null.
std::shared_ptr<Buffer> lent_memory(const Array& into, const Node& window) {
  const GraphLock lock;
  const Node& node = into.storage->current();
  const bool suits = node.borrows > 0 && !node.away && node.readers.head == nullptr &&
                     node.kind == Node::Kind::Data && &node.backend == &window.backend &&
                     node.type == window.type && has_contiguous_rows(into.view);
  return suits ? node.home : nullptr;
}

}  // namespace

Decision decide_window(const Subgraph& graph, int32_t window, const Job* after) {
  const Subgraph::Item& item = graph[window];
  const Node& node = *item.node;
  Decision decision;
  auto& plan = decision.plan.emplace<WindowPlan>(WindowPlan{*node.window});
  if (after == nullptr) {
    decision.bindings.computed.push_back({window, 1});
    decision.bindings.stored.push_back(window);
  } else if (!graph.backend().takes_formulas(plan.core)) {
    return store_first(graph, window, "a GPU's FFT makes it");
  } else {
    Job job = *after;
    job.form = Job::Form::Window;
    job.window = window;
    Draft draft = draft_of(graph, job);
    if (!draft.obstacles.empty()) {
      decision.obstacles = obstacles_to(graph, draft);
      return decision;
    }
    plan.expression = std::move(draft.expression);
    plan.expression.simplify(2);
    // A later write may have covered all of it.
    const char* objection = plan.expression.has(Step::Kind::Window)
                                ? objection_to(plan.expression)
                                : "the formula after the filter doesn't read it";
    if (objection != nullptr) {
      return store_first(graph, window, objection);
    }
    decision.bindings = std::move(draft.bindings);
  }
  for (size_t k = 1; k < node.inputs().size(); ++k) {
    if (graph[item.inputs[k]].kind != Node::Kind::Data) {
      return store_first(graph, item.inputs[k], "it is a filter's mask");
    }
    decision.bindings.reads.push_back(
        {item.inputs[k], node.inputs()[k].view, 0, k == 1 ? Into::Mask : Into::RowMask});
  }
  add_image(graph, item, decision);
  return decision;
}

void settle_windows_under(const Source& image) {
  Node* const root = image.node.get();
  {
    const GraphLock lock;
    if (root->kind != Node::Kind::Pending || !root->lineage.has_window) {
      return;
    }
  }
  Obstacles windows{{}, "another filter reads it"};
  bool is_shared = image.view.count() < root->count;
  {
    const Subgraph graph(root->backend, {&root, 1});
    for (const int32_t item : graph.open()) {
      if (graph[item].window == item) {
        windows.nodes.push_back(graph[item].node->shared_from_this());
        is_shared = is_shared || graph[item].read_until != 0;
      }
    }
  }
  if (!windows.empty() && !is_shared) {
    windows.nodes = {image.node};
  }
  evaluate_all(std::move(windows));
}

bool try_to_write_window(const NodePtr& window, const Array& into) {
  Node* const root = window.get();
  while (const std::shared_ptr<Buffer> target = lent_memory(into, *root)) {
    Subgraph graph(root->backend, std::span(&root, 1));
    if (!graph[0].is_open) {
      break;  // another thread was about to write what it reads
    }
    Decision decision = decide(graph);
    decision.bindings.stored.clear();
    Pass pass(root->backend);
    const std::optional<Claim> claim =
        decision.obstacles.empty() ? declare(pass, graph, decision.bindings) : std::nullopt;
    graph.release();
    if (!claim) {
      evaluate_all(std::move(decision.obstacles));
      continue;
    }
    locate(pass, *claim, decision.bindings, decision.plan);
    if (pass.reads_from(*target)) {
      break;
    }
    auto& plan = std::get<WindowPlan>(decision.plan);
    plan.core.output =
        planes_at(into.view, target->data() + into.view.offset * size_of(root->type));
    pass.write(target);
    const Uninterrupted in_place;
    pass.run(plan);
    return true;
  }
  return false;
}

}  // namespace skr
