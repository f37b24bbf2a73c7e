#include "ops/io/npy.hpp"

#include <algorithm>

#include "base/interrupt.hpp"
#include "ops/io/npy_file.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

/// Data moves in pieces, so that a GPU's array needs no copy of its whole on the host.
constexpr size_t piece_bytes = 4 * MiB;

Layout reversed(Layout view) {
  std::ranges::reverse(view.shape);
  std::ranges::reverse(view.strides);
  return view;
}

/// Host memory for a piece on its way to or from a GPU, or null if the pass is on the host.
std::shared_ptr<Buffer> room_for_a_piece(const Pass& pass, size_t bytes) {
  if (pass.backend().device().is_host()) {
    return nullptr;
  }
  return Pass(pass.backend().host()).allocate(std::min(bytes, piece_bytes));
}

/// Reading it as it is would give the whole constant memory.
bool is_part_of_a_constant(const Source& source) {
  const GraphLock lock;
  return source.node->kind == Node::Kind::Constant && source.view.count() < source.node->count;
}

Array load(Backends& backends, const char* path, skr_device device) {
  NpyReader file(path);
  const NpyHeader& header = file.header();
  const Place place = place_new(backends, device, element_count(header.shape));
  const auto bytes = static_cast<size_t>(header.data_bytes());

  Pass pass(bytes <= largest_host_copy ? place.backend.host() : place.backend);
  std::shared_ptr<Buffer> buffer = pass.allocate(bytes);
  const std::shared_ptr<Buffer> room = room_for_a_piece(pass, bytes);
  for (size_t done = 0; done < bytes; done += piece_bytes) {
    const size_t piece = std::min(bytes - done, piece_bytes);
    check_interrupt();
    std::byte* target = buffer->data() + done;
    file.read(room ? room->data() : target, piece);
    if (room) {
      pass.order([&] { buffer->memory().upload(target, room->data(), piece, pass.stream()); });
    }
  }

  Dims stored = header.shape;
  if (header.fortran_order) {
    std::ranges::reverse(stored);
  }
  Array array =
      Array::of(make_data(place.backend, header.type, stored, std::move(buffer)), place.by_hand);
  if (header.fortran_order) {
    array.view = reversed(array.view);
  }
  return array;
}

void save(const char* path, const Array& array) {
  array.backend().device().require_usable();
  Source source = array.source();
  NpyHeader header{.type = array.type(), .shape = array.shape()};
  header.fortran_order = !source.view.is_dense() && reversed(source.view).is_dense();
  const auto bytes = static_cast<size_t>(header.data_bytes());

  NpyWriter file(path, header);
  if (bytes > 0) {
    if (header.fortran_order) {
      source.view = reversed(source.view);
    }
    if (!source.view.is_dense() || is_part_of_a_constant(source)) {
      source = whole(make_copy(array.backend(), array.type(), source));
    }
    // One pass for all the pieces, so that they are of one version whatever other threads write.
    Pass pass(array.backend());
    const std::byte* data = read(pass, source);
    const std::shared_ptr<Buffer> room = room_for_a_piece(pass, bytes);
    for (size_t done = 0; done < bytes; done += piece_bytes) {
      const size_t piece = std::min(bytes - done, piece_bytes);
      check_interrupt();
      if (room) {
        DeviceMemory& memory = pass.backend().memory();
        pass.order([&] { memory.download(room->data(), data + done, piece, pass.stream()); });
      }
      file.write(room ? room->data() : data + done, piece);
    }
  }
  file.commit();
}

}  // namespace

Array load_npy(Backends& backends, const char* path, skr_device device) {
  return naming_file("load", path, [&] { return load(backends, path, device); });
}

void save_npy(const char* path, const Array& array) {
  naming_file("save", path, [&] { save(path, array); });
}

}  // namespace skr
