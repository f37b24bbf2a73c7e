#include "backends/cpu/window/formulas.hpp"

#include <algorithm>

namespace skr::cpu {
namespace {

/// How many whole rows a tile holds.
int64_t rows_that_fit(const Dims& shape) { return tile_capacity / shape.back(); }

int64_t& row_of(Dims& dims) { return dims[dims.size() - 2]; }

/// Moves the tile to an item of the batch, unless it is there.
void move_to(const Dims& shape, int64_t item, int64_t& current, Tile& tile) {
  if (std::exchange(current, item) != item) {
    tile.origin = index_at(item * shape[shape.size() - 2] * shape.back(), shape);
    tile.extent = Dims(shape.size(), 1);
    tile.count = 0;
  }
}

void cover(Tile& tile, int64_t y, int64_t x, int64_t rows, int64_t columns) {
  row_of(tile.origin) = y;
  tile.origin.back() = x;
  row_of(tile.extent) = rows;
  tile.extent.back() = columns;
  tile.count = rows * columns;
}

}  // namespace

Producer::Producer(const WindowPlan& plan, bool in_order)
    : plan_(plan),
      rows_at_once_(in_order ? rows_that_fit(plan.producer.shape) : 1),
      interpreter_(plan.producer, {&plan.image_value, 1}, tile_capacity) {}

const std::byte* Producer::run(int64_t item, int64_t y, int64_t x, int64_t count) {
  const Dims& shape = plan_.producer.shape;
  move_to(shape, item, item_, tile_);
  const auto down = [&] { return y - row_of(tile_.origin); };
  const auto across = [&] { return x - tile_.origin.back(); };
  if (tile_.count == 0 || down() < 0 || down() >= row_of(tile_.extent) || across() < 0 ||
      across() + count > tile_.extent.back()) {
    if (const int64_t rows = rows_at_once_; rows > 1) {
      const int64_t first = y - y % rows;
      cover(tile_, first, 0, std::min(rows, plan_.core.image.rows - first), shape.back());
    } else {
      cover(tile_, y, x, 1, count);
    }
    interpreter_.run(tile_);
  }
  return interpreter_.values(plan_.image_value) +
         (down() * tile_.extent.back() + across()) * size_of(plan_.core.type);
}

const std::byte* Producer::element(int64_t item, int64_t y, int64_t x) {
  constexpr int64_t neighbours = 32;
  const int64_t first = x - x % neighbours;
  return run(item, y, first, std::min(neighbours, plan_.core.image.columns - first)) +
         (x - first) * size_of(plan_.core.type);
}

Consumer::Consumer(const WindowPlan& plan)
    : plan_(plan), interpreter_(plan.expression, {}, tile_capacity) {}

void Consumer::take(int64_t item, int64_t y, int64_t x, const std::byte* line, int64_t count) {
  const Dims& shape = plan_.expression.shape;
  const int64_t bytes = size_of(plan_.core.type);
  const int64_t most_rows = count == shape.back() ? rows_that_fit(shape) : 1;
  if (!waiting_.empty() && (item != item_ || row_of(tile_.extent) >= most_rows ||
                            y != row_of(tile_.origin) + row_of(tile_.extent))) {
    flush();
  }
  move_to(shape, item, item_, tile_);
  if (most_rows > 1) {
    const int64_t rows = waiting_.empty() ? 0 : row_of(tile_.extent);
    cover(tile_, y - rows, 0, rows + 1, count);
    waiting_.insert(waiting_.end(), line, line + count * bytes);
    return;
  }
  for (int64_t done = 0; done < count; done += tile_.count) {
    cover(tile_, y, x + done, 1, std::min(tile_capacity, count - done));
    interpreter_.run(tile_, line + done * bytes);
  }
}

void Consumer::flush() {
  if (!waiting_.empty()) {
    interpreter_.run(tile_, waiting_.data());
    waiting_.clear();
  }
}

}  // namespace skr::cpu
