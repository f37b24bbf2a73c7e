#include "backends/cuda/fft_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "backends/cuda/direct_kernel.hpp"
#include "backends/cuda/expression_code.hpp"
#include "base/arithmetic.hpp"
#include "embedded/census.inc"
#include "embedded/correlate_fft.inc"
#include "embedded/fft.inc"
#include "embedded/fft_audit.inc"
#include "embedded/fft_cell.inc"
#include "embedded/fft_census.inc"
#include "embedded/fft_judge.inc"
#include "embedded/verdict.inc"
#include "embedded/warp.inc"
#include "plan/portable/verdict.hpp"

namespace skr::cuda {
namespace {

/// The tiles between two of three kernels take about this much memory at most.
constexpr int64_t between_bytes = 384 * MiB;
constexpr int64_t census_bytes = sizeof(portable::Census);

enum class Kernel : uint8_t { Whole, First, Second, Third };

std::string prelude() {
  return fmt::format("{}{}{}{}", correlation_prelude(), embedded::warp, embedded::census,
                     embedded::verdict);
}

/// The table that Stages describes. The last stage needs none, but C++ has no empty arrays.
std::string twiddles(const char* name, const FftTiling::Radices& radices, bool twisted) {
  std::string text = fmt::format("__device__ const Complex<T> {}[] = {{", name);
  int span = FftTiling::length(radices);
  for (size_t stage = 0; stage == 0 || span > radices[stage]; span /= radices[stage++]) {
    const int stride = span / radices[stage];
    for (int i = 0; i < span; ++i) {
      const int quarters = i % stride * (4 * (i / stride) + (twisted && stage == 0 ? 1 : 0));
      const long double angle = std::numbers::pi_v<long double> * quarters / (2 * span);
      text += fmt::format("{{{:a}, {:a}}},\n", static_cast<double>(std::cos(angle)),
                          static_cast<double>(std::sin(angle)));
    }
  }
  return text + "};\n";
}

std::string axis(const char* name, const FftTiling::Radices& radices, bool twisted,
                 const char* table) {
  std::string list;
  for (const int radix : radices) {
    list += radix > 1 ? fmt::format(", {}", radix) : "";
  }
  return fmt::format(
      "  struct {} : Stages<{}{}> {{\n"
      "    static const Complex<T>* twiddles() {{ return {}; }}\n"
      "  }};\n",
      name, twisted, list, table);
}

std::string source(DType type, const FftTiling& tiling, Kernel kernel) {
  constexpr std::array functions{"whole", "first_of_three", "second_of_three", "third_of_three"};
  const FftTiling::Blocks blocks = kernel == Kernel::Second ? tiling.rows : tiling.columns;
  return fmt::format(
      "{}{}{}{}namespace skr::portable {{\nusing T = {};\n{}{}}}"
      "{}struct Tiling {{\n"
      "  using T = {};\n{}{}"
      "  static constexpr int lines = {}, threads = {};\n"
      "}};\n"
      "using Program = FftCorrelation<Tiling>;\n{}",
      prelude(), embedded::fft_census, embedded::fft, embedded::correlate_fft, name_of(type),
      twiddles("twiddles_down", tiling.down, true),
      twiddles("twiddles_across", tiling.across, false), program_start, name_of(type),
      axis("Down", tiling.down, true, "twiddles_down"),
      axis("Across", tiling.across, false, "twiddles_across"), blocks.lines, blocks.threads,
      entry_point(functions[static_cast<size_t>(kernel)],
                  fmt::format("{}, {}", blocks.threads, blocks.resident)));
}

/// Whether to allow for a second transform. Its launches take some time even if no tile needs them,
/// so direct sums must be much the slower way out.
bool allows_retakes(const CorrelationPlan& plan, const FftChoice& choice) {
  constexpr double least_saving = 300;
  return direct_cost(plan) > 2 * choice.cost + least_saving;
}

template <class T>
class Planner {
 public:
  Planner(const CorrelationPlan& plan, const FftChoice& choice, const Scratch& scratch)
      : plan_(plan),
        tiling_(choice.tiling),
        grid_(tiling_.grid(plan)),
        tile_bytes_(complex_bytes * tiling_.height() * tiling_.width()),
        censuses_per_tile_(tiling_.width() / tiling_.columns.lines * tiling_.columns.threads / 32),
        at_once_(tiling_.is_whole()
                     ? grid_.count
                     : divide_up(grid_.count, divide_up(grid_.count * tile_bytes_, between_bytes))),
        spectrum_(scratch(tile_bytes_)),
        between_(tiling_.is_whole() ? nullptr : scratch(at_once_ * tile_bytes_)),
        censuses_(scratch(grid_.count * censuses_per_tile_ * census_bytes)),
        survey_(scratch(sizeof(portable::MaskSurvey<T>))),
        queue_(scratch(grid_.count * suspect_bytes + sizeof(uint32_t))),
        queued_(queue_ + grid_.count * suspect_bytes),
        retakes_(allows_retakes(plan, choice) ? scratch(grid_.count * retake_bytes) : nullptr) {}

