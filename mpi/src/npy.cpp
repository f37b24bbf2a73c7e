#include "npy.hpp"

#include <algorithm>
#include <array>

#include "npy_header.hpp"
#include "root.hpp"

namespace skr::mpi {
namespace {

/// Runs `work` on rank 0, and puts the file's name in its errors.
void with_file(const Channel& channel, const char* verb, const char* path,
               const std::function<void()>& work) {
  if (channel.rank() != 0) {
    return;
  }
  required(path, "path");
  try {
    work();
  } catch (const Error& error) {
    fail(error.status(), "can't ", verb, " \"", path, "\": ", error.what());
  }
}

Shape reversed_if(bool reverses, Shape shape) {
  if (reverses) {
    std::ranges::reverse(shape);
  }
  return shape;
}

/// The next cells of the file, in the order in which they are stored.
Array read_cells(Reader& file, const NpyHeader& header, const Shape& shape) {
  std::vector<std::byte> data(static_cast<size_t>(count_of(shape) * bytes_of(header.type)));
  file.read(data.data(), std::ssize(data));
  const int64_t word = bytes_of(skerry::detail::real_type(header.type));
  for (auto first = data.begin(); header.big_endian && first != data.end(); first += word) {
    std::reverse(first, first + word);
  }
  return skerry::detail::array_of(skr_array_upload, static_cast<skr_dtype>(header.type),
                                  skerry::detail::count_of(shape), shape.data(), data.data(),
                                  SKR_DEVICE_CPU);
}

}  // namespace

Shape npy_shape(Channel& channel, const char* path) {
  struct {
    std::array<int64_t, SKR_MAX_RANK> extents;
    size_t rank;
  } found{};
  channel.step([&] {
    with_file(channel, "load", path, [&] {
      Reader file(path);
      const Shape shape = NpyHeader::read(file).shape;
      std::ranges::copy(shape, found.extents.begin());
      found.rank = shape.size();
    });
    return "a file's shape";
  });
  channel.broadcast(&found, sizeof found, 0);
  return {found.extents.begin(), found.extents.begin() + found.rank};
}

Array load_npy(const Split& split, const char* path, Device device) {
  Channel& channel = split.channel();
  const Grid& grid = split.grid();
  std::unique_ptr<Reader> file;
  NpyHeader header;
  channel.step([&] {
    with_file(channel, "load", path, [&] {
      file = std::make_unique<Reader>(path);
      header = NpyHeader::read(*file);
      if (const Shape shape = reversed_if(grid.column_major, header.shape); shape != grid.shape) {
        fail(SKR_ERROR_SHAPE, "it has shape ", grid.text_of(shape), ", but the split has shape ",
             grid.text_of(grid.shape));
      }
    });
    return split.call("a load");
  });
  Passage passage{header.type, 0, header.column_major != grid.column_major};
  channel.broadcast(&passage, sizeof passage, 0);
  return deal(split, passage, device, [&](const Box& slab) {
    Array cells;
    with_file(channel, "load", path, [&] {
      cells = read_cells(*file, header, reversed_if(passage.column_major, slab.shape));
    });
    return passage.column_major ? cells.transpose() : cells;
  });
}

void save_npy(const Split& split, const char* path, skr_array block) {
  Channel& channel = split.channel();
  const Grid& grid = split.grid();
  std::unique_ptr<Draft> draft;
  Array own;
  channel.step([&] {
    own = split.own_cells(shared(block));
    with_file(channel, "save", path, [&] {
      const bool has_order = std::ranges::count_if(grid.shape, [](int64_t n) { return n > 1; }) > 1;
      const NpyHeader header{reversed_if(grid.column_major, grid.shape), own.dtype(),
                             grid.column_major && has_order};
      const std::string start = header.bytes();
      draft = std::make_unique<Draft>(
          path, std::ssize(start) + count_of(grid.shape) * bytes_of(header.type));
      draft->write(start.data(), std::ssize(start));
    });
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
  collect(split, {type}, own, room, [&] {
    with_file(channel, "save", path, [&] { draft->write(data.data(), std::ssize(data)); });
  });
  channel.step([&] {
    with_file(channel, "save", path, [&] { draft->publish(); });
    return "the end of a save";
  });
}

}  // namespace skr::mpi
