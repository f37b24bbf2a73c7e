#include "backends/cuda/stencil/stencil_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/map/expression_code.hpp"
#include "backends/cuda/stencil/stencil_tile.hpp"
#include "base/arithmetic.hpp"
#include "embedded/stencil.inc"

namespace skr::cuda {
namespace {

using Tap = StencilPlan::Tap;

/// The Program of a stencil, and what else than the expression decides its source.
class StencilCode {
 public:
  explicit StencilCode(const StencilPlan& plan)
      : plan_(plan), expression_(plan.expression), code_(expression_, 1, false), tile_(plan) {
    code_.skip_holes();
    keeps_groups_ = expression_.shape[2] % tile_.width == 0;
    for (const Operand& operand : expression_.operands) {
      const auto bytes =
          static_cast<size_t>(std::min<int64_t>(tile_.width * size_of(operand.type), 16));
      is_aligned_.push_back(keeps_groups_ && operand.data != nullptr && operand.strides[2] == 1 &&
                            address_of(operand.data) % bytes == 0 &&
                            operand.strides[0] % tile_.width == 0 &&
                            operand.strides[1] % tile_.width == 0);
    }
    for (const StencilPlan::Timing& timing : plan.timings) {
      least_lead_ = std::min(least_lead_, timing.lead);
      most_lead_ = std::max(most_lead_, timing.lead);
    }
  }

  const StencilTile& tile() const { return tile_; }

  void add_to_key(KernelKey& key) const {
    code_.add_to_key(key);
    key.add(tile_.width, tile_.unroll, keeps_groups_);
    for (const bool is_aligned : is_aligned_) {
      key.add(is_aligned);
    }
  }

  void add_frame(Arguments& arguments) const { code_.add_frame(arguments, expression_.shape); }

  void add_leads(Arguments& arguments) const {
    const int64_t period = expression_.shape[0];
    for (int lead = least_lead_; lead <= most_lead_; ++lead) {
      arguments.add((lead % period + period) % period);
    }
  }

  std::string source() const {
    Parts parts;
    for (uint16_t box = 1; box <= static_cast<uint16_t>(expression_.boxes.size()); ++box) {
      const bool varies = expression_.limits(box, 1) || expression_.limits(box, 2);
      parts.members += fmt::format("    const u32 b{} = {};\n", box,
                                   varies ? fmt::format("at.cells_in({})", box) : "S::every_cell");
    }
    for (uint16_t i = 0; i < static_cast<uint16_t>(expression_.steps.size()); ++i) {
      if (plan_.timings[i].is_live) {
        add_step(i, parts);
      }
    }
    add_stores(parts);
    for (const Tap& tap : tile_.traded) {
      const std::string_view type = name_of(expression_.steps[tap.step].type);
      parts.traded += fmt::format(" typename S::template Traded<{}> {};", type, traded_name(tap));
      parts.body += fmt::format("      at.offer(traded.{}, {});\n", traded_name(tap),
                                cells({tap.step, tap.age - 1}));
    }
    return fmt::format(
        "{}{}{}struct Program {{\n{}"
        "  static constexpr bool is_coupled = {}, keeps_groups = {};\n"
        "  static constexpr int warps = {}, rows = {}, width = {}, unroll = {};\n"
        "  static constexpr int above = {}, left = {}, stored_rows = {}, stored_columns = {};\n"
        "  static constexpr int run_up = {}, least_lead = {}, most_lead = {};\n"
        "  template <class T> using Cells = CellsOf<T, rows * width>;\n"
        "  struct Inputs {{{} }};\n"
        "  struct Kept {{{} }};\n"
        "  template <class S> struct Sweeping {{\n"
        "    struct Shared {{{} }};\n"
        "    const S& at;\n"
        "    const Frame& frame = at.frame;\n{}"
        "    void load(Inputs& in) const {{\n{}    }}\n"
        "    void advance(const Inputs& in, Kept& kept) const {{\n"
        "      Shared& traded = *reinterpret_cast<Shared*>(dynamic_shared());\n{}{}    }}\n"
        "  }};\n"
        "}};\n"
        "extern \"C\" __global__ void __launch_bounds__(Program::warps * 32)\n"
        "skerry_kernel(const __grid_constant__ StencilArguments<Program> arguments) {{\n"
        "  Stencil<Program>::run(arguments);\n"
        "}}\n",
        ExpressionCode::prelude(), embedded::stencil, program_start, code_.types(),
        tile_.is_coupled, keeps_groups_, tile_.warps, tile_.rows, tile_.width, tile_.unroll,
        tile_.above, tile_.left, tile_.stored_rows(), tile_.stored_columns(), tile_.run_up,
        least_lead_, most_lead_, parts.inputs, parts.kept, parts.traded, parts.members, parts.loads,
        parts.body, parts.ageing);
  }

 private:
  struct Parts {
    std::string inputs;
    std::string kept;
    std::string traded;
    std::string members;
    std::string loads;
    std::string body;
    std::string ageing;
  };

  static std::string traded_name(const Tap& tap) {
    return fmt::format("v{}_{}", tap.step, tap.age);
  }

  static std::string cells(const Tap& tap) {
    return tap.age == 0 ? fmt::format("v{}", tap.step)
                        : fmt::format("kept.v{}[{}]", tap.step, tap.age - 1);
  }

  /// The cells that lie in a box, in the plane that `plane` names.
  std::string mask(uint16_t box, const std::string& plane) const {
    if (box == 0) {
      return "S::every_cell";
    }
    return expression_.limits(box, 0) ? fmt::format("at.within({0}, {1}, b{0})", box, plane)
                                      : fmt::format("b{}", box);
  }

