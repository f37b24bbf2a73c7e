#include <immintrin.h>
#include <sleef.h>

#include "backends/cpu/math/sleef_calls.hpp"

namespace skr::cpu::sleef_avx512 {

#define SKR_ROW(name, arity, accuracy, doubts)                                             \
  SKR_SLEEF_CALL(name, arity, float, __m512_u, Sleef_finz_##name##f16_##accuracy##avx512f) \
  SKR_SLEEF_CALL(name, arity, double, __m512d_u, Sleef_finz_##name##d8_##accuracy##avx512f)
SKR_SLEEF_FUNCTIONS(SKR_ROW)

}  // namespace skr::cpu::sleef_avx512
