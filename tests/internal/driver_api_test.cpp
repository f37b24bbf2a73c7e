#include "backends/cuda/driver/driver_api.hpp"

#include <gtest/gtest.h>

#if __has_include( \
    <cuda.h>) && __has_include(<nvrtc.h>) && __has_include(<cublas_v2.h>) && __has_include(<cufftXt.h>)
#include <cublas_v2.h>
#include <cuda.h>
#include <cufftXt.h>
#include <nvrtc.h>

#include <type_traits>

// CUDA 13 renames it, and keeps the symbol that older drivers have.
#undef cuEventElapsedTime
extern "C" decltype(cuEventElapsedTime_v2) cuEventElapsedTime;

namespace skr::cuda {
namespace {

/// A type with every enum in it replaced by int, which is how Skerry declares them.
template <class T>
struct Plain {
  using Type = std::conditional_t<std::is_enum_v<T>, int, T>;
  static_assert(sizeof(std::conditional_t<std::is_enum_v<T>, T, int>) == sizeof(int));
};
template <>
struct Plain<cuComplex> {
  using Type = Complex<float>;
};
template <>
struct Plain<cuDoubleComplex> {
  using Type = Complex<double>;
};
template <class T>
struct Plain<const T> {
  using Type = const typename Plain<T>::Type;
};
template <class T>
struct Plain<T*> {
  using Type = typename Plain<T>::Type*;
};
template <class R, class... Parameters>
struct Plain<R(Parameters...)> {
  using Type = typename Plain<R>::Type(typename Plain<Parameters>::Type...);
};

template <class Ours, class Theirs>
constexpr bool matches = std::is_same_v<Ours, typename Plain<Theirs>::Type>;

#define SKR_EXPANDED_NAME(symbol) #symbol

TEST(DriverDeclarations, MatchNvidiasHeaders) {
  // A symbol that the header redirects to a newer version would be spelled differently once
  // expanded.
#define SKR_ROW(member, symbol, parameters)                                 \
  EXPECT_TRUE((matches<Result parameters, decltype(::symbol)>)) << #symbol; \
  EXPECT_STREQ(#symbol, SKR_EXPANDED_NAME(symbol));
  SKR_DRIVER_FUNCTIONS(SKR_ROW)
  SKR_NEWER_DRIVER_FUNCTIONS(SKR_ROW)
  SKR_NVRTC_FUNCTIONS(SKR_ROW)
  SKR_CUBLAS_FUNCTIONS(SKR_ROW)
  SKR_CUFFT_FUNCTIONS(SKR_ROW)
#undef SKR_ROW
#define SKR_ROW(name, official, value) \
  EXPECT_EQ(constants::name, static_cast<int>(official)) << #official;
  SKR_DRIVER_CONSTANTS(SKR_ROW)
#undef SKR_ROW
}

}  // namespace
}  // namespace skr::cuda
#else
TEST(DriverDeclarations, MatchNvidiasHeaders) { GTEST_SKIP() << "needs the toolkit's headers"; }
#endif
