#include "backends/cuda/jit/fixed_kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "embedded/arguments.inc"
#include "embedded/complex.inc"
#include "embedded/numbers.inc"
#include "embedded/sort_key.inc"
#include "embedded/streaming.inc"
#include "embedded/warp.inc"

namespace skr::cuda {

Launch fixed_kernel(const KernelFiles& files, const std::string& program, int threads,
                    int resident) {
  Launch launch(Family::Fixed);
  launch.key.add_text(program);
  launch.threads = threads;
  launch.source = [=] {
    return fmt::format(
        "{}{}{}{}{}{}{}{}using Program = {};\n"
        "extern \"C\" __global__ void __launch_bounds__({}, {})\n"
        "skerry_kernel(const __grid_constant__ Program::Arguments arguments) {{\n"
        "  Program::run(arguments);\n"
        "}}\n",
        embedded::numbers, embedded::complex, embedded::arguments, embedded::warp,
        embedded::streaming, embedded::sort_key, fmt::join(files, ""), program_start, program,
        threads, resident);
  };
  return launch;
}

}  // namespace skr::cuda
