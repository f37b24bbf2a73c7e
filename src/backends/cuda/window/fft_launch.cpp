#include "backends/cuda/window/fft_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "backends/cuda/window/direct_launch.hpp"
#include "base/arithmetic.hpp"
#include "embedded/butterflies.inc"
#include "embedded/census.inc"
#include "embedded/correlate_fft.inc"
#include "embedded/fft.inc"
#include "embedded/fft_audit.inc"
#include "embedded/fft_cell.inc"
#include "embedded/fft_census.inc"
#include "embedded/fft_columns.inc"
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

std::string source(DType type, const FftTiling& tiling, Kernel kernel, bool is_retake) {
  constexpr std::array functions{"whole", "first_of_three", "second_of_three", "third_of_three"};
  const FftTiling::Blocks blocks = kernel == Kernel::Second ? tiling.rows : tiling.columns;
  return fmt::format(
      "{}{}namespace skr::portable {{\nusing T = {};\n{}{}}}"
      "{}struct Tiling {{\n"
      "  using T = {};\n{}{}"
      "  static constexpr int lines = {}, threads = {};\n"
      "  static constexpr bool is_retake = {};\n"
      "}};\n"
      "using Program = FftCorrelation<Tiling>;\n{}",
      fft_prelude(), embedded::correlate_fft, name_of(type),
      twiddle_table("twiddles_down", tiling.down, true),
      twiddle_table("twiddles_across", tiling.across, false), program_start, name_of(type),
      stages_of("Down", tiling.down, true, "twiddles_down"),
      stages_of("Across", tiling.across, false, "twiddles_across"), blocks.lines, blocks.threads,
      is_retake,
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
        queue_(scratch(grid_.count * sizeof(portable::Suspect<T>))),
        marks_(scratch(grid_.count * tile_bytes_ / sizeof(T) / 8)),
        list_(scratch(grid_.count * cells_down() * columns_used() * listed_column_bytes)),
        counts_(scratch(2 * sizeof(uint64_t))),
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
    all.push_back(column_sums(multiprocessors));
    return all;
  }

 private:
  static constexpr int64_t complex_bytes = 2 * sizeof(T);
  static constexpr int64_t listed_column_bytes = 12;
  static constexpr int64_t retake_bytes = sizeof(portable::Retake<T>);

  enum class Turn : uint8_t { Mask, Image, Retake };

  /// What one launch transforms.
  struct Tiles {
    Turn turn;
    int64_t first;
    int64_t count;
  };

  portable::FftArguments<uint64_t> start(const CorrelationPlan& plan) const {
    return {argument_for(plan, grid_), grid_.rows, grid_.columns};
  }

  Launch transform(Kernel kernel, const CorrelationPlan& plan, const Tiles& tiles) const {
    const auto [turn, first, count] = tiles;
    Launch launch(Family::FftCorrelation);
    const bool is_retake = turn == Turn::Retake && kernel != Kernel::Second;
    launch.key.add(plan.type, tiling_, kernel, is_retake);
    launch.source = [type = plan.type, tiling = tiling_, kernel, is_retake] {
      return source(type, tiling, kernel, is_retake);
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
    launch.arguments.add(portable::TransformArguments<uint64_t>{
        start(plan), first, int64_t{turn == Turn::Mask}, spectrum_, between_,
        censuses_ + first * censuses_per_tile_ * census_bytes, survey_, counts_,
        turn == Turn::Retake ? retakes_ + first * retake_bytes : nullptr});
    return launch;
  }

  int64_t cells_down() const { return divide_up(std::min(grid_.rows, plan_.output.rows), 16); }
  int64_t columns_used() const { return std::min(grid_.columns, plan_.output.columns); }
  int64_t cells_across() const { return divide_up(columns_used(), 32); }

  /// One of the kernels after the transforms.
  Launch follower(Family family, const char* program, std::array<std::string_view, 3> files,
                  int resident) const {
    Launch launch(family);
    launch.threads = 128;
    launch.key.add(plan_.type);
    launch.source = [=, type = plan_.type, threads = launch.threads] {
      return fmt::format("{}{}{}{}{}using Program = {}<{}>;\n{}", prelude(), files[0], files[1],
                         files[2], program_start, program, name_of(type),
                         entry_point("run", fmt::format("{}, {}", threads, resident)));
    };
    return launch;
  }

  Launch judging(Turn turn) const {
    Launch launch = follower(Family::FftJudging, "Judging", {embedded::fft_judge}, 8);
    const int64_t height = 2 * tiling_.height();
    const int64_t width = tiling_.width();
    constexpr int64_t pixels_per_warp = 8192;
    const int64_t warps_per_tile = divide_up(height * width, pixels_per_warp);
    launch.blocks = divide_up(grid_.count * warps_per_tile, launch.threads / 32);
    launch.arguments.add(portable::JudgingArguments<uint64_t>{
        start(plan_), height, width, grid_.count, warps_per_tile, survey_, censuses_,
        censuses_per_tile_, retakes_, int64_t{turn == Turn::Retake}, queue_, marks_, counts_});
    return launch;
  }

  /// As many as can run at once, since the host can't know how much work there is.
  int64_t persistent_blocks(int multiprocessors, int resident) const {
    return std::min<int64_t>(multiprocessors * resident,
                             divide_up(grid_.count * cells_down() * cells_across(), 4));
  }

  Launch audit(int multiprocessors) const {
    constexpr int resident = sizeof(T) == 4 ? 6 : 4;
    Launch launch =
        follower(Family::FftAudit, "Audit",
                 {embedded::fft_columns, embedded::fft_cell, embedded::fft_audit}, resident);
    launch.blocks = persistent_blocks(multiprocessors, resident);
    launch.arguments.add(portable::AuditArguments<uint64_t>{
        start(plan_), int64_t{2} * tiling_.height(), tiling_.width(), divisor_of(cells_across()),
        divisor_of(cells_down() * cells_across(), true), survey_, queue_, marks_, list_, counts_});
    return launch;
  }

  Launch column_sums(int multiprocessors) const {
    constexpr int resident = sizeof(T) == 4 ? 6 : 4;
    Launch launch =
        follower(Family::FftColumnSums, "ColumnSums", {embedded::fft_columns}, resident);
    launch.blocks = persistent_blocks(multiprocessors, resident);
    launch.arguments.add(
        portable::ColumnArguments<uint64_t>{start(plan_), list_, counts_ + sizeof(uint64_t)});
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
  std::byte* const marks_;
  std::byte* const list_;
  std::byte* const counts_;
  std::byte* const retakes_;
};

}  // namespace

std::string fft_prelude() {
  return fmt::format("{}{}{}{}", prelude(), embedded::fft_census, embedded::butterflies,
                     embedded::fft);
}

// The last stage needs none, but C++ has no empty arrays.
std::string twiddle_table(const char* name, const FftTiling::Radices& radices, bool twisted) {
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

std::string stages_of(const char* name, const FftTiling::Radices& radices, bool twisted,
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

std::vector<Launch> plan_fft(const CorrelationPlan& plan, const FftChoice& choice,
                             int multiprocessors, const Scratch& scratch) {
  return with_float(plan.type, [&]<class T>(T) {
    return Planner<T>(plan, choice, scratch).launches(multiprocessors);
  });
}

}  // namespace skr::cuda
