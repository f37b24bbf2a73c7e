#include "ranks.hpp"

namespace ranks {
namespace {

constexpr std::array boundaries{Boundary::fill, Boundary::wrap, Boundary::symmetric,
                                Boundary::nearest, Boundary::mirror};

void expect_correlation(const Split& split, const Array& whole, const Array& mask,
                        Boundary boundary, const Shape& axes = {}) {
  SCOPED_TRACE(testing::Message() << "boundary " << static_cast<int>(boundary) << ", mask "
                                  << testing::PrintToString(mask.shape()) << ", parts "
                                  << testing::PrintToString(split.parts()));
  const Array block = block_of(split, whole);
  const ConvolveOptions options{Mode::same, boundary, 3, Method::direct};
  EXPECT_TRUE(same_bits(split.correlate(block, mask, boundary, 3, Method::direct, axes),
                        block_of(split, correlate(whole, mask, options, axes))));
  EXPECT_TRUE(same_bits(split.convolve(split.own(block), mask, boundary, 3, Method::direct, axes),
                        block_of(split, convolve(whole, mask, options, axes))));
}

TEST(Correlation, HasOneProcesssBitsUnderEveryBoundaryOnEveryGrid) {
  const Array whole = noise({61, 107}, DType::f32);
  for (const Shape& parts : grids()) {
    const Split split(MPI_COMM_WORLD, whole.shape(), {{1}, {true, false}, parts});
    for (const Boundary boundary : boundaries) {
      expect_correlation(split, whole, noise({5, 4}, DType::f32, 2), boundary);
    }
  }
}

TEST(Correlation, AMaskMayReachPastSeveralBlocksOrTheWholeArray) {
  const Array whole = noise({31, 7});
  const Split split(MPI_COMM_WORLD, whole.shape(), {.parts = {count(), 1}});
  for (const Boundary boundary : boundaries) {
    expect_correlation(split, whole, noise({20}, DType::f64, 2), boundary, {0});
    expect_correlation(split, whole, noise({75}, DType::f64, 2), boundary, {0});
  }
}

TEST(Correlation, TakesSignalsVolumesIntegersAndEmptyBlocks) {
  for (const Boundary boundary : {Boundary::wrap, Boundary::mirror}) {
    expect_correlation(Split(MPI_COMM_WORLD, {5003}), noise({5003}), noise({9}), boundary);
    expect_correlation(Split(MPI_COMM_WORLD, {47, 43, 37}), noise({47, 43, 37}), noise({3, 2, 3}),
                       boundary);
    expect_correlation(Split(MPI_COMM_WORLD, {2, 21}, {.parts = {count(), 1}}),
                       noise({2, 21}, DType::u8), noise({3, 3}, DType::i8), boundary);
  }
}

TEST(Correlation, ByFftHasTheAccuracyOfADirectSum) {
  const Array whole = noise({90, 75});
  const Array mask = noise({15, 15}, DType::f64, 2);
  const Split split(MPI_COMM_WORLD, whole.shape());
  const Array found = split.correlate(block_of(split, whole), mask, Boundary::wrap, 0, Method::fft);
  const Array direct =
      block_of(split, correlate(whole, mask, {Mode::same, Boundary::wrap, 0, Method::direct}));
  EXPECT_LT(amax(abs(found - direct) / direct).item<double>(), 2 * 225 * 0x1p-52);
}

void expect_filters(const Split& split, const Array& whole, const FilterOptions& options) {
  SCOPED_TRACE(testing::Message() << "boundary " << static_cast<int>(options.boundary) << ", parts "
                                  << testing::PrintToString(split.parts()));
  const Array block = block_of(split, whole);
  EXPECT_TRUE(same_bits(split.gaussian_filter(block, {1.3}, options),
                        block_of(split, gaussian_filter_axes(whole, {1.3}, options))));
  EXPECT_TRUE(same_bits(split.box_filter(block, {4, 7}, options),
                        block_of(split, box_filter_axes(whole, {4, 7}, options))));
  EXPECT_TRUE(same_bits(split.sobel_filter(block, options.axes[0], options),
                        block_of(split, sobel_filter_axes(whole, options.axes[0], options))));
}

TEST(Filter, GaussianBoxAndSobelHaveOneProcesssBitsUnderEveryBoundary) {
  const Split split(MPI_COMM_WORLD, {59, 71}, {.halos = {1}});
  for (const Boundary boundary : boundaries) {
    expect_filters(split, noise(split.shape(), DType::f32), {.boundary = boundary, .fill = 2});
    expect_filters(split, noise(split.shape(), DType::u8),
                   {.boundary = boundary, .fill = 2, .type = DType::u8});
  }
}

TEST(Filter, ANarrowPartOfTheLastAxisIsNotTakenForChannels) {
  const Split split(MPI_COMM_WORLD, {13, 11, 7}, {.parts = {1, 1, count()}});
  expect_filters(split, noise(split.shape(), DType::f32), {.axes = {0, 1}});
  const Split picture(MPI_COMM_WORLD, {29, 31, 3}, {.parts = {0, 0, count() % 3 == 0 ? 3 : 1}});
  expect_filters(picture, noise(picture.shape(), DType::f32), {.axes = {0, 1}});
}

TEST(Filter, APartOfANarrowOrTallImageIsSummedAsTheWholeWouldBe) {
  for (const Shape& shape : {Shape{53, 4}, {53, 11}, {21, 4}}) {
    for (const Shape& parts : grids()) {
      const Split split(MPI_COMM_WORLD, shape, {.parts = parts});
      expect_correlation(split, noise(shape, DType::f32), noise({5, 4}, DType::f32, 2),
                         Boundary::fill);
    }
  }
}

// A GPU's order of additions depends on where an output lies in its tile.
TEST(Filter, ABoxOfDoublesHasOneProcesssBitsWhereverABlockStarts) {
  for (const Shape& shape : {Shape{523, 811}, {301, 449, 3}}) {
    const Array whole = noise(shape) / 3;
    const Split split(MPI_COMM_WORLD, shape);
    for (const Boundary boundary : {Boundary::wrap, Boundary::symmetric}) {
      const FilterOptions options{{0, 1}, boundary};
      EXPECT_TRUE(same_bits(split.box_filter(block_of(split, whole), {5, 11}, options),
                            block_of(split, box_filter_axes(whole, {5, 11}, options))));
    }
  }
}

TEST(Filter, OneOfYourOwnGetsAllThatItReaches) {
  const Array whole = noise({43, 39}, DType::u8);
  const Split split(MPI_COMM_WORLD, whole.shape(), {.halos = {1}});
  for (const Boundary boundary : boundaries) {
    const auto clean = [&](const Array& image) {
      return opening(median_filter(image, 3, {.boundary = boundary}), 3, 1, {.boundary = boundary});
    };
    EXPECT_TRUE(same_bits(split.filter(block_of(split, whole), {3}, boundary, clean),
                          block_of(split, clean(whole))));
  }
}

TEST(Filter, TheResultIsANewArray) {
  const Split split(MPI_COMM_WORLD, {12});
  const Array block = full(split.block_shape(), 1.0);
  Array result = split.filter(block, {0}, Boundary::fill, [](const Array& same) { return same; });
  result += 1;
  EXPECT_EQ(split.sum(block).item<double>(), 12);
  EXPECT_EQ(split.sum(result).item<double>(), 24);
}

}  // namespace
}  // namespace ranks
