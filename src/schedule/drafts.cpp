#include "schedule/drafts.hpp"

#include <bit>
#include <memory>

#include "base/arithmetic.hpp"
#include "base/thread_owned.hpp"

namespace skr {
namespace {

/// All that the fuser looks at, except the values of constants.
class Key {
 public:
  /// Reuses its memory.
  void describe(const Subgraph& graph, const Job& job) {
    next_ = words_.data();
    reserve(5 + job.shape.size() + graph.roots().size() + job.roots.size() * most_view_words);
    add(pack(job.form, job.takes_riders, graph.backend().device().is_host(), job.shape.size()));
    add(job.shape);
    add(job.core);
    add(graph.roots().size() << 32 | job.roots.size());
    for (const int32_t root : graph.roots()) {
      add(root);
    }
    for (const Job::Root& root : job.roots) {
      add(pack(root.role) << 32 | static_cast<uint32_t>(root.item));
      add(root.view);
    }
    for (int32_t item = 0; item < graph.size(); ++item) {
      add(graph[item]);
    }
    reserve(graph.open().size());
    for (const int32_t item : graph.open()) {
      add(item);
    }
  }

  std::span<const uint64_t> words() const { return {words_.data(), next_}; }

  uint64_t hash() const {
    uint64_t sum = 0;
    uint64_t sums = 0;
    for (const uint64_t word : words()) {
      sums += sum = std::rotl(sum, 7) + word;
    }
    return mix(mix(words().size(), sum), sums);
  }

 private:
  static constexpr size_t most_view_words = 3 + 2 * max_rank;

  template <class... Small>
  static uint64_t pack(Small... values) {
    uint64_t word = 0;
    ((word = word << 8 | static_cast<uint8_t>(values)), ...);
    return word;
  }

  void reserve(size_t more) {
    if (const size_t count = words().size(); count + more > words_.size()) {
      words_.resize(2 * (count + more));
      next_ = words_.data() + count;
    }
  }

  template <std::integral Number>
  void add(Number number) {
    *next_++ = static_cast<uint64_t>(number);
  }

  void add(const Dims& dims) {
    for (const int64_t number : dims) {
      add(number);
    }
  }

  void add(const Layout& view) {
    add(view.rank());
    add(view.offset);
    add(view.shape);
    add(view.strides);
  }

  void add(const Subgraph::Item& item) {
    const Node& node = *item.node;
    const Recipe& recipe = node.recipe;
    reserve((Node::most_inputs + 1) * most_view_words);
    add(pack(item.kind, item.is_open, node.type, node.shape.size()));
    add(node.shape);
    if (!item.is_open) {
      return;
    }
    const bool is_reduce = recipe.primitive == Recipe::Primitive::Reduce;
    const int wanted = (item.is_variable ? 1 : 0) |
                       ((is_reduce || recipe.is_core()) && item.is_named ? 2 : 0) |
                       (recipe.is_core() && item.read_until != 0 ? 4 : 0);
    add(pack(recipe.primitive, recipe.op, recipe.working, recipe.reduction, recipe.source_bytes,
             wanted, node.inputs().size()));
    add(is_reduce ? std::bit_cast<int64_t>(recipe.divisor) : recipe.place);
    add(std::bit_cast<uint32_t>(item.times_computed));
    for (size_t k = 0; const Node::Input& input : node.inputs()) {
      add(item.inputs[k++] * 2 + (input.is_whole ? 1 : 0));
      if (!input.is_whole) {
        add(input.view);
      }
    }
  }

  std::vector<uint64_t> words_;
  uint64_t* next_ = nullptr;
};

struct Memory {
  struct Known {
    std::vector<uint64_t> key;
    Draft draft;
  };
  struct Place {
    uint64_t last_hash = 0;
    std::unique_ptr<Known> known;
  };

  Key key;
  std::array<Place, 128> places;
};

}  // namespace

Draft draft_of(const Subgraph& graph, const Job& job) {
  if (graph.open().size() < 2) {
    return fuse(graph, job);
  }
  Memory& memory = ThreadOwned<Memory>::get();
  memory.key.describe(graph, job);
  const std::span<const uint64_t> key = memory.key.words();
  const uint64_t hash = memory.key.hash();
  Memory::Place& place = memory.places[hash % memory.places.size()];
  if (place.known && std::ranges::equal(key, place.known->key)) {
    Draft draft = place.known->draft;
    for (size_t i = 0; i < draft.constants.size(); ++i) {
      if (draft.constants[i] != Subgraph::none) {
        const Node& constant = *graph[draft.constants[i]].node;
        std::copy_n(constant.bits.begin(), size_of(constant.type) > 8 ? 2 : 1,
                    &draft.expression.scalars[i]);
      }
    }
    return draft;
  }
  Draft draft = fuse(graph, job);
  if (std::exchange(place.last_hash, hash) == hash && !draft.depends_on_room) {
    place.known = std::make_unique<Memory::Known>(Memory::Known{{key.begin(), key.end()}, draft});
  }
  return draft;
}

}  // namespace skr
