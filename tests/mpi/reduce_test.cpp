#include <bit>
#include <cmath>

#include "ranks.hpp"

namespace ranks {
namespace {

/// The value, which must have the same bits on every rank.
double agreed(const Array& result) {
  const auto value = result.item<double>();
  std::vector<uint64_t> all(static_cast<size_t>(count()));
  const auto bits = std::bit_cast<uint64_t>(value);
  MPI_Allgather(&bits, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
  EXPECT_THAT(all, testing::Each(bits));
  return value;
}

void expect_exact(const Split& split, const Array& whole, skr_reduction reduction, DType type) {
  EXPECT_TRUE(same_bits(split.reduce(reduction, block_of(split, whole), type),
                        reduce(reduction, whole, type)))
      << "reduction " << reduction << " in parts " << testing::PrintToString(split.parts());
}

TEST(Reduction, SumsAndMomentsAreAccurateAndTheSameOnEveryRank) {
  const Array whole = noise({101, 67}) + 1e9;
  const std::vector<double> values = whole.to_vector<double>();
  const auto cells = static_cast<long double>(values.size());
  long double total = 0;
  long double squares = 0;
  for (const double value : values) {
    total += value - 1e9;
    squares += static_cast<long double>(value - 1e9) * (value - 1e9);
  }
  const auto variance = static_cast<double>((squares - total * total / cells) / (cells - 1));
  const Split split(MPI_COMM_WORLD, whole.shape(), {.halos = {2}, .periodic = {true}});
  const Array block = block_of(split, whole);
  EXPECT_DOUBLE_EQ(agreed(split.sum(block)), static_cast<double>(total + 1e9 * cells));
  EXPECT_DOUBLE_EQ(agreed(split.mean(block)), static_cast<double>(total / cells + 1e9));
  EXPECT_NEAR(agreed(split.reduce(SKR_REDUCE_VARIANCE, block, DType::f64, 1)), variance, 1e-15);
  EXPECT_NEAR(agreed(split.reduce(SKR_REDUCE_STDDEV, block, DType::f64, 1)), std::sqrt(variance),
              1e-15);
}

TEST(Reduction, SinglePrecisionIsRoundedOnlyOnce) {
  const Split split(MPI_COMM_WORLD, {6});
  const Array whole = upload({0x1p26F, 1.F, 2.F, 4.F, 8.F, -0x1p26F});
  EXPECT_EQ(split.sum(block_of(split, whole)).item<float>(), 15);
  const Array factors = upload({1e30F, 1e30F, 1e30F, 1e-30F, 1e-30F, 1e-30F});
  EXPECT_NEAR(split.reduce(SKR_REDUCE_PRODUCT, block_of(split, factors), DType::f32).item<float>(),
              1, 1e-6);
}

TEST(Reduction, ComplexNumbersHaveARealVariance) {
  const Array whole = noise({13, 7}, DType::cf64);
  const Split split(MPI_COMM_WORLD, whole.shape());
  const Array block = block_of(split, whole);
  EXPECT_LT(abs(split.mean(block) - mean(whole)).item<double>(), 1e-15);
  EXPECT_NEAR(agreed(split.reduce(SKR_REDUCE_VARIANCE, block, DType::cf64)),
              variance(whole).item<double>(), 1e-15);
}

TEST(Reduction, OfIntegersIsExactAndFindsTheFirstOfEqualExtremes) {
  const Array whole = (noise({7, 9}, DType::u8) % 5).eval();
  for (const Shape& parts : grids()) {
    const Split split(MPI_COMM_WORLD, whole.shape(), {.parts = parts});
    for (const skr_reduction reduction :
         {SKR_REDUCE_SUM, SKR_REDUCE_MAX, SKR_REDUCE_ARGMIN, SKR_REDUCE_ARGMAX, SKR_REDUCE_ANY,
          SKR_REDUCE_ALL, SKR_REDUCE_COUNT}) {
      expect_exact(split, whole, reduction, DType::u8);
    }
    expect_exact(split, whole + 1, SKR_REDUCE_PRODUCT, DType::u64);
  }
}

TEST(Reduction, ANanWinsOrIsSkippedEvenWhereItFillsABlock) {
  const Array whole = noise({12});
  whole[Slice::range(0, 6)] = NAN;
  const Split split(MPI_COMM_WORLD, whole.shape());
  const Array block = block_of(split, whole);
  EXPECT_TRUE(std::isnan(agreed(split.amin(block))));
  EXPECT_TRUE(std::isnan(agreed(split.reduce(SKR_REDUCE_VARIANCE, block, DType::f64))));
  for (const skr_reduction reduction :
       {SKR_REDUCE_FMIN, SKR_REDUCE_ARGMAX, SKR_REDUCE_ARGFMIN, SKR_REDUCE_ARGFMAX}) {
    expect_exact(split, whole, reduction, DType::f64);
  }
}

TEST(Reduction, PassesOverEmptyBlocksAndFollowsTheLibraryOverNoCells) {
  const Array whole = upload({-3.0, -2.0});
  const Split split(MPI_COMM_WORLD, {2});
  for (const skr_reduction reduction : {SKR_REDUCE_MAX, SKR_REDUCE_ARGMAX, SKR_REDUCE_MEAN,
                                        SKR_REDUCE_VARIANCE, SKR_REDUCE_PRODUCT}) {
    expect_exact(split, whole, reduction, DType::f64);
  }
  EXPECT_EQ(agreed(split.reduce(SKR_REDUCE_VARIANCE, block_of(split, whole), DType::f64, 3)),
            variance(whole, {}, 3).item<double>());
  const Split nothing(MPI_COMM_WORLD, {0, 4});
  const Array empty = zeros(nothing.block_shape(), DType::f64);
  EXPECT_EQ(agreed(nothing.sum(empty)), 0);
  EXPECT_TRUE(nothing.all(empty));
  expect_error(SKR_ERROR_SHAPE, "", [&] { nothing.amax(empty); });
}

}  // namespace
}  // namespace ranks
