// A cut leaves the newest nodes pending: only they show which older values a loop still carries,
// since a garbage-collected handle looks alive long after its last use. It goes where the least
// crosses, with ties broken by the recipes before it. That depends on the loop's body and not on
// where the last cut fell, so every trip is cut in the same place and reuses the same kernel.
#include <algorithm>
#include <tuple>

#include "schedule/planner.hpp"

namespace skr {
namespace {

/// How many of the open items were made before a serial.
size_t count_older_than(const Subgraph& graph, uint64_t serial) {
  const std::span<const int32_t> open = graph.open();
  const auto serial_of = [&](int32_t item) { return graph[item].serial; };
  return static_cast<size_t>(std::ranges::lower_bound(open, serial, {}, serial_of) - open.begin());
}

/// For each open item, in order, the place in that order of the last node that reads it.
std::vector<size_t> last_readers(const Subgraph& graph) {
  const std::span<const int32_t> open = graph.open();
  std::vector<size_t> places(static_cast<size_t>(graph.size()));
  std::vector<size_t> last(open.size());
  for (size_t i = 0; i < open.size(); ++i) {
    const Subgraph::Item& item = graph[open[i]];
    places[static_cast<size_t>(open[i])] = i;
    if (item.read_until != 0) {
      last[i] = count_older_than(graph, item.read_until);
    }
    for (const int32_t input : std::span(item.inputs).first(item.node->inputs().size())) {
      if (graph[input].is_open) {
        size_t& reader = last[places[static_cast<size_t>(input)]];
        reader = std::max(reader, i);
      }
    }
  }
  for (const int32_t root : graph.roots()) {
    if (graph[root].is_open) {
      last[places[static_cast<size_t>(root)]] = open.size();
    }
  }
  return last;
}

/// The last place before the first probe of a stencil loop, such as a row that is kept from a step.
/// Left behind a cut, a probe would keep the steps before it pending, and need a whole array to
/// compute them in.
size_t before_probes(const Subgraph& graph) {
  uint64_t first = UINT64_MAX;
  for (const int32_t item : graph.open()) {
    if (graph[item].has_shifts && graph[item].probed_at != 0) {
      first = std::min(first, graph[item].probed_at);
    }
  }
  return count_older_than(graph, first) - 1;
}

}  // namespace

Obstacles cut(const Subgraph& graph, int limit) {
  const std::span<const int32_t> open = graph.open();
  const auto node_at = [&](size_t place) -> Node& { return *graph[open[place]].node; };
  const std::vector<size_t> last = last_readers(graph);
  size_t largest = 1;
  for (size_t i = 0; i < open.size(); ++i) {
    largest = std::max(largest, node_at(i).bytes());
  }
  // Sizes count in eighths of the largest, so that a grid and its interior weigh the same.
  std::vector<int64_t> change(open.size() + 1);
  for (size_t i = 0; i < open.size(); ++i) {
    const auto eighths = static_cast<int64_t>(divide_up(node_at(i).bytes(), divide_up(largest, 8)));
    change[i] += eighths;
    change[std::max(last[i], i)] -= eighths;
  }
  const size_t most = std::clamp<size_t>(static_cast<size_t>(limit), 1, open.size() - 1);
  std::tuple<int64_t, uint64_t, size_t> best{INT64_MAX, 0, 0};
  int64_t crossing = 0;
  for (size_t place = 0; place < most; ++place) {
    crossing += change[place];
    if (2 * (place + 1) < most || crossing > std::get<0>(best)) {
      continue;
    }
    uint64_t context = 0;
    for (size_t i = place - std::min<size_t>(place, 4); i <= place; ++i) {
      const Recipe& recipe = node_at(i).recipe;
      context = mix(mix(context, static_cast<uint64_t>(recipe.op) + 1),
                    static_cast<uint64_t>(recipe.primitive));
    }
    best = std::min(best, {crossing, context, most - place});
  }
  const size_t place = std::min(most - std::get<2>(best), before_probes(graph));
  Obstacles frontier{{}, "what follows it is more than the same pass can hold", true};
  for (size_t i = 0; i <= place; ++i) {
    if (last[i] > place) {
      frontier.nodes.push_back(node_at(i).shared_from_this());
    }
  }
  return frontier;
}

}  // namespace skr
