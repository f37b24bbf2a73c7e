// Interprets a selection network on blocks of columns, so that each of its steps is a vector loop.
#include <algorithm>

#include "backends/cpu/order/key_rows.hpp"
#include "backends/cpu/order/methods.hpp"
#include "base/arithmetic.hpp"
#include "base/interrupt.hpp"

namespace skr::cpu {
namespace {

/// The network with its values given rows, each of which is used again once its value is dead.
struct RowProgram {
  RowProgram(const SelectionNetwork& network, int64_t column_bytes) : rows(network.inputs) {
    std::vector<int32_t> uses(static_cast<size_t>(network.values));
    std::vector<int32_t> homes(uses.size());
    const auto at = [](auto& list, int32_t value) -> int32_t& {
      return list[static_cast<size_t>(value)];
    };
    for (const SelectionNetwork::Exchange& step : network.exchanges) {
      ++at(uses, step.a.value);
      ++at(uses, step.b.value);
    }
    for (const SelectionNetwork::Operand& output : network.outputs) {
      ++at(uses, output.value);
    }
    std::vector<int32_t> unused;
    const auto read = [&](int32_t value) {
      if (value >= network.inputs && --at(uses, value) == 0) {
        unused.push_back(at(homes, value));
      }
      return value < network.inputs ? value : at(homes, value);
    };
    const auto write = [&](int32_t value) {
      if (value < 0) {
        return value;
      }
      if (unused.empty()) {
        unused.push_back(rows++);
      }
      at(homes, value) = unused.back();
      unused.pop_back();
      return at(homes, value);
    };
    for (const SelectionNetwork::Exchange& step : network.exchanges) {
      steps.push_back({read(step.a.value), read(step.b.value), write(step.low), write(step.high),
                       step.a.shift * column_bytes, step.b.shift * column_bytes,
                       step.reach * column_bytes});
    }
    for (const SelectionNetwork::Operand& output : network.outputs) {
      outputs.push_back({read(output.value), output.shift});
    }
  }

  int32_t rows;  ///< the inputs' come first
  std::vector<OrderLoops::Exchange> steps;
  std::vector<SelectionNetwork::Operand> outputs;
};

class NetworkRunner {
 public:
  struct Setup {
    const OrderPlan& plan;
    const SelectionNetwork& network;
    const KeyRows& rows;
    const RowProgram& program;
    int64_t block;  ///< these two count columns
    int64_t strip;

    int64_t bytes_for(int64_t columns) const {
      return (columns + plan.size(2) - 1) * rows.column_bytes();
    }
  };

  explicit NetworkRunner(const Setup& setup)
      : setup_(setup),
        inputs_(setup.network.inputs, setup.bytes_for(setup.strip)),
        values_(setup.program.rows - setup.network.inputs, setup.bytes_for(setup.block)),
        addresses_(static_cast<size_t>(setup.program.rows)) {}

  void operator()(const KeyRows::Patch& patch) {
    const int64_t height = setup_.network.input_rows;
    for (int32_t row = setup_.network.inputs; row < setup_.program.rows; ++row) {
      addresses_[static_cast<size_t>(row)] = values_[row - setup_.network.inputs];
    }
    int64_t loaded = 0;
    for (int64_t top = 0; top < patch.rows; top += std::ssize(setup_.program.outputs)) {
      for (; loaded < top + height; ++loaded) {
        for (int64_t plane = 0; plane < setup_.plan.size(0); ++plane) {
          setup_.rows.load(patch, plane, loaded, inputs_[plane * height + loaded % height]);
        }
      }
      for (int64_t left = 0; left < patch.columns; left += setup_.block) {
        run_block(patch, top, left);
      }
      check_interrupt();
    }
  }

 private:
  void run_block(const KeyRows::Patch& patch, int64_t top, int64_t left) {
    const auto& [plan, network, rows, program, block, strip] = setup_;
    const int64_t height = network.input_rows;
    const int64_t oldest = top % height;
    std::byte** address = addresses_.data();
    for (int64_t plane = 0; plane < plan.size(0); ++plane) {
      for (int64_t row = oldest; row < oldest + height; ++row) {
        *address++ = inputs_[plane * height + (row < height ? row : row - height)] +
                     left * rows.column_bytes();
      }
    }
    const int64_t columns = std::min(block, patch.columns - left);
    rows.loops().exchange(program.steps, addresses_.data(), columns * rows.column_bytes());
    for (int64_t row = 0; row < std::min(std::ssize(program.outputs), patch.rows - top); ++row) {
      const auto [value, shift] = program.outputs[static_cast<size_t>(row)];
      rows.store(patch, top + row, left, columns,
                 addresses_[static_cast<size_t>(value)] + shift * rows.column_bytes());
    }
  }

  const Setup& setup_;
  KeyBuffer inputs_;  ///< a ring of rows for each plane
  KeyBuffer values_;
  std::vector<std::byte*> addresses_;
};

}  // namespace

void filter_by_network(const OrderPlan& plan, const SelectionNetwork& network) {
  const KeyRows rows(plan, true);
  const RowProgram program(network, rows.column_bytes());
  // A block's values should stay in the first cache, and a strip's inputs in the second.
  const int64_t block_bytes = std::clamp<int64_t>(24 * int64_t{KiB} / program.rows, 1024, 2 * KiB);
  const int64_t block = round_up(std::max(block_bytes / rows.column_bytes(), 4 * plan.size(2)),
                                 OrderLoops::padding / size_of(plan.type));
  const int64_t strip_bytes = std::min<int64_t>(256 * int64_t{KiB} / network.inputs, 8 * KiB);
  const int64_t strip = block * std::max<int64_t>(strip_bytes / (block * rows.column_bytes()), 1);
  const NetworkRunner::Setup setup{plan,
                                   network,
                                   rows,
                                   program,
                                   std::min(block, plan.extent(2)),
                                   std::min(strip, plan.extent(2))};
  rows.cover(round_up(std::max<int64_t>(4 * plan.size(1), 64), std::ssize(program.outputs)),
             setup.strip, [&] { return NetworkRunner(setup); });
}

}  // namespace skr::cpu
