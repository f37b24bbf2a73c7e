#include "backends/cuda/jit/launch.hpp"

#include <fmt/format.h>

namespace skr::cuda {

std::string Launch::text() const {
  return fmt::format(
      "{}template <class Kernel> constexpr int parameter_bytes = 0;\n"
      "template <class T> constexpr int parameter_bytes<void(T)> = sizeof(T);\n"
      "static_assert(parameter_bytes<decltype(skerry_kernel)> == {});\n",
      source(), arguments.bytes());
}

std::string generated_source(const Launch& launch) {
  const std::string source = launch.source();
  return source.substr(source.rfind(program_start) + program_start.size());
}

portable::Divisor divisor_of(int64_t value, bool wide) {
  // Granlund and Montgomery: n / d = (n + the high half of n * multiplier) >> shift.
  const auto d = static_cast<uint64_t>(value);
  const auto shift = static_cast<uint64_t>(std::bit_width(d - 1));
  const uint64_t excess = (uint64_t{1} << shift) - d;
  return {value,
          1 + (wide ? static_cast<uint64_t>((__uint128_t{excess} << 64) / d) : (excess << 32) / d),
          shift};
}

}  // namespace skr::cuda
