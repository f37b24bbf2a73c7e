#include "ops/small_pick.hpp"

#include <cstring>

#include "schedule/evaluate.hpp"
#include "schedule/subgraph.hpp"

namespace skr {
namespace {

/// Elements that lie a constant step apart.
struct Line {
  int64_t count = 1;
  int64_t step = 0;
  bool exists = true;
};

/// Of the view's axes from `first` up to `end`, if one step goes through them all.
Line line_of(const Layout& view, size_t first, size_t end) {
  Line line;
  for (size_t axis = end; axis-- > first;) {
    if (line.count == 1) {
      line.step = view.strides[axis];
    } else if (view.shape[axis] != 1 && view.strides[axis] != line.count * line.step) {
      line.exists = false;
    }
    line.count *= view.shape[axis];
  }
  return line;
}

/// Returns the end of what it wrote. Neither side need be aligned.
template <class T>
std::byte* copy_line(const std::byte* from, Line line, std::byte* to) {
  constexpr auto width = static_cast<int64_t>(sizeof(T));
  if (line.step == 1 && line.count > 4) {
    std::memcpy(to, from, static_cast<size_t>(line.count * width));
  } else {
    for (int64_t i = 0; i < line.count; ++i) {
      std::memcpy(to + i * width, from + i * line.step * width, sizeof(T));
    }
  }
  return to + line.count * width;
}

struct Picking {
  Line outer;
  Line picked;
  Line inner;
  Line indices;

  bool exists() const { return outer.exists && picked.exists && inner.exists && indices.exists; }
};

template <class T, class Index>
bool pick_all(const Picking picking, const std::byte* from, const Index* indices, std::byte* to) {
  constexpr auto width = static_cast<int64_t>(sizeof(T));
  const auto [outer, picked, inner, listed] = picking;
  for (int64_t row = 0; row < outer.count; ++row) {
    for (int64_t i = 0; i < listed.count; ++i) {
      int64_t index = indices[i * listed.step];
      index += index < 0 ? picked.count : 0;
      if (index < 0 || index >= picked.count) {
        return false;
      }
      const std::byte* first = from + (row * outer.step + index * picked.step) * width;
      to = inner.count == 1 ? copy_line<T>(first, {}, to) : copy_line<T>(first, inner, to);
    }
  }
  return true;
}

Picking plan_picking(const Layout& view, const Layout& indices, std::optional<size_t> axis) {
  const size_t first = axis.value_or(0);
  const size_t end = axis ? *axis + 1 : view.rank();
  return {line_of(view, 0, first), line_of(view, first, end), line_of(view, end, view.rank()),
          line_of(indices, 0, indices.rank())};
}

bool is_on_host(const Node& node) {
  const GraphLock lock;
  return (is_copy_of_data(node) ? *node.inputs()[0].node : node).host_memory() != nullptr;
}

}  // namespace

bool try_to_copy_out(const Source& source, void* data) {
  const Layout& view = source.view;
  const size_t last = std::max<size_t>(view.rank(), 1) - 1;
  const Line rows = line_of(view, 0, last);
  constexpr int64_t most_under_the_lock = 2048;
  if (!rows.exists || view.count() > most_under_the_lock) {
    return false;
  }
  const GraphLock lock;
  const Node& node = *source.node;
  const Buffer* memory = node.host_memory();
  if (memory == nullptr || node.revision % 2 != 0) {
    return false;
  }
  const Line row = view.rank() == 0 ? Line{} : Line{view.shape[last], view.strides[last]};
  with_width(size_of(node.type), [&]<class T>(T) {
    auto* to = static_cast<std::byte*>(data);
    for (int64_t i = 0; i < rows.count; ++i) {
      to = copy_line<T>(memory->data() + (view.offset + i * rows.step) * int64_t{sizeof(T)}, row,
                        to);
    }
  });
  return true;
}

std::optional<Array> try_to_pick(const Place& place, const Array& array, const Array& indices,
                                 std::optional<size_t> axis, const Dims& shape) {
  const bool is_wide = indices.type() == DType::I64;
  const int64_t count = element_count(shape);
  if (!place.backend.device().is_host() || count == 0 || !is_small(Layout::dense(shape)) ||
      (!is_wide && indices.type() != DType::I32)) {
    return std::nullopt;
  }
  const Source source = array.source();
  const Picking picking = plan_picking(source.view, indices.view, axis);
  if (!picking.exists() || !is_on_host(*source.node)) {
    return std::nullopt;
  }
  Pass pass(place.backend);
  const std::byte* listed = read_original(pass, narrowed(indices.source()));
  const std::byte* from = read_original(pass, source);
  NodePtr output = make_output(pass, array.type(), shape);
  bool are_in_range = false;
  pass.order([&] {
    with_width(size_of(array.type()), [&]<class T>(T) {
      std::byte* to = output->home->data();
      are_in_range = is_wide
                         ? pick_all<T>(picking, from, reinterpret_cast<const int64_t*>(listed), to)
                         : pick_all<T>(picking, from, reinterpret_cast<const int32_t*>(listed), to);
    });
  });
  if (!are_in_range) {
    return std::nullopt;
  }
  if (trace::active()) {
    trace::add_pass(place.backend.device().name(), "small gather of " + to_string(shape) + "\n");
  }
  counters::kernels.fetch_add(1, std::memory_order_relaxed);
  return Array::of(std::move(output), place.by_hand);
}

}  // namespace skr
