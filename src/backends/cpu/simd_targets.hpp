#pragma once

// Include before any Highway header. Each target multiplies the build time, so there are three:
// AVX-512, AVX2, and the baseline, whose plain loops the compiler still vectorises with SSE2. They
// are named, rather than the others, since each release of Highway adds some.
#ifdef SKERRY_ONE_SIMD_TARGET
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#endif

// Goes before a loop none of whose trips reads what another writes.
#ifdef __clang__
#define SKR_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define SKR_INDEPENDENT _Pragma("GCC ivdep")
#endif
