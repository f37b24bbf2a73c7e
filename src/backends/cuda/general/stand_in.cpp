#include "backends/cuda/general/stand_in.hpp"

#include <algorithm>

#include "backends/cuda/general/assembler.hpp"
#include "backends/cuda/general/general_source.hpp"
#include "backends/cuda/reduce/accumulate_launch.hpp"
#include "backends/cuda/window/correlation_code.hpp"
#include "backends/cuda/window/direct_launch.hpp"
#include "backends/cuda/window/separable_launch.hpp"
#include "base/arithmetic.hpp"

namespace skr::cuda {
namespace {

using portable::GeneralFrame;
using portable::GeneralWindow;

/// What these take, in instructions.
constexpr double cost_of_a_position = 3;
constexpr double cost_of_accumulating = 8;
constexpr double cost_of_scanning = 50;
constexpr double cost_of_a_tap = 0.5;

template <class Fill>
StandIn if_it_fits(const Fill& fill) {
  try {
    StandIn stand_in;
    fill(stand_in);
    return stand_in;
  } catch (const Assembler::TooLarge&) {
    return {};
  }
}

double work_of(const Assembler& code, const Expression& expression, double more = 0) {
  return static_cast<double>(element_count(expression.shape)) *
         (code.instruction_count() + cost_of_a_position + more);
}

void add_map(StandIn& stand_in, Assembler& code, const Expression& expression,
             const Assembler::Goals& goals) {
  code.add_section(goals);
  code.frame.positions = element_count(expression.shape);
  Launch& launch = stand_in.launches.emplace_back(general_launch(code.frame));
  launch.blocks = divide_up(code.frame.positions, launch.threads);
  stand_in.work += work_of(code, expression);
}

void add_map(StandIn& stand_in, const Expression& expression, const Assembler::Goals& goals) {
  Assembler code(GeneralFrame::map);
  code.take_up(expression);
  add_map(stand_in, code, expression, goals);
}

void add_surround(StandIn& stand_in, const Surround& surround) {
  const DType type = with_width(surround.element_bytes, []<class T>(T) { return dtype_of<T>(); });
  for (const Layout& block : surround.blocks) {
    const int64_t first = block.offset * surround.element_bytes;
    Expression copy{block.shape, {}, {{displaced(surround.source, first), type, block.strides}},
                    {},          {}, {}};
    copy.add_store(copy.append({Step::Kind::Load, Op::copy, type, type, {0}}),
                   surround.target + first, block.strides);
    add_map(stand_in, copy, {.stores = copy.stores});
  }
}

/// With the blocks, the threads and the phase of a launch of reduce.cuh or a scan.
Launch in_place_of(const Launch& tuned, const GeneralFrame& frame) {
  portable::AccumulatePhase<void, void> phase{};
  std::memcpy(&phase, tuned.arguments.data(), sizeof phase);
  Launch launch = general_launch(frame, phase);
  launch.blocks = tuned.blocks;
  launch.threads = tuned.threads;
  return launch;
}

StandIn accumulating(Assembler& code, const Accumulation& plan, std::span<const Launch> tuned,
                     double cost) {
  return if_it_fits([&](StandIn& stand_in) {
    code.take_up(plan.expression);
    portable::Section& section =
        code.add_section({.stores = plan.expression.stores, .result = plan.value});
    section.accumulator = accumulator_number(plan.reduction, plan.type());
    section.output = format_of(plan.output_type());
    for (const Launch& launch : tuned) {
      stand_in.launches.push_back(in_place_of(launch, code.frame));
    }
    stand_in.work = work_of(code, plan.expression, cost);
  });
}

/// Cuts a stencil into maps. Each stores the values that later ones read with a shift.
class StencilLevels {
 public:
  explicit StencilLevels(const StencilPlan& plan)
      : expression_(plan.expression),
        levels_(expression_.steps.size()),
        last_readers_(expression_.steps.size(), not_stored) {
    for (size_t i = 0; i < levels_.size(); ++i) {
      const Step& step = expression_.steps[i];
      for (size_t k = 0; k < step.arity(); ++k) {
        levels_[i] = std::max(levels_[i], levels_[step.arguments[k]]);
      }
      const uint16_t source = under_shifts(expression_, static_cast<uint16_t>(i));
      if (source != i && expression_.steps[source].arity() > 0) {
        last_readers_[source] = 0;
        levels_[i] = levels_[source] + 1;
      }
    }
    last_ = std::ranges::max(levels_);
    for (int level = 0; level <= last_; ++level) {
      note_reads(level);
    }
  }

