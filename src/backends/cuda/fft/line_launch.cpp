#include "backends/cuda/fft/line_launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/general/stand_in.hpp"
#include "backends/cuda/map/expression_code.hpp"
#include "backends/cuda/window/correlation_code.hpp"
#include "base/arithmetic.hpp"
#include "embedded/arguments.inc"
#include "embedded/butterflies.inc"
#include "embedded/complex.inc"
#include "embedded/line_arguments.inc"
#include "embedded/line_arithmetic.inc"
#include "embedded/line_formulas.inc"
#include "embedded/line_step.inc"
#include "embedded/line_whole.inc"
#include "embedded/numbers.inc"

namespace skr::cuda {
namespace {

using Step64 = portable::LineStep<double>;

std::string arithmetic_source() {
  return fmt::format("{}{}{}", embedded::butterflies, embedded::line_arguments,
                     embedded::line_arithmetic);
}

std::string listed(std::span<const int> numbers) {
  std::string text;
  for (const int number : numbers) {
    text += fmt::format(", {}", number);
  }
  return text;
}

/// As a string, which NVRTC reads far faster than it does numbers.
std::string table_source(std::span<const std::byte> table) {
  std::string text = "__device__ __align__(16) const char twiddle_table[] = \"";
  for (const std::byte byte : table) {
    const auto value = static_cast<size_t>(byte);
    constexpr std::string_view digits = "0123456789abcdef";
    text += {'\\', 'x', digits[value / 16], digits[value % 16]};
  }
  return text + "\";\n";
}

portable::LineJob<double> job_of(const LinePass& pass, const std::byte* twiddles = nullptr) {
  return {pass.line_count(), twiddles, pass.scale, pass.transform.is_inverse() ? 1 : 0};
}

/// How line_whole.cuh runs a formula.
struct FormulaUse {
  FormulaUse(const LinePass& pass, const Expression& formula, bool is_packed)
      : code(formula, is_packed ? 2 : 1, false) {
    constexpr int dearest_unrolled = 16;
    constexpr int64_t narrowest_access = 64;
    const LineTiling& tiling = pass.tiling;
    loops = formula.cost() > dearest_unrolled || code.bytes_loaded() > 32 ||
            (!pass.transform.across && tiling.team * tiling.point_bytes() < narrowest_access);
    batch = std::min(most_copies(formula), code.bytes_loaded() > 16 ? 2 : 4);
  }

  ExpressionCode code;
  bool loops;
  int batch;
};

int64_t table_bytes(const LinePass& pass) {
  return int64_t{2} * pass.tiling.points * pass.tiling.point_bytes();
}

/// Of all the lines, at any step.
int64_t copy_bytes(const LinePass& pass) {
  return pass.line_count() * (pass.tiling.points + 1) * pass.tiling.point_bytes();
}

/// Adds a stand-in's launches in turn. Adding a formula fails if the general kernel can't hold it.
class StandInSteps {
 public:
  StandInSteps(const LinePass& pass, std::byte* memory)
      : pass_(pass),
        twiddles_(memory),
        from_(displaced(memory, table_bytes(pass))),
        to_(displaced(from_, copy_bytes(pass))) {}

  bool add_producer() {
    MapPlan map{pass_.producer, {}};
    map.expression.add_store(pass_.input_value, from_, dense_strides(map.expression.shape));
    return add(map);
  }

  bool add_consumer() {
    MapPlan map{pass_.consumer, {}};
    Expression& formula = map.expression;
    Step& output = *std::ranges::find(formula.steps, Step::Kind::Window, &Step::kind);
    output.kind = Step::Kind::Load;
    output.arguments[0] = static_cast<uint16_t>(formula.operands.size());
    formula.operands.push_back({from_, output.type, dense_strides(formula.shape)});
    return add(map);
  }

