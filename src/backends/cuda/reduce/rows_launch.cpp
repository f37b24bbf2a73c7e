#include "backends/cuda/reduce/rows_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/map/expression_code.hpp"
#include "backends/cuda/reduce/accumulate_launch.hpp"
#include "base/arithmetic.hpp"
#include "embedded/accumulators.inc"
#include "embedded/rows.inc"
#include "embedded/shuffle.inc"

namespace skr::cuda {
namespace {

/// The Program of a pass over rows.
class RowsCode {
 public:
  RowsCode(const RowsPlan& plan, int shared_limit)
      : plan_(plan),
        expression_(plan.expression),
        team_(row_team(expression_.shape.back(), plan.source_bytes)),
        code_(expression_, team_.group, false),
        threads_(std::max(team_.threads, 128)) {
    const int64_t turns = divide_up(expression_.shape.back() / team_.group, team_.threads);
    turns_ = static_cast<int>(turns <= 2 ? turns : round_up(turns, 4));
    const auto merging = static_cast<int>(threads_ * accumulator_bytes * plan.sweeps.size());
    room_ = shared_limit - (team_.threads > 32 ? merging : 0);
    for (const RowsPlan::Sweep& sweep : plan.sweeps) {
      add_route(sweep);
    }
    prefetches_ = 2 * shared_bytes_ > room_;
  }

  int threads() const { return threads_; }
  int rows_a_block() const { return threads_ / team_.threads; }
  int shared_bytes() const { return shared_bytes_; }
  void add_frame(Arguments& arguments) const { code_.add_frame(arguments, expression_.shape); }

  void add_to_key(KernelKey& key) const {
    code_.add_to_key(key);
    key.add(team_.group, team_.threads, turns_, shared_bytes_, prefetches_);
    for (const Route& route : routes_) {
      key.add(route.writes.size());
      for (const Area& area : route.writes) {
        key.add(area.offset, area.step);
      }
    }
  }

  std::string source() const {
    std::string body;
    std::vector<uint8_t> is_defined(expression_.steps.size());
    for (size_t i = 0; i < routes_.size(); ++i) {
      for (const uint16_t step : routes_[i].steps) {
        body += plan_.roles[step].is_uniform ? uniform_code(step, is_defined) : "";
      }
      body += sweep_code(plan_.sweeps[i], routes_[i]);
      body += i == 0 && prefetches_ ? prefetches() : "";
      if (const std::optional<uint16_t> reduce = plan_.sweeps[i].reduce) {
        is_defined[*reduce] = 1;
      }
    }
    for (const Store& store : expression_.stores) {
      if (plan_.is_uniform(store)) {
        body += uniform_code(store.step, is_defined);
        body += fmt::format(
            "    if (row.is_first()) *element<{}>(frame.operands[{}].origin, {}) = v{};\n",
            type_of(store.step), store.operand, code_.offset(store.operand), store.step);
      }
    }
    return fmt::format(
        "{}{}{}{}{}struct Program {{\n{}{}"
        "  static constexpr int group = {}, team = {}, threads = {};\n"
        "  template <class Row> static void run(const Frame& frame, const Row& row) {{\n"
        "    const Position& at = row.start;\n"
        "    constexpr int lane = 0;\n"
        "    Inputs in;\n{}{}  }}\n"
        "}};\n"
        "extern \"C\" __global__ void __launch_bounds__(Program::threads)\n"
        "skerry_kernel(const __grid_constant__ RowsArguments<Program> arguments) {{\n"
        "  Program::run(arguments.frame, Row<Program>(arguments));\n"
        "}}\n",
        ExpressionCode::prelude(), embedded::accumulators, embedded::shuffle, embedded::rows,
        program_start, code_.types(), code_.positions_and_inputs(), team_.group, team_.threads,
        threads_, code_.box_tests(), body);
  }

 private:
  /// Shared memory with a slot for each of a block's elements, and the step that it holds.
  struct Area {
    int offset;
    uint16_t step;
  };

