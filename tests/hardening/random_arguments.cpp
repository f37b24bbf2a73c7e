#include "hardening/random_arguments.hpp"

#include <cfloat>
#include <cmath>

namespace hardening {

void RandomArguments::start_call() {
  scratch_.clear();
  has_bad_handle_ = false;
}

// Nothing between small and 2^31: such a size is valid, and would only be slow.
int64_t RandomArguments::extreme() {
  const int64_t power = int64_t{1} << one_of({31, 32, 33, 40, 56, 60, 61, 62});
  return one_of<int64_t>(
      {0, -1, INT64_MAX, INT64_MAX - 1, INT64_MIN, INT64_MIN + 1, power, power - 1, -power});
}

int64_t RandomArguments::number(int64_t least, int64_t most) {
  return rarely() ? extreme() : least + below(static_cast<size_t>(most - least + 1));
}

int32_t RandomArguments::constant(int32_t count) {
  return one_in(30) ? one_of({-1, count, 255, 256, 65536, INT32_MAX, INT32_MIN})
                    : static_cast<int32_t>(below(static_cast<size_t>(count)));
}

double RandomArguments::real() {
  return one_in(8) ? one_of<double>({std::nan(""), HUGE_VAL, -HUGE_VAL, DBL_MAX, -DBL_MAX,
                                     DBL_TRUE_MIN, -1, 0x1p31, 0x1p63, 1e18})
                   : static_cast<double>(below(7)) / 2;
}

skr_device RandomArguments::device() {
  return one_in(5) ? one_of<skr_device>({SKR_DEVICE_CPU, SKR_DEVICE_CPU, SKR_DEVICE_CUDA, -1, 65,
                                         66, INT32_MAX, INT32_MIN})
                   : SKR_DEVICE_DEFAULT;
}

int32_t RandomArguments::rank() {
  return rarely() ? one_of<int32_t>({-1, 7, SKR_MAX_RANK, SKR_MAX_RANK + 1, INT32_MAX, INT32_MIN})
                  : one_of({0, 1, 1, 2, 2, 2, 3});
}

int64_t* RandomArguments::numbers(int64_t least, int64_t most) {
  auto* values = room<int64_t>();
  for (int i = 0; i <= SKR_MAX_RANK; ++i) {
    values[i] = i < 4 ? number(least, most) : 1;
  }
  return or_null(values);
}

int64_t* RandomArguments::shape() {
  int64_t* extents = one_in(2) ? numbers(3, 3) : numbers(0, 4);
  if (extents != nullptr && one_in(10)) {
    extents[below(2)] = one_of({17, 70, 300});
  }
  return extents;
}

const char* RandomArguments::text(std::initializer_list<const char*> usual) {
  return one_in(8) ? one_of<const char*>({nullptr, "", "{}%s%n", "\xff\xfe", "::", "cuda:-1",
                                          "99999999999999999999"})
                   : one_of(usual);
}

uint64_t RandomArguments::handle(const Handles& kind, const Handles& other) {
  const auto any = [&](const auto& handles) {
    return handles.empty() ? ~uint64_t{0} : handles[static_cast<size_t>(below(handles.size()))];
  };
  if (!kind.live.empty() && !one_in(30)) {
    return any(kind.live);
  }
  has_bad_handle_ = true;
  const uint64_t high_bit = uint64_t{1} << one_of({31, 55, 56, 63});
  return one_of(
      {any(kind.released), any(other.live), any(kind.live) ^ high_bit, bits() | 1U << 31});
}

}  // namespace hardening
