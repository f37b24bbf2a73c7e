#include "schedule/evaluate.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "schedule/binding.hpp"
#include "schedule/planner.hpp"
#include "schedule/retention.hpp"

namespace skr {
namespace {

/// A stencil that has to be stored takes along other results that read the same data.
Obstacles with_company(Obstacles obstacles) {
  if (obstacles.nodes.size() == 1 && !obstacles.is_guess) {
    Node& node = *obstacles.nodes[0];
    const bool is_worthwhile = [&] {
      const GraphLock lock;
      return node.awaits_shifts() && node.count > largest_unstaged;
    }();
    if (is_worthwhile) {
      std::ranges::move(companions_of(node, false), std::back_inserter(obstacles.nodes));
    }
  }
  return obstacles;
}

/// Works through goals, each of which waits for the one that is an obstacle to it. With a listing
/// it only lists the passes.
class Scheduler {
 public:
  explicit Scheduler(trace::Listing* listing = nullptr) : listing_(listing) {
    if (listing != nullptr) {
      forecast_.emplace();
    }
  }

  const Forecast* forecast() const { return forecast_ ? &*forecast_ : nullptr; }
  int capacity() const { return capacity_; }

  /// Stops once `enough`, if it isn't null, has memory.
  void reach(std::span<const NodePtr> nodes, const char* reason, bool is_guess,
             const Node* enough = nullptr) {
    std::vector<Obstacles> waiting;
    for (;;) {
      Obstacles* top = waiting.empty() ? nullptr : &waiting.back();
      const Roots roots =
          top != nullptr ? unfinished(top->nodes, nullptr) : unfinished(nodes, enough);
      if (roots.empty() && top == nullptr) {
        return;
      }
      if (roots.empty()) {
        waiting.pop_back();
        continue;
      }
      Obstacles found = advance(roots, top != nullptr ? top->reason : reason);
      if (found.empty()) {
        if ((top != nullptr ? top->is_guess : is_guess) && listing_ == nullptr) {
          orphans::release_if_due();  // one call may cut a long graph many times
        }
        continue;
      }
      if (found.is_guess && top != nullptr && top->is_guess) {
        waiting.pop_back();
      } else if (found.is_guess && top == nullptr && is_guess) {
        nodes = {};
      }
      // Only the first obstacle takes company, or two results could each wait for the other.
      waiting.push_back(top == nullptr ? with_company(std::move(found)) : std::move(found));
    }
  }

 private:
  using Roots = SmallVector<Node*, 4>;

  bool is_done(const Node& node) const {
    return node.has_memory() || (forecast_ && forecast_->has_stored(node));
  }

  /// Newest first, and only those on the back end of the newest.
  Roots unfinished(std::span<const NodePtr> nodes, const Node* enough) const {
    Roots roots;
    {
      const GraphLock lock;
      for (const NodePtr& node : nodes) {
        if (!is_done(*node) && (enough == nullptr || !is_done(*enough))) {
          roots.push_back(node.get());
        }
      }
    }
    if (roots.size() > 1) {
      std::ranges::sort(roots, std::greater(),
                        [](Node* node) { return std::pair(node->serial, node); });
      Node** end = std::unique(roots.begin(), roots.end());
      const Backend* backend = &roots[0]->backend;
      end =
          std::remove_if(roots.begin(), end, [&](Node* node) { return &node->backend != backend; });
      roots.resize(static_cast<size_t>(end - roots.begin()));
    }
    return roots;
  }

  /// Runs a pass for the first root, unless something is in the way.
  Obstacles advance(const Roots& roots, const char* reason) {
    Node& lead = *roots[0];
    if (lead.count == 0) {
      store_nothing(lead);
      return {};
    }
    Subgraph graph(lead.backend, roots, forecast());
    if (std::ranges::any_of(graph.roots(),
                            [&](int32_t item) { return graph[item].kind == Node::Kind::Data; })) {
      return {};  // another thread was first
    }
    Decision decision = decide(graph);
    if (!decision.obstacles.empty()) {
      return std::move(decision.obstacles);
    }
    capacity_ = decision.capacity;
    if (listing_ != nullptr) {
      list(graph, decision, reason);
      return {};
    }
    Pass pass(lead.backend);
    const std::optional<Claim> claim = declare(pass, graph, decision.bindings);
    graph.release();
    if (claim) {
      Buffers buffers = locate(pass, *claim, decision.bindings, decision.plan);
      std::visit([&](const auto& plan) { pass.run(plan, reason); }, decision.plan);
      publish_all(claim->stored, buffers);
    }
    return {};
  }

  void store_nothing(Node& node) {
    if (forecast_) {
      forecast_->stored.emplace(&node, node.shared_from_this());
      return;
    }
    std::shared_ptr<Buffer> buffer = Pass(node.backend).allocate(0);
    const GraphLock lock;
    node.publish(std::move(buffer));
  }