  /// The way that one sweep gets its results.
  struct Route {
    std::vector<uint16_t> steps;
    std::vector<Area> reads;
    std::vector<Area> writes;
  };

  static bool holds(const std::vector<Area>& areas, uint16_t step) {
    return std::ranges::find(areas, step, &Area::step) != areas.end();
  }
  std::string_view type_of(uint16_t step) const { return name_of(expression_.steps[step].type); }
  int bytes_of(uint16_t step) const {
    return static_cast<int>(size_of(expression_.steps[step].type));
  }

  /// A counter, or a load that every row shares and so finds in cache.
  bool is_free_to_repeat(const Step& step) const {
    if (!step.reads_an_operand()) {
      return false;
    }
    const Dims& strides = expression_.operands[step.arguments[0]].strides;
    return step.kind == Step::Kind::Count ||
           std::all_of(strides.begin(), strides.end() - 1,
                       [](int64_t stride) { return stride == 0; });
  }

  /// Keeps what later sweeps need while there is room. They compute or load the rest again.
  void add_route(const RowsPlan::Sweep& sweep) {
    const auto number = static_cast<int>(routes_.size());
    Route& route = routes_.emplace_back();
    route.steps = plan_.steps_for(sweep.results, [&](uint16_t step) {
      return plan_.roles[step].is_uniform || holds(areas_, step);
    });
    std::ranges::copy_if(areas_, std::back_inserter(route.reads), [&](const Area& area) {
      return std::ranges::binary_search(route.steps, area.step);
    });
    for (size_t i = route.steps.size(); i-- > 0;) {
      const uint16_t step = route.steps[i];
      if (plan_.roles[step].is_uniform || plan_.roles[step].last <= number ||
          holds(route.reads, step) || is_free_to_repeat(expression_.steps[step])) {
        continue;
      }
      // A thread reads a slot before it writes it, so a sweep can reuse what it reads last.
      auto area = std::ranges::find_if(areas_, [&](const Area& each) {
        return bytes_of(each.step) == bytes_of(step) && plan_.roles[each.step].last <= number;
      });
      const int bytes = bytes_of(step) * turns_ * team_.group * threads_;
      if (area == areas_.end() && shared_bytes_ + bytes <= room_) {
        area = areas_.insert(area, {std::exchange(shared_bytes_, shared_bytes_ + bytes), step});
      }
      if (area != areas_.end()) {
        area->step = step;
        route.writes.push_back(*area);
      }
    }
  }

  std::string prefetches() const {
    std::string text;
    for (const Step& step : expression_.steps) {
      if (step.kind == Step::Kind::Load && step.box == 0 && !is_free_to_repeat(step) &&
          expression_.operands[step.arguments[0]].strides.back() == 1) {
        text += fmt::format("    row.template prefetch<{}>(frame, {});\n", name_of(step.type),
                            step.arguments[0]);
      }
    }
    return text;
  }

  std::string uniform_code(uint16_t result, std::vector<uint8_t>& is_defined) const {
    std::string text;
    for (const uint16_t i :
         plan_.steps_for({&result, 1}, [&](uint16_t step) { return is_defined[step] != 0; })) {
      if (std::exchange(is_defined[i], 1) == 0) {
        const Step& step = expression_.steps[i];
        text += (step.reads_an_operand() ? code_.load(step) : "") + code_.definition(i);
      }
    }
    return text;
  }

