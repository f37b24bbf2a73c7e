#include "root.hpp"

#include <algorithm>

#include "skerry/cpp/create.hpp"

namespace skr::mpi {
namespace {

Slabs slabs_of(const Split& split, const Passage& passage) {
  constexpr int64_t least_bytes = 1 << 16;
  constexpr int64_t most_bytes = 1 << 23;
  const int64_t size = bytes_of(passage.type);
  const int64_t share = count_of(split.grid().shape) / split.channel().ranks() + 1;
  return {split.grid().shape, std::clamp(share, least_bytes / size, most_bytes / size),
          passage.column_major};
}

Route::BoxOf only_at(int root, const Box& slab) {
  return [root, &slab](int rank) { return rank == root ? std::optional(slab) : std::nullopt; };
}

}  // namespace

Array deal(const Split& split, const Passage& passage, Device device,
           const std::function<Array(const Box&)>& read) {
  Channel& channel = split.channel();
  Array block;
  channel.step([&] {
    block = zeros(split.block().shape, passage.type, device).eval();
    return "a block to fill";
  });
  const auto blocks = [&](int rank) { return split.grid().block(rank); };
  Slabs slabs = slabs_of(split, passage);
  while (const std::optional<Box> slab = slabs.next()) {
    std::unique_ptr<Transfer> transfer;
    channel.step([&] {
      transfer = std::make_unique<Transfer>(
          channel,
          Route::between(channel, split.grid().shape, only_at(passage.root, *slab), blocks, false),
          channel.rank() == passage.root ? read(*slab) : Array(), passage.type, block.device());
      return "a slab to deal";
    });
    complete(channel, *transfer, block);
  }
  return block;
}

void collect(const Split& split, const Passage& passage, const Array& own,
             const std::function<Array(const Box&)>& room, const std::function<void()>& use) {
  Channel& channel = split.channel();
  const auto owners = [&](int rank) { return split.grid().own(rank); };
  const bool is_root = channel.rank() == passage.root;
  Slabs slabs = slabs_of(split, passage);
  while (const std::optional<Box> slab = slabs.next()) {
    std::unique_ptr<Transfer> transfer;
    Array target;
    channel.step([&] {
      target = is_root ? room(*slab) : Array();
      transfer = std::make_unique<Transfer>(
          channel,
          Route::between(channel, split.grid().shape, owners, only_at(passage.root, *slab), false),
          own, passage.type, is_root ? target.device() : Device::cpu);
      return "a slab to collect";
    });
    complete(channel, *transfer, target, [&] {
      if (is_root) {
        use();
      }
    });
  }
}

Array scatter(const Split& split, skr_array whole, int root, Device device) {
  Channel& channel = split.channel();
  const Grid& grid = split.grid();
  Passage passage{.root = root};
  Array source;
  channel.step([&] {
    channel.check_root(root);
    if (channel.rank() == root) {
      source = shared(whole);
      passage.type = source.dtype();
      if (source.shape() != grid.shape) {
        fail(SKR_ERROR_SHAPE, "the array to scatter has shape ", grid.text_of(source.shape()),
             ", but the split has shape ", grid.text_of(grid.shape));
      }
    }
    return text(split.call("a scatter"), " from rank ", root);
  });
  channel.broadcast(&passage, sizeof passage, root);
  return deal(split, passage, device, [&](const Box& slab) { return view_of(source, slab); });
}

Array gather(const Split& split, skr_array block, int root, Device device) {
  Channel& channel = split.channel();
  Array own;
  Array whole;
  channel.step([&] {
    channel.check_root(root);
    own = split.own_cells(shared(block));
    if (channel.rank() == root) {
      whole = zeros(split.grid().shape, own.dtype(), device).eval();
    }
    return text(split.call("a gather", own.dtype()), " to rank ", root);
  });
  collect(
      split, {own.dtype(), root}, own, [&](const Box& slab) { return view_of(whole, slab); },
      [] {});
  return whole;
}

}  // namespace skr::mpi
