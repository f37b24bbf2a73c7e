#include "schedule/core.hpp"

#include <algorithm>

#include "base/interrupt.hpp"
#include "base/thread_owned.hpp"
#include "schedule/binding.hpp"
#include "schedule/evaluate.hpp"
#include "schedule/held.hpp"

namespace skr {
namespace {

using Into = Bindings::Read::Into;

Decision store_first(const Subgraph& graph, int32_t item, const char* reason) {
  Decision decision;
  decision.obstacles = {{graph[item].node->shared_from_this()}, reason};
  return decision;
}

/// What differs between the kinds of core. The texts are reasons, for `explain`.
struct CoreTraits {
  /// How many of a formula's last axes stay as they are.
  size_t kept;
  const char* reads_memory;
  const char* writes_memory;
  const char* no_room;
  const char* reads_across;
  const char* unread;
};

constexpr CoreTraits traits_of(const WindowPlan& /*plan*/) {
  return {2,
          "a GPU's FFT reads it",
          "a GPU's FFT makes it",
          "the filter's pass has no room for the formula",
          "the formula beside the filter reads across rows",
          "the formula after the filter doesn't read it"};
}

constexpr CoreTraits traits_of(const FftPlan& /*plan*/) {
  return {1,
          "an FFT that isn't of rows on chip reads it",
          "an FFT that isn't of rows on chip makes it",
          "the FFT's pass has no room for the formula",
          "the formula beside the FFT reads across rows",
          "the formula after the FFT doesn't read it"};
}

uint16_t& input_value_of(WindowPlan& plan) { return plan.image_value; }
uint16_t& input_value_of(FftPlan& plan) { return plan.input_value; }

/// Why a formula is better in a pass of its own, or null. Two of them share a kernel's arguments
/// with the masks, so each has a quarter of what a pass holds.
const char* objection_to(const Expression& formula, const CoreTraits& traits) {
  if (strain_of(formula, 256) > 0.25) {
    return traits.no_room;
  }
  return formula.reads_across_rows() ? traits.reads_across : nullptr;
}

/// Gives the plan its input, or else the decision its obstacles.
template <class Plan>
void add_input(const Subgraph& graph, const Subgraph::Item& core, Plan& plan, Decision& decision) {
  const CoreTraits traits = traits_of(plan);
  const int32_t input = core.inputs[0];
  const Layout& view = core.node->inputs()[0].view;
  if (graph[input].kind == Node::Kind::Data) {
    decision.bindings.reads.push_back({input, view, 0, Into::Input});
    return;
  }
  const char* objection = traits.reads_memory;
  if (graph.backend().takes_formulas(plan.core)) {
    Draft draft = draft_of(graph, {Job::Form::Core, view.shape, {{input, view, Job::Role::Read}}});
    if (!draft.obstacles.empty()) {
      decision.obstacles = obstacles_to(graph, draft);
      return;
    }
    plan.producer = std::move(draft.expression);
    plan.producer.simplify(traits.kept);
    input_value_of(plan) = draft.values[0];
    for (Bindings::Read& read : draft.bindings.reads) {
      read.into = Into::Producer;
      decision.bindings.reads.push_back(std::move(read));
    }
    std::ranges::copy(draft.bindings.computed, std::back_inserter(decision.bindings.computed));
    objection = objection_to(plan.producer, traits);
  }
  if (objection != nullptr) {
    decision = store_first(graph, input, objection);
  }
}

template <class Plan>
Decision decide_around(const Subgraph& graph, int32_t core, const Job* after, Plan bare) {
  const Subgraph::Item& item = graph[core];
  const Node& node = *item.node;
  Decision decision;
  auto& plan = decision.plan.emplace<Plan>(std::move(bare));
  const CoreTraits traits = traits_of(plan);
  if (after == nullptr) {
    decision.bindings.computed.push_back({core, 1});
    decision.bindings.stored.push_back(core);
  } else if (!graph.backend().takes_formulas(plan.core)) {
    return store_first(graph, core, traits.writes_memory);
  } else {
    Job job = *after;
    job.form = Job::Form::Core;
    job.core = core;
    Draft draft = draft_of(graph, job);
    if (!draft.obstacles.empty()) {
      decision.obstacles = obstacles_to(graph, draft);
      return decision;
    }
    plan.expression = std::move(draft.expression);
    plan.expression.simplify(traits.kept);
    // A later write may have covered all of it.
    const char* objection = plan.expression.has(Step::Kind::Window)
                                ? objection_to(plan.expression, traits)
                                : traits.unread;
    if (objection != nullptr) {
      return store_first(graph, core, objection);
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
  add_input(graph, item, plan, decision);
  return decision;
}

struct LatestCore {
  std::weak_ptr<Storage> storage;
};

void settle_cores_under(const Source& input) {
  Node* const root = input.node.get();
  {
    const GraphLock lock;
    if (root->kind != Node::Kind::Pending || !root->lineage.has_core) {
      return;
    }
  }
  Obstacles cores{{}, "another filter or FFT reads it"};
  bool is_shared = input.view.count() < root->count;
  {
    const Subgraph graph(root->backend, {&root, 1});
    for (const int32_t item : graph.open()) {
      if (graph[item].core == item) {
        cores.nodes.push_back(graph[item].node->shared_from_this());
        is_shared = is_shared || graph[item].read_until != 0;
      }
    }
  }
  if (!cores.empty() && !is_shared) {
    cores.nodes = {input.node};
  }
  evaluate_all(std::move(cores));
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

Decision decide_core(const Subgraph& graph, int32_t core, const Job* after) {
  const Node& node = *graph[core].node;
  return node.window ? decide_around(graph, core, after, WindowPlan{*node.window})
                     : decide_around(graph, core, after, FftPlan{*node.fourier});
}

Source as_elements(Backend& backend, DType type, Source source, bool needs_copy) {
  const bool is_constant = [&] {
    const GraphLock lock;
    return source.node->kind == Node::Kind::Constant;
  }();
  return needs_copy || source.node->type != type || is_constant
             ? whole(make_copy(backend, type, std::move(source)))
             : source;
}

void make_way_for_core(Backend& backend, const Source& input) {
  send_if_unread(std::exchange(ThreadOwned<LatestCore>::get().storage, {}).lock(), backend);
  settle_cores_under(input);
}

Array held_core(NodePtr node, bool by_hand) {
  Array result = held_result(std::move(node), by_hand);
  ThreadOwned<LatestCore>::get().storage = result.storage;
  return result;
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
