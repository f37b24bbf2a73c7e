#include "backends/cuda/order/order_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/jit/fixed_kernel.hpp"
#include "backends/cuda/order/order_arguments.cuh"
#include "backends/cuda/sort/sort_launch.hpp"
#include "base/arithmetic.hpp"
#include "embedded/bit_plane_filter.inc"
#include "embedded/boundary.inc"
#include "embedded/box_minimum.inc"
#include "embedded/network_filter.inc"
#include "embedded/order.inc"
#include "embedded/order_arguments.inc"
#include "embedded/order_tile.inc"
#include "embedded/walk_filter.inc"
#include "plan/selection_network.hpp"

namespace skr::cuda {
namespace {

using portable::order::Axis;
using portable::order::BitPlaneArguments;
using portable::order::LineArguments;
using portable::order::TileArguments;
using portable::order::WalkArguments;

constexpr int64_t static_shared_bytes = 48 * KiB;

DType key_type(const OrderPlan& plan) {
  return with_unsigned(size_of(plan.type), []<class T>(T) { return dtype_of<T>(); });
}

std::string_view element_name(const OrderPlan& plan) {
  return name_of(is_float(plan.type) ? plan.type : key_type(plan));
}

/// `more` gives source that the program needs beside `file`.
Launch order_kernel(std::string_view file, const std::string& program, int threads, int resident,
                    std::function<std::string()> more = {}) {
  Launch launch = fixed_kernel({}, "order::" + program, threads, resident);
  launch.source = [=, more = std::move(more)] {
    const std::string generated = more ? more() : "";
    const KernelFiles files{
        embedded::boundary, embedded::order, embedded::order_arguments, embedded::order_tile, file,
        generated};
    return fixed_kernel(files, "order::" + program, threads, resident).source();
  };
  return launch;
}

/// Gives the launch a block for each tile of that many outputs.
TileArguments cover(const OrderPlan& plan, int64_t rows, int64_t width, Launch& launch) {
  const portable::order::Frame& frame = plan.frame;
  const bool is_signal = plan.size(1) == 1 && plan.extent(1) < rows && plan.extent(2) > width;
  TileArguments arguments{frame,
                          {},
                          width,
                          is_signal ? width : 0,
                          is_signal ? rows * width : width,
                          is_signal ? 1 : rows,
                          frame.axes[2].output_stride == 1};
  const std::array counts{frame.batch[3].extent,
                          divide_up(plan.extent(2), arguments.tile_across),
                          divide_up(plan.extent(1), arguments.tile_down),
                          plan.extent(0),
                          frame.batch[2].extent,
                          frame.batch[1].extent,
                          frame.batch[0].extent};
  for (size_t i = 0; i < counts.size(); ++i) {
    arguments.digits[i] = divisor_of(counts[i]);
    launch.blocks *= counts[i];
  }
  for (const Axis& axis :
       {frame.axes[0], frame.axes[1], frame.batch[0], frame.batch[1], frame.batch[2]}) {
    arguments.is_aligned = arguments.is_aligned != 0 && axis.output_stride % 4 == 0;
  }
  return arguments;
}

Launch plan_line_minimum(const OrderPlan& plan) {
  Launch launch = order_kernel(embedded::box_minimum,
                               fmt::format("LineMinimum<{}>", element_name(plan)), 64, 1);
  const size_t along = plan.size(1) > 1 ? 1 : 2;
  const int64_t segments = divide_up(plan.extent(along), plan.size(along));
  const int64_t count = plan.frame.volumes() * segments * plan.extent(3 - along);
  launch.blocks = divide_up(count, launch.threads);
  launch.arguments.add(LineArguments{plan.frame, static_cast<int64_t>(along), segments, count});
  return launch;
}

Launch plan_box_minimum(const OrderPlan& plan) {
  const int64_t height = plan.size(1);
  const int64_t halo = plan.size(2) - 1;
  if (height > OrderPlan::longest_flat_box || halo > 768) {
    return plan_line_minimum(plan);
  }
  const int threads = halo <= 96 ? 256 : halo <= 256 ? 512 : 1024;
  const int64_t rows =
      std::min<int64_t>(height < 31 ? 16 : 32,
                        32 * int64_t{KiB} / std::max<int64_t>(size_of(plan.type), 4) / threads);
  Launch launch = order_kernel(
      embedded::box_minimum,
      fmt::format("BoxMinimum<{}, {}, {}, {}>", element_name(plan), threads, rows,
                  height < rows - 1 ? height : 0),
      threads, std::max((rows > 16 || size_of(plan.type) == 8 ? 768 : 1024) / threads, 1));
  // Whole sectors are stored.
  launch.arguments.add(cover(plan, rows, (threads - halo) / 8 * 8, launch));
  return launch;
}

/// The shapes of network_filter.cuh.
struct NetworkShape {
  static constexpr int threads = 128;

