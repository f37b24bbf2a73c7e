#include "schedule/patch.hpp"

#include "schedule/growth.hpp"
#include "schedule/held.hpp"
#include "schedule/planner.hpp"

namespace skr {
namespace {

/// Enough for the faces of a volume, or the edges and corners of a grid twice over.
constexpr int most_small_patches = 16;

bool is_most_of(int64_t part, int64_t count) {
  constexpr int64_t pass_overhead = 4096;
  return count - part <= std::min(part, part / 4 + pass_overhead);
}

}  // namespace

bool try_to_patch(const Array& target, const Source& source) {
  const NodePtr old = target.storage->node();
  if (old->count <= largest_unstaged) {
    return false;
  }
  const bool is_large = is_most_of(target.view.count(), old->count);
  int patches = 0;
  {
    const GraphLock lock;
    const bool follows_one = old->awaits_shifts() && old->lineage.patches < most_small_patches;
    if ((!is_large && !follows_one) || old->borrows > 0 || source.node->borrows > 0 ||
        (source.node->kind == Node::Kind::Pending && reads_borrowed_memory(*source.node))) {
      return false;
    }
    patches = is_large ? 0 : old->lineage.patches + 1;
  }
  const std::optional<IndexMap> map = IndexMap::of(target.view, old->shape);
  const std::optional<Box> box = map ? map->image() : std::nullopt;
  if (!map || !box || !is_affordable(old->backend, old->bytes())) {
    return false;
  }
  const Recipe recipe{.primitive = Recipe::Primitive::Patch,
                      .working = old->type,
                      .place = part_of(Layout::dense(old->shape), *box).offset};
  const NodePtr next = start_pending(old->backend, recipe, old->shape);
  {
    const GraphLock lock;
    next->add_input(old, Layout::dense(old->shape));
    next->add_input(source.node,
                    map->inverse(source.view.strides_in(target.shape()), source.view.offset));
    next->lineage.patches = static_cast<uint8_t>(patches);
  }
  limit_growth(next);
  Storage& storage = *target.storage;
  storage.set_node(next);
  storage.large_writes += is_large && storage.large_writes < 2 ? 1 : 0;
  hold_back(target, storage.large_writes > 1 ? Hold::Variable : Hold::Write);
  return true;
}

}  // namespace skr
