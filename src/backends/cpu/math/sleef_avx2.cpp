#include <immintrin.h>
#include <sleef.h>

#include "backends/cpu/math/sleef_calls.hpp"

namespace skr::cpu::sleef_avx2 {

#define SKR_ROW(name, arity, accuracy, doubts)                                         \
  SKR_SLEEF_CALL(name, arity, float, __m256_u, Sleef_finz_##name##f8_##accuracy##avx2) \
  SKR_SLEEF_CALL(name, arity, double, __m256d_u, Sleef_finz_##name##d4_##accuracy##avx2)
SKR_SLEEF_FUNCTIONS(SKR_ROW)

}  // namespace skr::cpu::sleef_avx2