  void add_maps(StandIn& stand_in, int64_t most_bytes, const Scratch& scratch) {
    for (int level = 0; level <= last_; ++level) {
      std::vector<Store> stores;
      for (const uint16_t step : goals_of(level)) {
        stores.push_back({step, static_cast<uint16_t>(expression_.operands.size())});
        if (level < last_) {
          expression_.operands.push_back({room_for(step, level, most_bytes, scratch),
                                          expression_.steps[step].type,
                                          dense_strides(expression_.shape)});
        }
      }
      Assembler code(GeneralFrame::map);
      code.take_up(expression_);
      for (const Store& store : stored_) {
        code.keep(store.step, store.operand);
      }
      add_map(stand_in, code, expression_,
              {.stores = level < last_ ? std::span<const Store>(stores) : expression_.stores});
      std::ranges::copy(stores, std::back_inserter(stored_));
    }
  }

 private:
  static constexpr int not_stored = -1;

  struct Field {
    std::byte* data;
    int64_t bytes;
    int last_reader;
  };

  std::vector<uint16_t> goals_of(int level) const {
    std::vector<uint16_t> goals;
    for (size_t i = 0; level < last_ && i < levels_.size(); ++i) {
      if (last_readers_[i] != not_stored && levels_[i] == level) {
        goals.push_back(static_cast<uint16_t>(i));
      }
    }
    for (size_t i = 0; level == last_ && i < expression_.stores.size(); ++i) {
      goals.push_back(expression_.stores[i].step);
    }
    return goals;
  }

  void note_reads(int level) {
    std::vector<uint8_t> is_needed(levels_.size());
    for (const uint16_t step : goals_of(level)) {
      is_needed[step] = 1;
    }
    for (size_t i = levels_.size(); i-- > 0;) {
      if (is_needed[i] != 0 && last_readers_[i] != not_stored && levels_[i] < level) {
        last_readers_[i] = level;
        continue;
      }
      for (size_t k = 0; is_needed[i] != 0 && k < expression_.steps[i].arity(); ++k) {
        is_needed[expression_.steps[i].arguments[k]] = 1;
      }
    }
  }

  std::byte* room_for(uint16_t step, int level, int64_t most_bytes, const Scratch& scratch) {
    const int64_t bytes = element_count(expression_.shape) * size_of(expression_.steps[step].type);
    auto field = std::ranges::find_if(fields_, [&](const Field& each) {
      return each.bytes == bytes && each.last_reader < level;
    });
    if (field == fields_.end()) {
      if (bytes_ += bytes; bytes_ > most_bytes) {
        throw Assembler::TooLarge();
      }
      field = fields_.insert(field, {scratch(static_cast<size_t>(bytes)), bytes, 0});
    }
    field->last_reader = std::max(last_readers_[step], level);
    return field->data;
  }