  void add_load(uint16_t number, Parts& parts) const {
    const Step& step = expression_.steps[number];
    const uint16_t operand = step.arguments[0];
    const std::string plane = fmt::format("at.coming_plane({})", plan_.timings[number].lead);
    parts.inputs += fmt::format(" Cells<{}> x{};", name_of(step.type), operand);
    if (step.kind == Step::Kind::Count) {
      parts.loads += fmt::format("      at.count(in.x{0}, {0}, {1});\n", operand, plane);
      return;
    }
    const std::string allowed = mask(step.box, plane);
    const uint16_t hole = code_.hole_of(operand);
    parts.loads += fmt::format("      at.template load<{0}>(in.x{1}, {1}, {2}, {3}, {3}{4});\n",
                               is_aligned_[operand], operand, plane, allowed,
                               hole != 0 ? " & ~" + mask(hole, plane) : "");
  }

  void add_step(uint16_t number, Parts& parts) const {
    const Step& step = expression_.steps[number];
    const StencilPlan::Timing& timing = plan_.timings[number];
    const auto argument = [&](size_t k) { return cells(timing.taps[k]) + ".at[i]"; };
    std::string value;
    if (step.reads_an_operand()) {
      add_load(number, parts);
      value = fmt::format("in.x{}", step.arguments[0]);
    } else if (step.kind == Step::Kind::Shift && step.arguments[1] == 2) {
      value = fmt::format("S::template beside<{}>({})", step.distance(), cells(timing.taps[0]));
    } else if (step.kind == Step::Kind::Shift) {
      value = fmt::format("at.template across<{}>(traded.{}, {})", step.distance(),
                          traded_name(timing.taps[0]), cells(timing.taps[0]));
    }
    const std::string_view type = name_of(step.type);
    if (!value.empty()) {
      parts.body += fmt::format("      const Cells<{}> v{} = {};\n", type, number, value);
    } else {
      if (step.kind == Step::Kind::Choose) {
        parts.body +=
            fmt::format("      const u32 m{} = {};\n", number,
                        mask(step.arguments[2], fmt::format("at.plane({})", timing.lead)));
        value = fmt::format("m{} >> i & 1 ? {} : {}", number, argument(0), argument(1));
      } else {
        value = ExpressionCode::formula(step, argument);
      }
      parts.body +=
          fmt::format("      Cells<{0}> v{1}; SKR_EACH v{1}.at[i] = {2};\n", type, number, value);
    }
    if (timing.depth > 0) {
      parts.kept += fmt::format(" Cells<{}> v{}[{}];", type, number, timing.depth);
      parts.ageing += fmt::format("      age(kept.v{0}, v{0});\n", number);
    }
  }

  void add_stores(Parts& parts) const {
    for (size_t i = 0; i < expression_.stores.size(); ++i) {
      const Store& store = expression_.stores[i];
      const auto [step, lead] = plan_.outputs[i];
      parts.body += fmt::format("      at.template store<{}>(v{}, {}, {}, {});\n",
                                is_aligned_[store.operand], step, store.operand, lead,
                                mask(store.box, fmt::format("at.stored_plane({})", lead)));
    }
  }

  const StencilPlan& plan_;
  const Expression& expression_;
  ExpressionCode code_;
  StencilTile tile_;
  /// A thread's columns never straddle the end of a row.
  bool keeps_groups_;
  SmallVector<bool, 16> is_aligned_;
  int least_lead_ = 0;
  int most_lead_ = 0;
};

/// The planes for each tile to store. Long sweeps waste the least on their run-up, but there must
/// be enough of them to fill the GPU in whole waves.
int64_t planes_for(const StencilTile& tile, int64_t planes, int64_t columns, int multiprocessors) {
  const int64_t wave = int64_t{multiprocessors} * (tile.is_coupled ? 1 : 16);
  const int64_t worthwhile = 12 * int64_t{tile.run_up + tile.unroll};
  const int64_t waves = std::max<int64_t>(planes * columns / (wave * worthwhile), 1);
  int64_t best = planes;
  int64_t least_time = INT64_MAX;
  for (int64_t count = waves; count < waves + 3; ++count) {
    const int64_t each = divide_up(planes, std::clamp<int64_t>(count * wave / columns, 1, planes));
    const int64_t time =
        divide_up(columns * divide_up(planes, each), wave) * (each + tile.run_up + tile.unroll);
    best = time < least_time ? each : best;
    least_time = std::min(least_time, time);
  }
  return best;
}

}  // namespace

Launch plan_launch(const StencilPlan& plan, int multiprocessors) {
  const auto code = std::make_shared<const StencilCode>(plan);
  const StencilTile& tile = code->tile();
  Launch launch(Family::Stencil);
  code->add_to_key(launch.key);
  launch.source = [code] { return code->source(); };

  const Box& written = plan.written;
  const int64_t first_column = written.low[2] - written.low[2] % tile.width;
  const int64_t strips = divide_up(written.high(2) - first_column, tile.stored_columns());
  const int64_t bands = divide_up(written.extent[1], tile.stored_rows());
  const int64_t planes = planes_for(tile, written.extent[0], strips * bands, multiprocessors);
  const int64_t tiles = strips * bands * divide_up(written.extent[0], planes);
  launch.blocks = tiles;
  launch.threads = tile.warps * 32;
  launch.shared_bytes = tile.shared_bytes;

  Arguments& arguments = launch.arguments;
  const Dims& shape = plan.expression.shape;
  code->add_frame(arguments);
  arguments.add(portable::Sweep{.extent = {shape[0], shape[1], shape[2]},
                                .low = {written.low[0], written.low[1], first_column},
                                .high = {written.high(0), written.high(1), written.high(2)},
                                .strips = divisor_of(strips),
                                .bands = divisor_of(bands),
                                .planes = planes});
  code->add_leads(arguments);
  return launch;
}

}  // namespace skr::cuda
