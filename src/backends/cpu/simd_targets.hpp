#pragma once

// Include before any Highway header. Each target multiplies the build time, so there are three:
// AVX-512, AVX2, and the baseline, whose plain loops the compiler still vectorises with SSE2.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL)
