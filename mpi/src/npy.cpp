#include "npy.hpp"

#include <algorithm>

#include "root.hpp"
#include "skerry/exchange.h"

namespace skr::mpi {
namespace {

using File = skerry::detail::Owner<skr_npy_file, skr_npy_release>;

Shape reversed_if(bool reverses, Shape shape) {
  if (reverses) {
    std::ranges::reverse(shape);
  }
  return shape;
}

/// Only rank 0 has the file, and the others get zeros.
skr_npy_info open_on_rank_0(const Channel& channel, const char* path, File& file) {
  auto info = skerry::detail::sized<skr_npy_info>();
  if (channel.rank() == 0) {
    check(skr_npy_open(path, &info, file.out()));
  }
  return info;
}

Shape shape_in(const skr_npy_info& info) { return {info.shape, info.shape + info.rank}; }

/// The next cells of the file, in the order in which they are stored.
Array read_cells(const File& file, DType type, const Shape& shape) {
  std::vector<std::byte> data(static_cast<size_t>(count_of(shape) * bytes_of(type)));
  check(skr_npy_read(file.get(), data.data(), std::ssize(data)));
  return skerry::detail::array_of(skr_array_upload, static_cast<skr_dtype>(type),
                                  skerry::detail::count_of(shape), shape.data(), data.data(),
                                  SKR_DEVICE_CPU);
}

skr_npy_info info_of(const Grid& grid, DType type) {
  const bool has_order = std::ranges::count_if(grid.shape, [](int64_t n) { return n > 1; }) > 1;
  auto info = skerry::detail::sized<skr_npy_info>();
  info.dtype = static_cast<skr_dtype>(type);
  info.rank = skerry::detail::count_of(grid.shape);
  info.column_major = grid.column_major && has_order ? 1 : 0;
  std::ranges::copy(reversed_if(grid.column_major, grid.shape), info.shape);
  return info;
}

}  // namespace

Shape npy_shape(Channel& channel, const char* path) {
  skr_npy_info info{};
  channel.step([&] {
    File file;
    info = open_on_rank_0(channel, path, file);
    return "a file's shape";
  });
  channel.broadcast(&info, sizeof info, 0);
  return shape_in(info);
}

Array load_npy(const Split& split, const char* path, Device device) {
  Channel& channel = split.channel();
  const Grid& grid = split.grid();
  File file;
  skr_npy_info info{};
  channel.step([&] {
    info = open_on_rank_0(channel, path, file);
    const Shape shape = reversed_if(grid.column_major, shape_in(info));
    if (channel.rank() == 0 && shape != grid.shape) {
      fail(SKR_ERROR_SHAPE, "can't load \"", path, "\": it has shape ", grid.text_of(shape),
           ", but the split has shape ", grid.text_of(grid.shape));
    }
    return split.call("a load");
  });
  Passage passage{static_cast<DType>(info.dtype), 0, (info.column_major != 0) != grid.column_major};
  channel.broadcast(&passage, sizeof passage, 0);
  return deal(split, passage, device, [&](const Box& slab) {
    const Array cells =
        read_cells(file, passage.type, reversed_if(passage.column_major, slab.shape));
    return passage.column_major ? cells.transpose() : cells;
  });
}

void save_npy(const Split& split, const char* path, skr_array block) {
  Channel& channel = split.channel();
  File file;
  Array own;
  channel.step([&] {
    own = split.own_cells(shared(block));
    if (channel.rank() == 0) {
      const skr_npy_info info = info_of(split.grid(), own.dtype());
      check(skr_npy_create(path, &info, file.out()));
    }
    return split.call("a save", own.dtype());
  });
  const DType type = own.dtype();
  std::vector<std::byte> data;
  const auto room = [&](const Box& slab) {
    data.resize(static_cast<size_t>(slab.count() * bytes_of(type)));
    return skerry::detail::array_of(skr_array_wrap, static_cast<skr_dtype>(type),
                                    skerry::detail::count_of(slab.shape), slab.shape.data(),
                                    nullptr, data.data(), SKR_DEVICE_CPU);
  };
  collect(split, {type}, own, room,
          [&] { check(skr_npy_write(file.get(), data.data(), std::ssize(data))); });
  channel.step([&] {
    if (channel.rank() == 0) {
      check(skr_npy_commit(file.get()));
    }
    return "the end of a save";
  });
}

}  // namespace skr::mpi