  void list(const Subgraph& graph, Decision& decision, const char* reason) {
    Backend& backend = graph.backend();
    feign_addresses(graph, decision.bindings, decision.plan);
    Forecast& changes = forecast_.value();  // NOLINT(bugprone-unchecked-optional-access)
    for (const auto [item, share] : decision.bindings.computed) {
      changes.times_computed[graph[item].node] += share;
    }
    for (const int32_t item : decision.bindings.stored) {
      changes.stored.emplace(graph[item].node, graph[item].node->shared_from_this());
    }
    const auto describe = [](const auto& plan) { return summary(plan); };
    listing_->add_pass(backend.device().name(), std::visit(describe, decision.plan), reason);
    listing_->add_source(backend.source_of(decision.plan));
  }

  trace::Listing* const listing_;
  std::optional<Forecast> forecast_;
  int capacity_ = 0;
};

bool has_memory(const Node& node) {
  const GraphLock lock;
  return node.has_memory();
}

/// The node and its companions, or nothing if it has none.
std::vector<NodePtr> company_of(const NodePtr& node) {
  std::vector<NodePtr> nodes;
  if (is_pending(*node)) {
    nodes = companions_of(*node, true);
  }
  if (!nodes.empty()) {
    nodes.push_back(node);
  }
  return nodes;
}

}  // namespace

void evaluate(const NodePtr& node, const char* reason) {
  if (!has_memory(*node)) {
    Scheduler().reach({&node, 1}, reason, false);
  }
}

bool try_to_evaluate(const NodePtr& node, const char* reason) noexcept {
  try {
    evaluate(node, reason);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

void evaluate_in_company(const NodePtr& node) {
  if (has_memory(*node)) {
    return;
  }
  if (const std::vector<NodePtr> nodes = company_of(node); !nodes.empty()) {
    try {
      return Scheduler().reach(nodes, nullptr, false, node.get());
    } catch (const Error& error) {
      if (is_interruption(error)) {
        throw;
      }
      return evaluate(node);  // a companion may need memory or a device that the node doesn't
    }
  }
  evaluate(node);
}

int evaluate_all(Obstacles goal) {
  Scheduler scheduler;
  scheduler.reach(goal.nodes, goal.reason, goal.is_guess);
  return scheduler.capacity();
}

std::string explain(const NodePtr& node) {
  std::vector<NodePtr> nodes = company_of(node);
  nodes.push_back(node);
  trace::Listing listing;
  Scheduler(&listing).reach(nodes, nullptr, false, node.get());
  return listing.text();
}

std::byte* read(Pass& pass, const Source& source, Backend& where) {
  evaluate_in_company(source.node);
  size_t number = 0;
  {
    const GraphLock lock;
    number = pass.declare(source);
  }
  return pass.locate(number, where);
}

std::byte* read_original(Pass& pass, const Source& source) {
  std::optional<size_t> number;
  {
    // Under one lock, so that no write comes between: it would evaluate the copy first.
    const GraphLock lock;
    if (is_copy_of_data(*source.node)) {
      number = pass.declare({source.node->inputs()[0].node, source.view});
    }
  }
  return number ? pass.locate(*number, pass.backend()) : read(pass, source);
}

Source narrowed(const Source& source) {
  constexpr int64_t fewest_worth_leaving = 1024;
  Node& node = *source.node;
  if (node.count <= fewest_worth_leaving || source.view.count() > node.count / 4) {
    return source;
  }
  bool is_loop = false;
  {
    const GraphLock lock;
    if (node.kind != Node::Kind::Pending) {
      return source;
    }
    is_loop = node.is_time_loop();
  }
  return is_loop && is_affordable(node.backend, node.bytes())
             ? source
             : whole(make_copy(node.backend, node.type, source));
}

Fused::Fused(Pass& pass, const Dims& shape, std::span<const Source> sources, Job::Role role,
             bool takes_riders) {
  SmallVector<Node*, 4> nodes;
  for (const Source& source : sources) {
    nodes.push_back(source.node.get());
  }
  for (;;) {
    Subgraph graph(pass.backend(), nodes);
    Job job{Job::Form::Map, shape, {}, takes_riders};
    for (size_t i = 0; i < sources.size(); ++i) {
      const Layout& view = sources[i].view;
      job.roots.push_back({graph.roots()[i], {shape, view.strides_in(shape), view.offset}, role});
    }
    Draft draft = draft_of(graph, job);
    Obstacles obstacles = obstacles_to(graph, draft);
    std::optional<Claim> claim =
        obstacles.empty() ? declare(pass, graph, draft.bindings) : std::nullopt;
    graph.release();
    if (claim) {
      buffers_ = locate(pass, *claim, draft.bindings, draft.expression);
      riders_ = std::move(claim->stored);
      expression = std::move(draft.expression);
      values = draft.values;
      return;
    }
    evaluate_all(with_company(std::move(obstacles)));
  }
}

void Fused::publish() {
  if (!riders_.empty()) {
    publish_all(riders_, buffers_);
  }
}

}  // namespace skr