  explicit NetworkShape(const OrderPlan& plan)
      : word_bytes(std::max<int64_t>(size_of(plan.type), 4)),
        tile{plan.size(1) > 1 ? 2 : 1, word_bytes == 4 ? 4 : 2, false} {
    const auto bytes = [&] {
      return plan.size(0) * (height + plan.size(1) - 1) * threads * word_bytes;
    };
    height = bytes() > 32 * int64_t{KiB} ? 8 : height;
    // Beyond this the network outgrows the registers, and takes long to compile.
    const int64_t most = plan.rank == 0 ? 256 : word_bytes == 4 ? 81 : 49;
    suits = plan.count <= most && plan.size(2) <= threads / 2 && bytes() <= static_shared_bytes;
  }

  int64_t word_bytes;
  SelectionNetwork::Tile tile;
  int64_t height = 16;
  bool suits;
};

std::string network_source(const OrderPlan& plan, const NetworkShape& shape) {
  const SelectionNetwork network(plan, shape.tile);
  const int32_t columns = shape.tile.columns;
  std::string body;
  std::vector<bool> is_loaded(static_cast<size_t>(plan.size(0) * (shape.height + plan.size(1))) *
                              NetworkShape::threads);
  const auto name = [&](SelectionNetwork::Operand operand) {
    if (operand.value >= network.inputs) {
      return fmt::format("v{}", operand.value);
    }
    const int32_t column = operand.value % network.input_columns;
    const int32_t row = operand.value / network.input_columns;
    const int64_t line =
        row / network.input_rows * (shape.height + plan.size(1) - 1) + row % network.input_rows;
    const auto piece = static_cast<size_t>((line * NetworkShape::threads + column) / columns);
    if (!is_loaded[piece]) {
      is_loaded[piece] = true;
      body += fmt::format("    const auto p{0} = pieces[{0}];\n", piece);
    }
    return fmt::format("p{}.at[{}]", piece, column % columns);
  };
  for (const SelectionNetwork::Exchange& step : network.exchanges) {
    const std::string a = name(step.a);
    const std::string b = name(step.b);
    for (const auto& [value, side] : {std::pair(step.low, "low"), std::pair(step.high, "high")}) {
      body += value < 0 ? "" : fmt::format("    const Word v{} = {}({}, {});\n", value, side, a, b);
    }
  }
  for (size_t i = 0; i < network.outputs.size(); ++i) {
    const std::string value = name(network.outputs[i]);
    body += fmt::format("    picked[{}] = {};\n", i, value);
  }
  return fmt::format(
      "namespace skr::portable::order {{\n"
      "struct Network : Lanes<{}> {{\n"
      "  static constexpr int planes = {}, rows = {}, tile_rows = {}, tile_columns = {}, height = "
      "{};\n"
      "  static __forceinline__ void select(const Piece<Word, tile_columns>* pieces, Word* picked) "
      "{{\n"
      "{}  }}\n}};\n}}\n",
      element_name(plan), plan.size(0), plan.size(1), shape.tile.rows, columns, shape.height, body);
}

Launch plan_network(const OrderPlan& plan, const NetworkShape& shape) {
  Launch launch = order_kernel(embedded::network_filter,
                               fmt::format("NetworkFilter<{}, order::Network>", element_name(plan)),
                               NetworkShape::threads, plan.count * shape.word_bytes <= 200 ? 4 : 2,
                               [&plan, shape] { return network_source(plan, shape); });
  launch.key.add(plan.size(0), plan.size(1), plan.size(2), plan.rank);
  launch.key.add_text({plan.footprint.begin(), plan.footprint.end()});
  const int64_t halves = size_of(plan.type) <= 2 ? 2 : 1;
  const int64_t width = (NetworkShape::threads - plan.size(2) + 1) / 4 * 4;
  launch.arguments.add(cover(plan, halves * shape.height, width, launch));
  return launch;
}

std::optional<Launch> plan_bit_planes(const OrderPlan& plan) {
  if (plan.size(2) > 32 || plan.size(0) * plan.size(1) > BitPlaneArguments::most_rows) {
    return std::nullopt;
  }
  const int64_t bits = 8 * size_of(plan.type);
  for (const int64_t height : {32, 16, 8}) {
    if (8 * bits * (plan.size(0) * (height + plan.size(1) - 1) | 1) > static_shared_bytes) {
      continue;
    }
    Launch launch = order_kernel(embedded::bit_plane_filter,
                                 fmt::format("BitPlaneFilter<{}, {}, {}, {}>", element_name(plan),
                                             plan.size(0), plan.size(1), height),
                                 256, 1);
    BitPlaneArguments arguments{cover(plan, height, 32, launch),
                                plan.type == DType::Bool ? 1 : static_cast<int32_t>(bits),
                                static_cast<int32_t>(plan.rank),
                                {}};
    for (const auto& [z, y, x] : plan.points()) {
      arguments.footprint[z * plan.size(1) + y] |= 1U << x;
    }
    launch.arguments.add(arguments);
    return launch;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Launch> plan_launch(const OrderPlan& plan) {
  if (plan.is_box_minimum()) {
    return plan_box_minimum(plan);
  }
  const NetworkShape shape(plan);
  return shape.suits ? plan_network(plan, shape) : plan_bit_planes(plan);
}

int64_t tiles_at_once(const portable::order::Walk& walk) {
  return std::max<int64_t>((int64_t{1} << 24) / walk.elements(), 1);
}

std::vector<Launch> plan_walk(const OrderPlan& plan, const portable::order::Walk& walk,
                              int64_t first_tile, int64_t tiles, const Scratch& scratch) {
  const int64_t count = tiles * walk.elements();
  const auto room = [&](int64_t bytes) { return scratch(static_cast<size_t>(count * bytes)); };
  std::byte* keys = room(size_of(plan.type));
  std::byte* places = room(8);
  auto* ordinals = reinterpret_cast<int32_t*>(room(4));
  const auto stage = [&](WalkArguments::Stage which, int64_t threads) {
    Launch launch = order_kernel(embedded::walk_filter,
                                 fmt::format("WalkFilter<{}>", element_name(plan)), 128, 4);
    launch.blocks = divide_up(threads, launch.threads);
    launch.arguments.add(WalkArguments{plan.frame, walk, which, first_tile, tiles, keys,
                                       reinterpret_cast<const int64_t*>(places), ordinals});
    return launch;
  };
  std::vector<Launch> launches =
      plan_launches(SortPlan{key_type(plan), tiles, walk.elements(), keys, true, places}, scratch);
  launches.insert(launches.begin(), stage(WalkArguments::Gather, count));
  launches.push_back(stage(WalkArguments::Invert, count));
  launches.push_back(stage(WalkArguments::Slide, tiles * walk.lines()));
  return launches;
}

}  // namespace skr::cuda
