#include <cmath>

#include "support/cpp_checks.hpp"

namespace skerry {
namespace {

using test::raises;
using Ints = std::vector<int>;
using Flags = std::vector<bool>;

Array of(DType type) { return zeros({2}, type); }
Ints ints(const Array& array) { return array.to_vector<int>(); }
Flags flags(const Array& array) { return array.to_vector<bool>(); }

static_assert(dtype_of<const bool> == DType::boolean && dtype_of<uint16_t> == DType::u16 &&
              dtype_of<long long> == DType::i64 && dtype_of<float> == DType::f32);

TEST(CppPromotion, ArraysTakeTheLaterKindOrATypeThatHoldsBoth) {
  using enum DType;
  const DType cases[][3] = {{boolean, u8, u8}, {i8, i8, i8},    {i16, i64, i64}, {u8, u64, u64},
                            {u8, i8, i16},     {u8, i32, i32},  {u32, i8, i64},  {u32, i64, i64},
                            {i64, f32, f32},   {u64, f64, f64}, {f32, f64, f64}};
  for (const auto& [a, b, expected] : cases) {
    EXPECT_EQ((of(a) + of(b)).dtype(), expected) << to_string(a) << " + " << to_string(b);
    EXPECT_EQ(promote(b, a), expected);
  }
  EXPECT_TRUE(raises([] { of(u64) + of(i8); }, SKR_ERROR_TYPE, "u64 and i8"));
  EXPECT_TRUE((full({}, -1) < full({}, 1U)).item<bool>());
}

TEST(CppPromotion, ANumberNeverWidensAnArrayOfItsKind) {
  EXPECT_EQ((of(DType::f32) * 0.5).dtype(), DType::f32);
  EXPECT_EQ((2LL * of(DType::f32)).dtype(), DType::f32);
  EXPECT_EQ((of(DType::u8) + 1LL).dtype(), DType::u8);
  EXPECT_EQ((of(DType::u64) + 1).dtype(), DType::u64);
  EXPECT_EQ(clip(of(DType::i8), -1, 1UL).dtype(), DType::i8);
  EXPECT_TRUE((full({}, 0.1F) == 0.1).item<bool>());
}

TEST(CppPromotion, ANumberOfALaterKindKeepsItsType) {
  EXPECT_EQ((of(DType::i64) * 0.5F).dtype(), DType::f32);
  EXPECT_EQ((of(DType::u8) * 0.5).dtype(), DType::f64);
  EXPECT_EQ((of(DType::boolean) + 1).dtype(), DType::i32);
  EXPECT_EQ(select(of(DType::f64), 1, 2).dtype(), DType::i32);
  EXPECT_EQ(select(of(DType::boolean), 1, 2.0F).dtype(), DType::f32);
}

TEST(CppPromotion, AnIntegerThatDoesNotFitIsRefused) {
  Array bytes = full({}, uint8_t{1});
  EXPECT_TRUE(raises([&] { bytes + 256; }, SKR_ERROR_ARGUMENT, "256 doesn't fit in u8"));
  EXPECT_TRUE(raises([&] { bytes += -1; }, SKR_ERROR_ARGUMENT, "-1 doesn't fit in u8"));
  EXPECT_TRUE(raises([&] { bytes.assign(300); }, SKR_ERROR_ARGUMENT, "300"));
  EXPECT_TRUE(raises([] { of(DType::i8) + -129; }, SKR_ERROR_ARGUMENT, "-129"));
  EXPECT_TRUE(raises([] { of(DType::i8) + 128; }, SKR_ERROR_ARGUMENT, "128"));
  EXPECT_TRUE(
      raises([] { of(DType::i32) + INT64_MIN; }, SKR_ERROR_ARGUMENT, "-9223372036854775808"));
  EXPECT_TRUE(
      raises([] { of(DType::i64) + UINT64_MAX; }, SKR_ERROR_ARGUMENT, "18446744073709551615"));
  EXPECT_NO_THROW(clip(of(DType::i8), -128, 127));
  EXPECT_NO_THROW(clip(of(DType::i64), INT64_MIN, INT64_MAX));
  EXPECT_NO_THROW(of(DType::u64) + UINT64_MAX);
  EXPECT_EQ((bytes * 255).item<uint8_t>(), 255);
}

TEST(CppPromotion, FunctionsOfFloatsTakeIntegersAsF64) {
  EXPECT_EQ(sqrt(full({}, 9)).item<double>(), 3);
  EXPECT_EQ(hypot(of(DType::u8), 300).dtype(), DType::f64);
  EXPECT_EQ(sqrt(of(DType::f32)).dtype(), DType::f32);
  EXPECT_EQ(abs(of(DType::i8)).dtype(), DType::i8);
  EXPECT_EQ(apply(SKR_OP_DIVIDE, {full({}, 1), 2}, DType::f32).item<float>(), 0.5F);
  EXPECT_TRUE(raises([] { of(DType::f32) & 1; }, SKR_ERROR_TYPE, "f32"));
}

// What the headers add is which operation each name means, so these stay on the CPU.
TEST(CppOperators, MeanWhatTheyDoForInts) {
  const Array x = upload(Ints{-7, 2, 12}, Device::cpu);
  EXPECT_EQ(ints(x + 2), (Ints{-5, 4, 14}));
  EXPECT_EQ(ints(2 - x), (Ints{9, 0, -10}));
  EXPECT_EQ(ints(x * x), (Ints{49, 4, 144}));
  EXPECT_EQ(ints(x / 2), (Ints{-3, 1, 6}));
  EXPECT_EQ(ints(x % 5), (Ints{-2, 2, 2}));
  EXPECT_EQ(ints(x & 6), (Ints{0, 2, 4}));
  EXPECT_EQ(ints(x | 6), (Ints{-1, 6, 14}));
  EXPECT_EQ(ints(x ^ 6), (Ints{-1, 4, 10}));
  EXPECT_EQ(ints(x << 1), (Ints{-14, 4, 24}));
  EXPECT_EQ(ints(x >> 1), (Ints{-4, 1, 6}));
  EXPECT_EQ(ints(-x), (Ints{7, -2, -12}));
  EXPECT_EQ(ints(~x), (Ints{6, -3, -13}));
  EXPECT_EQ(flags(!(x - 2)), (Flags{false, true, false}));
  EXPECT_EQ(flags(x == 2), (Flags{false, true, false}));
  EXPECT_EQ(flags(x != 2), (Flags{true, false, true}));
  EXPECT_EQ(flags(x < 2), (Flags{true, false, false}));
  EXPECT_EQ(flags(x <= 2), (Flags{true, true, false}));
  EXPECT_EQ(flags(x > 2), (Flags{false, false, true}));
  EXPECT_EQ(flags(x >= 2), (Flags{false, true, true}));
  EXPECT_EQ(ints(clip(x, 0, 5)), (Ints{0, 2, 5}));
  EXPECT_EQ(ints(select(x > 0, x, 1)), (Ints{1, 2, 12}));
}

TEST(CppOperators, CompoundOnesWorkInThePromotedTypeAndCastBack) {
  Array x = full({}, 7, Device::cpu);
  EXPECT_EQ((x *= 1.5).item<int>(), 10);
  EXPECT_EQ((x += 5).item<int>(), 15);
  EXPECT_EQ((x -= 1).item<int>(), 14);
  EXPECT_EQ((x /= 2).item<int>(), 7);
  EXPECT_EQ((x %= 4).item<int>(), 3);
  EXPECT_EQ((x <<= 3).item<int>(), 24);
  EXPECT_EQ((x >>= 1).item<int>(), 12);
  EXPECT_EQ((x |= 5).item<int>(), 13);
  EXPECT_EQ((x &= 7).item<int>(), 5);
  EXPECT_EQ((x ^= 6).item<int>(), 3);
}

TEST(CppFunctions, EachIsTheOperationOfItsName) {
#define NAMED(name) \
  {                 \
    #name, name     \
  }
  const std::pair<std::string, Computed (*)(const Array&)> unary[] = {
      NAMED(abs),   NAMED(square), NAMED(sign),  NAMED(floor), NAMED(ceil),     NAMED(trunc),
      NAMED(round), NAMED(rint),   NAMED(isnan), NAMED(isinf), NAMED(isfinite), NAMED(signbit),
      NAMED(sqrt),  NAMED(cbrt),   NAMED(exp),   NAMED(exp2),  NAMED(exp10),    NAMED(expm1),
      NAMED(log),   NAMED(log2),   NAMED(log10), NAMED(log1p), NAMED(sin),      NAMED(cos),
      NAMED(tan),   NAMED(asin),   NAMED(acos),  NAMED(atan),  NAMED(sinh),     NAMED(cosh),
      NAMED(tanh),  NAMED(asinh),  NAMED(acosh), NAMED(atanh), NAMED(erf),      NAMED(erfc)};
  const std::pair<std::string, Computed (*)(const Operand&, const Operand&)> binary[] = {
      NAMED(pow),  NAMED(minimum),  NAMED(maximum), NAMED(fmin),
      NAMED(fmax), NAMED(copysign), NAMED(hypot),   NAMED(atan2)};
#undef NAMED
  const Array x = upload(std::vector{0.5, 2.0}, Device::cpu);
  for (const auto& [name, function] : unary) {
    EXPECT_NE(explain(function(x)).find("= " + name + "("), std::string::npos) << name;
  }
  for (const auto& [name, function] : binary) {
    EXPECT_NE(explain(function(x, 3)).find("= " + name + "("), std::string::npos) << name;
  }
  EXPECT_EQ(pow(x, 3).to_vector<double>(), (std::vector{0.125, 8.0}));
  EXPECT_NE(explain(pow(x, 2)).find("= square("), std::string::npos);
  EXPECT_STREQ(operations().at(SKR_OP_ERFC).name, "erfc");
}

TEST(CppOperators, AnExpressionIsOnePass) {
  const Array x = upload(std::vector{1.0F, 2.0F}).eval();
  Array y;
  EXPECT_EQ(test::passes([&] { y = ((x + 1) * 0.5 - x).eval(); }), 1);
  EXPECT_EQ(y.to_vector<float>(), (std::vector{0.0F, -0.5F}));
}

}  // namespace
}  // namespace skerry