  std::string sweep_code(const RowsPlan::Sweep& sweep, const Route& route) const {
    std::string loads;
    std::string before;
    std::string each;
    std::string after;
    int loaded = 0;
    int cost = 0;
    for (const uint16_t i : route.steps) {
      const Step& step = expression_.steps[i];
      if (holds(route.reads, i)) {
        each += fmt::format("    const {0} v{1} = k{1}.lane[lane];\n", type_of(i), i);
      } else if (!plan_.roles[i].is_uniform) {
        loads += step.reads_an_operand() ? code_.load(step) : "";
        loaded += step.kind == Step::Kind::Load ? bytes_of(i) : 0;
        cost += step.kind == Step::Kind::Apply ? cost_of(step.op, step.working) : 0;
        each += code_.definition(i);
      }
    }
    for (const auto [offset, step] : route.reads) {
      before += fmt::format("    const auto k{} = Row::template kept<{}>({}, slot);\n", step,
                            type_of(step), offset);
    }
    const auto collect = [&](const std::string& name, uint16_t step) {
      before += fmt::format("    Lanes<{}, width> {};\n", type_of(step), name);
      each += fmt::format("    {}.lane[lane] = v{};\n", name, step);
    };
    for (const auto [offset, step] : route.writes) {
      collect(fmt::format("k{}", step), step);
      after +=
          fmt::format("    Row::template kept<{}>({}, slot) = k{};\n", type_of(step), offset, step);
    }
    std::string opening;
    std::string closing;
    if (sweep.reduce) {
      const Step& step = expression_.steps[*sweep.reduce];
      opening = fmt::format("    {}<{}> a{};\n",
                            info_of(static_cast<Reduction>(step.arguments[1])).accumulator,
                            name_of(step.working), *sweep.reduce);
      each += fmt::format("    a{}.add(v{}, at.axis[rank - 1] + lane);\n", *sweep.reduce,
                          step.arguments[0]);
      closing = fmt::format(
          "    const {0} v{1} = Row::total(a{1}).finish(from_bits<f64>(frame.scalars[{2}]));\n",
          name_of(step.type), *sweep.reduce, step.arguments[2]);
    }
    for (const Store& store : expression_.stores) {
      if (!sweep.reduce && !plan_.is_uniform(store)) {
        collect(fmt::format("y{}", store.operand), store.step);
        after += fmt::format("    if (row.exists) put(y{0}, frame.operands[{0}], {1}, at);\n",
                             store.operand, code_.offset(store.operand));
      }
    }
    // A long row leaves room for few blocks, so each thread must have more bytes in flight.
    const int in_flight = turns_ >= 16 ? 256 : 128;
    const int most = std::min(turns_, cost > 128 ? 1 : cost > 8 ? 2 : 8);
    const int unroll = std::clamp(in_flight / ((loaded > 0 ? loaded : 8) * team_.group), 1, most);
    return fmt::format(
        "{}    row.template sweep<{}>([&](Inputs& in, const Position& at) {{\n{}{}"
        "    }}, [&](const Inputs& in, const Position& at, int slot) {{\n{}"
        "#pragma unroll\n"
        "    for (int lane = 0; lane < width; ++lane) {{\n{}    }}\n{}    }});\n{}",
        opening, unroll, code_.box_tests(), loads, before, each, after, closing);
  }

  const RowsPlan& plan_;
  const Expression& expression_;
  RowTeam team_;
  ExpressionCode code_;
  int threads_;
  int turns_ = 1;  ///< no fewer than the groups of a thread
  int room_ = 0;
  int shared_bytes_ = 0;
  /// A block has its multiprocessor to itself, so no other's loads overlap its arithmetic.
  bool prefetches_ = false;
  std::vector<Area> areas_;
  std::vector<Route> routes_;
};

}  // namespace

Launch plan_launch(const RowsPlan& plan, int shared_limit, int multiprocessors) {
  const auto code = std::make_shared<const RowsCode>(plan, shared_limit);
  Launch launch(Family::Rows);
  code->add_to_key(launch.key);
  launch.source = [code] { return code->source(); };
  const int64_t rows = element_count(plan.expression.shape) / plan.expression.shape.back();
  launch.blocks = divide_up(rows, code->rows_a_block());
  launch.threads = code->threads();
  launch.shared_bytes = code->shared_bytes();
  code->add_frame(launch.arguments);
  launch.arguments.add(rows, int64_t{multiprocessors / 2} * code->rows_a_block());
  return launch;
}

}  // namespace skr::cuda
