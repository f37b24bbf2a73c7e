#include "schedule/planner.hpp"

#include <algorithm>
#include <cmath>

#include "schedule/core.hpp"

namespace skr {
namespace {

using Form = Job::Form;
using Item = Subgraph::Item;

/// The most by which a node of a stencil may be longer than the result.
constexpr int64_t widest_margin = 64;

/// How many nodes like the graph's would make a strain of 1.
int nodes_that_fit(const Subgraph& graph, double strain) {
  return static_cast<int>(
      std::lround(std::min(static_cast<double>(graph.open().size()) / strain, 1024.0)));
}

Obstacles cut_to_fit(const Subgraph& graph, double strain) {
  return cut(graph, nodes_that_fit(graph, strain));
}

Job storing(Form form, Dims shape) { return {form, std::move(shape), {}, true}; }

/// Adds each root for which `view_of` gives a view.
template <class ViewOf>
void add_roots(const Subgraph& graph, Job& job, const ViewOf& view_of) {
  for (const int32_t item : graph.roots()) {
    if (std::optional<Layout> view = view_of(*graph[item].node);
        view && job.roots.size() < most_stores) {
      job.roots.push_back({item, std::move(*view), Job::Role::Stored});
    }
  }
}

bool is_reduce(const Node& node) { return node.recipe.primitive == Recipe::Primitive::Reduce; }

Job map_job(const Subgraph& graph, const Node& lead) {
  Job job = storing(Form::Map, lead.shape);
  add_roots(graph, job, [&](const Node& node) {
    return node.shape == lead.shape && !is_reduce(node) ? std::optional(Layout::dense(node.shape))
                                                        : std::nullopt;
  });
  return job;
}

std::optional<Job> rows_job(const Subgraph& graph, const Node& lead, const Node& reduce) {
  Dims shape = reduce.inputs()[0].view.shape;
  const int64_t length = shape.back();
  if (lead.count != reduce.count) {
    const bool has_rows = !lead.shape.empty() && lead.shape.back() == length;
    if (!has_rows && (lead.count > reduce.count || lead.shape.size() == max_rank)) {
      return std::nullopt;
    }
    shape = lead.shape;
    if (!has_rows) {
      shape.push_back(length);
    }
  }
  Job job = storing(Form::Rows, shape);
  Dims column = shape;
  column.back() = 1;
  Layout per_row{shape, dense_strides(column)};
  per_row.strides.back() = 0;
  add_roots(graph, job, [&](const Node& node) -> std::optional<Layout> {
    if (node.count == element_count(column)) {
      return per_row;
    }
    return node.shape == shape ? std::optional(Layout::dense(shape)) : std::nullopt;
  });
  return job;
}

/// The torus is as large as the largest node that is about the size of the result.
Job stencil_job(const Subgraph& graph, const Node& lead) {
  const auto is_near = [&](const Node& node) {
    return std::ranges::equal(node.shape, lead.shape, [](int64_t extent, int64_t wanted) {
      return std::abs(extent - wanted) <= widest_margin;
    });
  };
  Job job = storing(Form::Stencil, lead.shape);
  const auto widen = [&](const Node& node) {
    std::ranges::transform(job.shape, node.shape, job.shape.begin(), std::ranges::max);
  };
  for (int32_t number = 0; number < graph.size(); ++number) {
    const Item& item = graph[number];
    // A padded copy is looked through, so that a periodic one finds the period.
    const bool is_join = item.is_open && item.node->recipe.primitive == Recipe::Primitive::Join;
    if (item.kind != Node::Kind::Constant && !is_join && is_near(*item.node)) {
      widen(*item.node);
    }
  }
  add_roots(graph, job, [&](const Node& node) -> std::optional<Layout> {
    if (!is_near(node) || node.count < lead.count / 2 || is_reduce(node)) {
      return std::nullopt;
    }
    widen(node);
    return Layout::dense(node.shape);
  });
  return job;
}

/// Takes a draft's obstacles, or else makes a plan of its expression.
template <class Make>
void adopt(const Subgraph& graph, Draft&& draft, Decision& decision, const Make& make) {
  decision.obstacles = obstacles_to(graph, draft);
  if (decision.obstacles.empty()) {
    make(draft);
    decision.bindings = std::move(draft.bindings);
  }
}

void plan_reduce(const Subgraph& graph, const Item& lead, Decision& decision) {
  const Node& node = *lead.node;
  const Layout& view = node.inputs()[0].view;
  const Job job{Form::Map, view.shape, {{lead.inputs[0], view, Job::Role::Read}}, true};
  adopt(graph, draft_of(graph, job), decision, [&](Draft& draft) {
    auto& plan = decision.plan.emplace<ReducePlan>();
    plan.reduction = node.recipe.reduction;
    plan.expression = std::move(draft.expression);
    plan.value = plan.expression.cast(draft.values[0], node.recipe.working);
    plan.expression.simplify();
    plan.outer = node.count;
    plan.length = view.shape.back();
    plan.source_bytes = node.recipe.source_bytes;
    plan.divisor = node.recipe.divisor;
    draft.bindings.stored.push_back(graph.roots()[0]);
  });
}

bool plan_rows(const Subgraph& graph, const Item& lead, Decision& decision) {
  const std::optional<Job> job = rows_job(graph, *lead.node, *graph[lead.reduce].node);
  if (!job) {
    return false;
  }
  if (is_reduce(*lead.node) && job->roots.size() == 1 &&
      graph[lead.inputs[0]].reduce == Subgraph::none) {
    plan_reduce(graph, lead, decision);
    return true;
  }
  Draft draft = draft_of(graph, *job);
  if (draft.obstacles.empty() && !draft.expression.has(Step::Kind::Reduce)) {
    return false;
  }
  adopt(graph, std::move(draft), decision, [&](Draft& made) {
    const int64_t bytes =
        made.source_bytes != 0 ? made.source_bytes : graph[lead.reduce].node->recipe.source_bytes;
    decision.plan.emplace<RowsPlan>(std::move(made.expression), bytes);
  });
  return true;
}

/// Returns the strain if it is too much, and 0 if a stencil is of no use. Otherwise it has decided.
std::optional<double> plan_stencil(const Subgraph& graph, const Node& lead, Decision& decision) {
  const Job job = stencil_job(graph, lead);
  Draft draft = draft_of(graph, job);
  const bool mixes_shapes = std::ranges::any_of(
      job.roots, [&](const Job::Root& root) { return root.view.shape != lead.shape; });
  const bool has_obstacles = !draft.obstacles.empty();
  const bool is_host = graph.backend().device().is_host();
  // A CPU's map for each shape is faster than one sweep that shifts nothing.
  if (!draft.stages &&
      (has_obstacles || !((mixes_shapes && !is_host) || draft.expression.has(Step::Kind::Shift)))) {
    return 0;
  }
  if (has_obstacles) {
    decision.obstacles = obstacles_to(graph, draft);
    return std::nullopt;
  }
  // A CPU copies the few regions of a pad or a roll faster than it sweeps them.
  constexpr size_t most_steps_to_copy = 16;
  if (is_host && job.roots.size() == 1 && !draft.expression.has(Step::Kind::Apply) &&
      draft.expression.steps.size() <= most_steps_to_copy) {
    return 0;
  }
  std::optional<StencilPlan> plan = StencilPlan::of(std::move(draft.expression));
  // With nothing to share and no planes to sweep through, a map reads the same neighbours faster.
  if (!plan || (!draft.stages && !mixes_shapes &&
                plan->expression.shape[0] * plan->expression.shape[1] == 1)) {
    return 0;
  }
  const double strain = std::max(graph.backend().strain(*plan), strain_of(plan->expression, 192));
  if (strain > 1) {
    return strain;
  }
  decision.plan = std::move(*plan);
  decision.bindings = std::move(draft.bindings);
  decision.capacity = nodes_that_fit(graph, strain);
  return std::nullopt;
}

}  // namespace

double strain_of(const Expression& expression, double most_operations) {
  int operations = 0;
  int half_loads = 0;
  int sweeps = 0;
  for (const Step& step : expression.steps) {
    operations += step.kind == Step::Kind::Apply || step.kind == Step::Kind::Choose ? 1 : 0;
    half_loads +=
        step.reads_an_operand() || step.kind == Step::Kind::Fetch ? (step.box != 0 ? 1 : 2) : 0;
    sweeps += step.kind == Step::Kind::Reduce ? 1 : 0;
  }
  const auto rank = static_cast<size_t>(
      std::ranges::count_if(expression.shape, [](int64_t extent) { return extent > 1; }) + 1);
  const size_t words = expression.operands.size() * (1 + rank) +
                       expression.boxes.size() * 2 * rank + expression.scalars.size();
  return std::max({operations / most_operations, half_loads / 64.0, sweeps / 8.0,
                   static_cast<double>(words) / static_cast<double>(420 - 4 * rank)});
}

Expression& expression_of(FusedPlan& plan) {
  return std::visit([](auto& each) -> Expression& { return each.expression; }, plan);
}

Obstacles obstacles_to(const Subgraph& graph, const Draft& draft) {
  Obstacles obstacles{{}, draft.reason};
  for (const int32_t item : draft.obstacles) {
    obstacles.nodes.push_back(graph[item].node->shared_from_this());
  }
  constexpr size_t fewest_that_may_not_fit = 8;
  if (obstacles.empty() && graph.open().size() > 1 &&
      draft.expression.steps.size() >= fewest_that_may_not_fit) {
    if (const double strain = strain_of(draft.expression, 128); strain > 1) {
      return cut_to_fit(graph, strain);
    }
  }
  return obstacles;
}

Decision decide(const Subgraph& graph) {
  Decision decision;
  const Item& lead = graph[graph.roots()[0]];
  if (lead.core == graph.roots()[0]) {
    return decide_core(graph, lead.core, nullptr);
  }
  if (lead.reduce != Subgraph::none && plan_rows(graph, lead, decision)) {
    return decision;
  }
  double strain = 0;
  if (lead.node->count > largest_unstaged && lead.is_open &&
      std::ranges::any_of(graph.roots(), [&](int32_t item) { return graph[item].has_shifts; })) {
    const std::optional<double> failure = plan_stencil(graph, *lead.node, decision);
    if (!failure) {
      return decision;
    }
    strain = *failure;
  }
  const Job job = map_job(graph, *lead.node);
  if (lead.core != Subgraph::none && graph[lead.core].node->shape == job.shape && strain <= 1) {
    return decide_core(graph, lead.core, &job);
  }
  adopt(graph, draft_of(graph, job), decision, [&](Draft& made) {
    auto& plan = std::get<MapPlan>(decision.plan);
    plan.expression = std::move(made.expression);
    plan.prepare();
  });
  if (strain > 1 && !decision.obstacles.empty() && graph.open().size() > 1) {
    decision.obstacles = cut_to_fit(graph, strain);
  }
  return decision;
}

}  // namespace skr
