#include "backends/cuda/fft_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "backends/cuda/direct_kernel.hpp"
#include "base/arithmetic.hpp"
#include "embedded/correlate_fft.inc"
#include "embedded/fft.inc"
#include "embedded/fft_census.inc"
#include "embedded/magnitudes.inc"
#include "embedded/numbers.inc"
#include "plan/portable/magnitudes.hpp"

namespace skr::cuda {
namespace {

/// The tiles between two of three kernels take about this much memory at most.
constexpr int64_t between_bytes = 384 * MiB;
constexpr int64_t census_bytes = sizeof(portable::Magnitudes<float>);

enum class Kernel : uint8_t { Whole, First, Second, Third };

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
      "{}{}{}{}{}namespace skr::portable {{\nusing T = {};\n{}{}}}"
      "{}struct Tiling {{\n"
      "  using T = {};\n{}{}"
      "  static constexpr int lines = {}, threads = {};\n"
      "}};\n"
      "using Program = FftCorrelation<Tiling>;\n{}",
      correlation_prelude(), embedded::magnitudes, embedded::fft_census, embedded::fft,
      embedded::correlate_fft, name_of(type), twiddles("twiddles_down", tiling.down, true),
      twiddles("twiddles_across", tiling.across, false), program_start, name_of(type),
      axis("Down", tiling.down, true, "twiddles_down"),
      axis("Across", tiling.across, false, "twiddles_across"), blocks.lines, blocks.threads,
      entry_point(functions[static_cast<size_t>(kernel)],
                  fmt::format("{}, {}", blocks.threads, blocks.resident)));
}

class Planner {
 public:
  Planner(const CorrelationPlan& plan, const FftTiling& tiling, const Scratch& scratch)
      : plan_(plan),
        tiling_(tiling),
        grid_(tiling.grid(plan)),
        complex_bytes_(2 * size_of(plan.type)),
        tile_bytes_(complex_bytes_ * tiling.height() * tiling.width()),
        censuses_per_tile_(tiling.width() / tiling.columns.lines * tiling.columns.threads / 32),
        at_once_(tiling.is_whole()
                     ? grid_.count
                     : divide_up(grid_.count, divide_up(grid_.count * tile_bytes_, between_bytes))),
        spectrum_(scratch(tile_bytes_)),
        between_(tiling.is_whole() ? nullptr : scratch(at_once_ * tile_bytes_)),
        censuses_(scratch((grid_.count + 1) * censuses_per_tile_ * census_bytes)),
        unsuitable_(scratch(grid_.count)) {}

  std::vector<Launch> launches() const {
    std::vector<Launch> all;
    CorrelationPlan mask = plan_;
    mask.image = plan_.mask;
    mask.top = mask.left = 0;
    mask.boundary = Boundary::Fill;
    mask.fill = 0;
    const auto add_kernels = [&](const CorrelationPlan& plan, int64_t first, int64_t count) {
      for (const Kernel kernel : {Kernel::Whole, Kernel::First, Kernel::Second, Kernel::Third}) {
        if ((kernel == Kernel::Whole) == tiling_.is_whole() &&
            (kernel != Kernel::Third || first >= 0)) {
          all.push_back(transform(kernel, plan, first, count));
        }
      }
    };
    add_kernels(mask, -1, 1);
    for (int64_t first = 0; first < grid_.count; first += at_once_) {
      add_kernels(plan_, first, std::min(at_once_, grid_.count - first));
    }
    all.push_back(verdicts());
    all.push_back(plan_direct_where(plan_, grid_, unsuitable_));
    return all;
  }

 private:
  /// Tile -1 is the mask.
  Launch transform(Kernel kernel, const CorrelationPlan& plan, int64_t first, int64_t count) const {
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
      launch.shared_bytes = tiling_.rows.lines * (width + 1) * complex_bytes_;
    } else {
      launch.threads = tiling_.columns.threads;
      launch.blocks = count * width / tiling_.columns.lines;
      launch.shared_bytes =
          height * (kernel == Kernel::Whole ? width + 1 : tiling_.columns.lines) * complex_bytes_;
    }
    add_correlation(launch.arguments, plan, grid_);
    launch.arguments.add(grid_.rows, grid_.columns, std::max<int64_t>(first, 0), int64_t{first < 0},
                         spectrum_, between_,
                         censuses_ + (first + 1) * censuses_per_tile_ * census_bytes);
    return launch;
  }

  Launch verdicts() const {
    Launch launch('v');
    launch.key.add(plan_.type);
    launch.source = [type = plan_.type] {
      return fmt::format("{}{}{}{}using Program = Verdicts<{}>;\n{}", embedded::numbers,
                         embedded::magnitudes, embedded::fft_census, program_start, name_of(type),
                         entry_point("judge", "32"));
    };
    launch.threads = 32;
    launch.blocks = grid_.count;
    const int64_t size_bits =
        std::countr_zero(static_cast<unsigned>(2 * tiling_.height() * tiling_.width()));
    launch.arguments.add(censuses_, censuses_per_tile_, size_bits, unsuitable_);
    return launch;
  }

  const CorrelationPlan& plan_;
  const FftTiling tiling_;
  const TileGrid grid_;
  const int64_t complex_bytes_;
  const int64_t tile_bytes_;
  const int64_t censuses_per_tile_;
  const int64_t at_once_;  ///< tiles in a launch
  std::byte* const spectrum_;
  std::byte* const between_;
  std::byte* const censuses_;
  std::byte* const unsuitable_;
};

}  // namespace

std::vector<Launch> plan_fft(const CorrelationPlan& plan, const FftTiling& tiling,
                             const Scratch& scratch) {
  return Planner(plan, tiling, scratch).launches();
}

}  // namespace skr::cuda