  std::vector<Launch> launches(int multiprocessors) const {
    std::vector<Launch> all;
    CorrelationPlan mask = plan_;
    mask.image = plan_.mask;
    mask.top = mask.left = 0;
    mask.boundary = Boundary::Fill;
    mask.fill = 0;
    const auto add_kernels = [&](const CorrelationPlan& plan, const Tiles& tiles) {
      for (const Kernel kernel : {Kernel::Whole, Kernel::First, Kernel::Second, Kernel::Third}) {
        if ((kernel == Kernel::Whole) == tiling_.is_whole() &&
            (kernel != Kernel::Third || tiles.turn != Turn::Mask)) {
          all.push_back(transform(kernel, plan, tiles));
        }
      }
    };
    const auto add_turn = [&](Turn turn) {
      for (int64_t first = 0; first < grid_.count; first += at_once_) {
        add_kernels(plan_, {turn, first, std::min(at_once_, grid_.count - first)});
      }
      all.push_back(judging(turn));
    };
    add_kernels(mask, {Turn::Mask, 0, 1});
    add_turn(Turn::Image);
    if (retakes_ != nullptr) {
      add_turn(Turn::Retake);
    }
    all.push_back(audit(multiprocessors));
    return all;
  }

 private:
  static constexpr int64_t complex_bytes = 2 * sizeof(T);
  static constexpr int64_t suspect_bytes = sizeof(portable::Suspect<T>);
  static constexpr int64_t retake_bytes = sizeof(portable::Retake<T>);

  enum class Turn : uint8_t { Mask, Image, Retake };

  /// What one launch transforms.
  struct Tiles {
    Turn turn;
    int64_t first;
    int64_t count;
  };

  Launch transform(Kernel kernel, const CorrelationPlan& plan, const Tiles& tiles) const {
    const auto [turn, first, count] = tiles;
    Launch launch('f');
    launch.key.add(plan.type, tiling_, kernel);
    launch.source = [type = plan.type, tiling = tiling_, kernel] {
      return source(type, tiling, kernel);
    };
    const int64_t height = tiling_.height();
    const int64_t width = tiling_.width();
    if (kernel == Kernel::Second) {
      launch.threads = tiling_.rows.threads;
      launch.blocks = count * height / tiling_.rows.lines;
      launch.shared_bytes = tiling_.rows.lines * (width + 1) * complex_bytes;
    } else {
      launch.threads = tiling_.columns.threads;
      launch.blocks = count * width / tiling_.columns.lines + (turn == Turn::Mask ? 1 : 0);
      launch.shared_bytes =
          height * (kernel == Kernel::Whole ? width + 1 : tiling_.columns.lines) * complex_bytes;
    }
    add_correlation(launch.arguments, plan, grid_);
    launch.arguments.add(grid_.rows, grid_.columns, first, int64_t{turn == Turn::Mask}, spectrum_,
                         between_, censuses_ + first * censuses_per_tile_ * census_bytes, survey_,
                         queued_, turn == Turn::Retake ? retakes_ + first * retake_bytes : nullptr);
    return launch;
  }

  Launch judging(Turn turn) const {
    Launch launch('v');
    launch.key.add(plan_.type);
    launch.source = [type = plan_.type] {
      return fmt::format("{}{}{}using Program = Judging<{}>;\n{}", prelude(), embedded::fft_judge,
                         program_start, name_of(type), entry_point("run", "256"));
    };
    launch.blocks = divide_up(grid_.count, launch.threads / 32);
    const int64_t size_bits =
        std::countr_zero(static_cast<unsigned>(2 * tiling_.height() * tiling_.width()));
    launch.arguments.add(survey_, censuses_, censuses_per_tile_, grid_.count, size_bits, retakes_,
                         int64_t{turn == Turn::Retake}, queue_, queued_);
    return launch;
  }

  /// As many blocks as can run at once, since the host can't know how long the queue is.
  Launch audit(int multiprocessors) const {
    constexpr int threads = 128;
    constexpr int resident = sizeof(T) == 4 ? 5 : 3;
    Launch launch('j');
    launch.key.add(plan_.type);
    launch.source = [type = plan_.type] {
      return fmt::format("{}{}{}{}using Program = Audit<{}>;\n{}", prelude(), embedded::fft_cell,
                         embedded::fft_audit, program_start, name_of(type),
                         entry_point("run", fmt::format("{}, {}", +threads, +resident)));
    };
    const int64_t across = divide_up(std::min(grid_.columns, plan_.output.columns), 32);
    const int64_t cells = across * divide_up(std::min(grid_.rows, plan_.output.rows), 16);
    launch.threads = threads;
    launch.blocks =
        std::min<int64_t>(multiprocessors * resident, divide_up(grid_.count * cells, threads / 32));
    add_correlation(launch.arguments, plan_, grid_);
    launch.arguments.add(grid_.rows, grid_.columns);
    add_divisor(launch.arguments, across, false);
    add_divisor(launch.arguments, cells, true);
    launch.arguments.add(survey_, queue_, queued_);
    return launch;
  }

  const CorrelationPlan& plan_;
  const FftTiling tiling_;
  const TileGrid grid_;
  const int64_t tile_bytes_;
  const int64_t censuses_per_tile_;
  const int64_t at_once_;  ///< tiles in a launch
  std::byte* const spectrum_;
  std::byte* const between_;
  std::byte* const censuses_;
  std::byte* const survey_;
  std::byte* const queue_;
  std::byte* const queued_;
  std::byte* const retakes_;
};

}  // namespace

std::vector<Launch> plan_fft(const CorrelationPlan& plan, const FftChoice& choice,
                             int multiprocessors, const Scratch& scratch) {
  return plan.type == DType::F32 ? Planner<float>(plan, choice, scratch).launches(multiprocessors)
                                 : Planner<double>(plan, choice, scratch).launches(multiprocessors);
}

}  // namespace skr::cuda