  Expression expression_;
  /// For each step, the first map that can compute it, and the last that loads it.
  std::vector<int> levels_;
  std::vector<int> last_readers_;
  int last_ = 0;
  std::vector<Store> stored_;
  std::vector<Field> fields_;
  int64_t bytes_ = 0;
};

/// Fills in how the sums are formed. Returns the products that go into one output.
int64_t describe_sums(Assembler& code, const CorrelationPlan& plan, int shared_limit) {
  GeneralWindow& window = code.frame.correlation;
  const bool has_two = plan.method == CorrelationPlan::Method::Separable;
  const Planes& row_mask = has_two ? plan.row_mask : plan.mask;
  window.row_mask = argument_for(row_mask);
  window.wide = format_of(plan.type).wide();
  window.divisor = plan.form.divisor;
  window.channels = plan.channels;
  if (suits_separable(plan)) {
    window.form =
        static_cast<GeneralWindow::Form>(int64_t{GeneralWindow::products} + plan.form.kind);
    window.column_taps = has_two ? plan.mask.rows : 0;
    window.run = separable_run(plan, shared_limit);
  } else {
    window.patch_rows = direct_patch_rows(plan);
  }
  const int64_t first = plan.mask.rows * plan.mask.columns;
  const int64_t both = first + (has_two ? row_mask.columns : 0);
  if (plan.mask_on_host) {
    std::vector<std::byte> weights(static_cast<size_t>(both * size_of(plan.type)));
    plan.pack(plan.mask, weights.data());
    if (has_two) {
      plan.pack(row_mask, weights.data() + first * size_of(plan.type));
    }
    window.weights = code.add_words(weights.data(), weights.size());
    window.work.mask = {nullptr, plan.mask.rows, plan.mask.columns, 0, plan.mask.columns, 1};
    window.row_mask = {nullptr, 1, row_mask.columns, 0, 0, 1};
  }
  return both;
}

}  // namespace

StandIn stand_in_for(const MapPlan& plan) {
  return if_it_fits([&](StandIn& stand_in) {
    if (plan.surround) {
      add_surround(stand_in, *plan.surround);
    }
    add_map(stand_in, plan.expression, {.stores = plan.expression.stores});
  });
}

StandIn stand_in_for(const ScatterPlan& plan) {
  return if_it_fits([&](StandIn& stand_in) {
    const std::array steps{plan.value, plan.offset, plan.wanted};
    add_map(stand_in, plan.expression, {.scattered = steps, .target = plan.target});
  });
}

StandIn stand_in_for(const ReducePlan& plan, std::span<const Launch> tuned) {
  Assembler code(GeneralFrame::reduction);
  code.frame.group = group_of(plan);
  code.frame.totals = plan.inner > 1 ? code.frame.group : 1;
  return accumulating(code, plan, tuned, cost_of_accumulating);
}

StandIn stand_in_for(const ScanPlan& plan, std::span<const Launch> tuned) {
  Assembler code(scans_in_rows(plan) ? GeneralFrame::row_scan : GeneralFrame::scan);
  return accumulating(code, plan, tuned, cost_of_scanning);
}

StandIn stand_in_for(const RowsPlan& plan) {
  return if_it_fits([&](StandIn& stand_in) {
    const Expression& expression = plan.expression;
    Assembler code(GeneralFrame::rows);
    code.take_up(expression);
    for (const RowsPlan::Sweep& sweep : plan.sweeps) {
      if (const std::optional<uint16_t> reduce = sweep.reduce) {
        const Step& step = expression.steps[*reduce];
        portable::Section& section = code.add_section({.result = step.arguments[0]});
        section.accumulator =
            accumulator_number(static_cast<Reduction>(step.arguments[1]), step.working);
        section.divisor = code.add_words(&expression.scalars[step.arguments[2]], 8);
        code.give(*reduce, static_cast<uint16_t>(code.frame.section_count - 1));
      }
    }
    for (const bool is_uniform : {false, true}) {
      std::vector<Store> stores;
      std::ranges::copy_if(expression.stores, std::back_inserter(stores), [&](const Store& store) {
        return plan.is_uniform(store) == is_uniform;
      });
      if (!stores.empty()) {
        code.add_section({.stores = stores}).is_uniform = is_uniform ? 1 : 0;
      }
    }
    const int64_t length = expression.shape.back();
    code.frame.group = row_team(length, plan.source_bytes).group;
    code.frame.totals = 1;
    stand_in.launches.push_back(
        in_place_of(cover_rows(element_count(expression.shape) / length, length, plan.source_bytes),
                    code.frame));
    stand_in.work =
        work_of(code, expression, cost_of_accumulating * static_cast<double>(plan.sweeps.size()));
  });
}

StandIn stand_in_for(const StencilPlan& plan, int64_t most_bytes, const Scratch& scratch) {
  return if_it_fits(
      [&](StandIn& stand_in) { StencilLevels(plan).add_maps(stand_in, most_bytes, scratch); });
}

StandIn stand_in_for(const WindowPlan& plan, int shared_limit) {
  return if_it_fits([&](StandIn& stand_in) {
    const CorrelationPlan& core = plan.core;
    Assembler code(GeneralFrame::window);
    if (plan.has_producer()) {
      code.take_up(plan.producer);
      code.add_section({.result = plan.image_value});
    }
    const int before = code.instruction_count();
    code.frame.section_count = 1;
    if (plan.has_consumer()) {
      code.take_up(plan.expression);
      code.add_section({.stores = plan.expression.stores});
    }
    const int64_t halo = suits_separable(core) ? core.mask_columns() - 1 : 0;
    const int64_t threads = std::min<int64_t>(round_up(core.output.columns + halo, 32), 256);
    const TileGrid grid(core, 1, threads - halo);
    code.frame.correlation.work = argument_for(core, grid);
    const int64_t products = describe_sums(code, core, shared_limit);
    Launch& launch = stand_in.launches.emplace_back(general_launch(code.frame));
    launch.blocks = grid.count;
    launch.threads = static_cast<int>(threads);
    stand_in.work =
        static_cast<double>(grid.count * threads) *
        (static_cast<double>(products) * (before + cost_of_a_tap) + code.instruction_count());
  });
}

}  // namespace skr::cuda