  void add_step(Step64::Task task, int64_t items, int radix = 1, int done = 1) {
    constexpr double work_of_a_point = 4;
    const DType real = pass_.transform.real;
    Launch& launch = made.launches.emplace_back(Family::LineStep);
    launch.key.add(real);
    launch.source = [real] {
      const std::span radices = LineTiling::all_radices;
      return fmt::format("{}{}{}{}{}{}using Program = LineSteps<{}, 1{}>;\n{}", embedded::numbers,
                         embedded::complex, embedded::arguments, arithmetic_source(),
                         embedded::line_step, program_start, name_of(real),
                         listed(real == DType::F32 ? radices : radices.subspan(1)),
                         entry_point("run", "256"));
    };
    launch.blocks = divide_up(pass_.line_count() * items, launch.threads);
    launch.arguments.add(Step64{job_of(pass_, twiddles_), task, pass_.transform.packing(),
                                pass_.tiling.points, divisor_of(items, true), radix, done, from_,
                                to_});
    std::swap(from_, to_);
    made.work += work_of_a_point * static_cast<double>(pass_.line_count() * pass_.tiling.points);
  }

  StandIn made;

 private:
  bool add(MapPlan& map) {
    map.prepare();
    StandIn general = stand_in_for(map);
    std::ranges::move(general.launches, std::back_inserter(made.launches));
    made.work += general.work;
    return !general.launches.empty();
  }

  const LinePass& pass_;
  const std::byte* twiddles_;
  std::byte* from_;
  std::byte* to_;
};

}  // namespace

Launch plan_launch(const LinePass& pass, int shared_limit) {
  using portable::Packing;
  const LineTiling& tiling = pass.tiling;
  const Packing packing = pass.transform.packing();
  const FormulaUse in(pass, pass.producer, packing == Packing::packed_forward);
  FormulaUse out(pass, pass.consumer, packing == Packing::packed_inverse);
  if (packing == Packing::packed_forward) {
    out.loops = true;
    out.batch = divide_up(out.batch, 2);  // an item is two outputs
  }
  Launch launch(Family::Lines);
  launch.key.add(tiling.real, tiling.points, packing, pass.transform.across, pass.input_value);
  in.code.add_to_key(launch.key);
  out.code.add_to_key(launch.key);
  launch.source = [&pass, packing, in, out, shared_limit] {
    const LineTiling& shape = pass.tiling;
    return fmt::format(
        "{}{}{}{}{}{}struct Producer {{\n{}}};\nstruct Consumer {{\n{}}};\n"
        "struct Tiling {{\n"
        "  using T = {};\n"
        "  static const void* twiddles() {{ return twiddle_table; }}\n"
        "  static constexpr Packing packing = Packing({});\n"
        "  static constexpr int team = {}, lines = {}, gap_after = {}, pitch = {};\n"
        "  static constexpr bool across = {}, loops_in = {}, loops_out = {};\n"
        "  static constexpr int batch_in = {}, batch_out = {};\n"
        "}};\n"
        "using Program = WholeLines<Tiling, Producer, Consumer{}>;\n{}",
        ExpressionCode::prelude(), arithmetic_source(), embedded::line_formulas,
        embedded::line_whole, table_source(shape.twiddles(packing)), program_start,
        in.code.members({&pass.input_value, 1}), out.code.members({}), name_of(shape.real),
        static_cast<int>(packing), shape.team, shape.lines, shape.gap_after, shape.pitch,
        pass.transform.across, in.loops, out.loops, in.batch, out.batch, listed(shape.radices),
        entry_point("run", fmt::format("{}, {}", shape.threads(), shape.resident(shared_limit))));
  };
  launch.blocks = divide_up(pass.line_count(), tiling.lines);
  launch.threads = tiling.threads();
  launch.shared_bytes = tiling.shared_bytes();
  launch.arguments.add(job_of(pass));
  in.code.add_frame(launch.arguments, pass.producer.shape);
  out.code.add_frame(launch.arguments, pass.consumer.shape);
  return launch;
}

int64_t stand_in_bytes(const LinePass& pass) { return table_bytes(pass) + 2 * copy_bytes(pass); }

StandIn stand_in_for(const LinePass& pass, std::byte* memory) {
  const int points = pass.tiling.points;
  StandInSteps steps(pass, memory);
  if (!steps.add_producer()) {
    return {};
  }
  steps.add_step(Step64::entering, points);
  for (int done = 1; const int radix : pass.tiling.radices) {
    steps.add_step(Step64::staging, points / radix, radix, done);
    done *= radix;
  }
  const bool is_halved = pass.transform.kind == Fourier::Kind::RealForward;
  steps.add_step(Step64::leaving, is_halved ? points / 2 + 1 : points);
  return steps.add_consumer() ? std::move(steps.made) : StandIn();
}

}  // namespace skr::cuda
