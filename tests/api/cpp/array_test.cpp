#include <cmath>

#include "support/cpp_checks.hpp"

namespace skerry {
namespace {

using test::raises;
using Ints = std::vector<int>;
using Longs = std::vector<int64_t>;
using Doubles = std::vector<double>;

Array grid() { return upload(Ints{0, 1, 2, 3, 4, 5}).reshape({2, 3}); }
Ints ints(const Array& array) { return array.to_vector<int>(); }
Longs longs(const Array& array) { return array.to_vector<int64_t>(); }
Doubles doubles(const Array& array) { return array.to_vector<double>(); }

static_assert(std::is_nothrow_move_constructible_v<Array> && std::is_nothrow_destructible_v<Array>);
static_assert(!std::is_assignable_v<Array, const Array&>, "assigning to a view must not compile");

TEST(CppArrays, ReadAndWriteSingleElements) {
  const Array array = grid();
  array.set(4, array.get<int>(2) + 10);
  EXPECT_EQ(ints(array), (Ints{0, 1, 2, 3, 12, 5}));
  EXPECT_THROW(array.set(0, 1.5), Error);
}

TEST(CppArrays, DescribeThemselves) {
  const Array array = grid().to(Device::cpu);
  EXPECT_EQ(array.dtype(), DType::i32);
  EXPECT_EQ(array.device(), Device::cpu);
  EXPECT_EQ(array.shape(), (Shape{2, 3}));
  EXPECT_EQ(array.strides(), (Longs{3, 1}));
  EXPECT_EQ(array.rank(), 2);
  EXPECT_EQ(array.size(), 6);
  EXPECT_TRUE(array.writable());
  EXPECT_FALSE(array.broadcast({2, 2, 3}).writable());
}

TEST(CppArrays, CopiesShareElementsAndEachReleasesItsOwnHandle) {
  const int64_t before = stats().live_bytes;
  {
    Array first = upload(Ints{1, 2});
    Array second;
    second = first;
    const Array separate = first.copy();
    const skr_array old = first.handle();
    second.assign(7);
    EXPECT_EQ(ints(first), (Ints{7, 7}));
    first = Array();
    EXPECT_EQ(skr_eval(old), SKR_ERROR_HANDLE);
    EXPECT_TRUE(raises([&] { first.size(); }, SKR_ERROR_HANDLE));
    EXPECT_EQ(ints(Array::adopt(second.release())), (Ints{7, 7}));
    EXPECT_EQ(second.handle(), 0U);
    EXPECT_EQ(ints(separate), (Ints{1, 2}));
  }
  EXPECT_EQ(stats().live_bytes, before);
}

TEST(CppArrays, ADestructorSurvivesAHandleThatIsAlreadyGone) {
  EXPECT_NO_THROW(check(skr_array_release(grid().handle())));
}

TEST(CppArrays, AreReadOnlyAsTheirOwnTypeAndSize) {
  const std::vector<bool> flags{true, false, true};
  EXPECT_EQ(upload(flags).to_vector<bool>(), flags);
  EXPECT_EQ(ints(upload(Ints{})), Ints{});
  EXPECT_EQ(grid().slice({1, -1}).item<int>(), 5);
  EXPECT_TRUE(raises([] { grid().to_vector<float>(); }, SKR_ERROR_TYPE, "i32, not f32"));
  EXPECT_TRUE(raises([] { grid().item<int>(); }, SKR_ERROR_SHAPE, "not 6"));
  Ints room(5);
  EXPECT_TRUE(raises([&] { grid().download(room.data(), 5); }, SKR_ERROR_ARGUMENT, "24 bytes"));
}

TEST(CppArrays, ViewsPickTheRightElementsAndCanBeWritten) {
  const Array array = grid();
  EXPECT_EQ(ints(array.slice({Slice::all(), Slice::counted(2, 2, -2)})), (Ints{2, 0, 5, 3}));
  EXPECT_EQ(array.slice({Slice::new_axis(), 0}).shape(), (Shape{1, 3}));
  EXPECT_EQ(ints(array.transpose()), (Ints{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(array.reshape({1, 2, 3}).transpose({1, 2, 0}).shape(), (Shape{2, 3, 1}));
  EXPECT_THROW(static_cast<void>(array.transpose({})), Error);
  EXPECT_EQ(ints(array.diagonal(1)), (Ints{1, 5}));
  array.slice({1}) += array.slice({0});
  array.slice({0, 0}).assign(9);
  EXPECT_EQ(ints(array), (Ints{9, 1, 2, 3, 5, 7}));
  EXPECT_TRUE(raises([&] { array.slice({2}).eval(); }, SKR_ERROR_INDEX, "2"));
}

TEST(CppArrays, WrapAndLendMemory) {
  Ints memory{1, 2, 3, 4};
  Array wrapped = wrap(memory.data(), {2}, Device::cpu, {2});
  wrapped *= 10;
  EXPECT_EQ(memory, (Ints{10, 2, 30, 4}));
  EXPECT_EQ(ints(wrap(memory.data(), {2, 2}, Device::cpu)), memory);
  EXPECT_TRUE(raises([&] { wrap(memory.data(), {2, 2}, Device::cpu, {1}); }, SKR_ERROR_SHAPE));

  const Array array = upload(memory.data(), {1, 2}, Device::cpu);
  Borrow<int>(array).data()[1] = 5;
  EXPECT_EQ(ints(array), (Ints{10, 5}));
  EXPECT_EQ(*Borrow<const int>(array.broadcast({2, 2})).data(), 10);
  EXPECT_TRUE(raises([&] { const Borrow<float> loan(array); }, SKR_ERROR_TYPE));
}

TEST(CppArrays, AreMadeFromRules) {
  EXPECT_EQ(ints(full({2}, 3)), (Ints{3, 3}));
  EXPECT_EQ(doubles(zeros({2}, DType::f64)), (Doubles{0, 0}));
  EXPECT_EQ(ints(sequence({3}, 5, -2)), (Ints{5, 3, 1}));
  EXPECT_EQ(doubles(linspace(1, 2, 3)), (Doubles{1, 1.5, 2}));
  EXPECT_EQ(doubles(eye(2, 3, 1)), (Doubles{0, 1, 0, 0, 0, 1}));
  EXPECT_EQ(doubles(concatenate({grid(), full({2, 1}, 0.5)}, 1)),
            (Doubles{0, 1, 2, 0.5, 3, 4, 5, 0.5}));

  const Doubles uniform = doubles(random_uniform({100}, DType::f64, 7));
  const Doubles normal = doubles(random_normal({100}, DType::f64, 7));
  EXPECT_EQ(random_uniform({}, DType::f64, 7, 99).item<double>(), uniform.back());
  EXPECT_GE(*std::min_element(uniform.begin(), uniform.end()), 0);
  EXPECT_LT(*std::min_element(normal.begin(), normal.end()), 0);
}

TEST(CppArrays, RollAndPad) {
  EXPECT_EQ(ints(roll(grid(), 1, -1)), (Ints{2, 0, 1, 5, 3, 4}));
  EXPECT_EQ(ints(pad(grid(), {0, 1}, {1, 0})), (Ints{0, 0, 1, 2, 0, 3, 4, 5, 0, 0, 0, 0}));
  const Array row = upload(Ints{1, 2, 3});
  EXPECT_EQ(ints(pad(row, {2}, {1}, Boundary::mirror)), (Ints{3, 2, 1, 2, 3, 2}));
  EXPECT_EQ(ints(pad(row, 1, Boundary::fill, 7.5)), (Ints{7, 1, 2, 3, 7}));
  EXPECT_EQ(ints(pad(row, 1, Boundary::fill, sum(row))), (Ints{6, 1, 2, 3, 6}));
  EXPECT_EQ(pad(grid(), 2).shape(), (Shape{6, 7}));
  EXPECT_EQ(pad(full({}, 4), 2).item<int>(), 4);

  EXPECT_TRUE(raises([&] { roll(row, 1, 1); }, SKR_ERROR_INDEX));
  EXPECT_TRUE(raises([] { pad(grid(), {1, 1}, {1}); }, SKR_ERROR_SHAPE, "2 widths"));
  EXPECT_TRUE(raises([&] { pad(row.astype(DType::u8), 1, Boundary::fill, 256); },
                     SKR_ERROR_ARGUMENT, "256 doesn't fit"));
}

TEST(CppArrays, HeldBackWorkIsDoneByTheNextWait) {
  const Array doubled = (grid() * 2).eval_later();
  synchronize();
  EXPECT_EQ(test::passes([&] { doubled.eval(); }), 0);
  EXPECT_EQ(ints(doubled), (Ints{0, 2, 4, 6, 8, 10}));
  EXPECT_TRUE(raises([] { Array().eval_later(); }, SKR_ERROR_HANDLE));
}

TEST(CppReductions, TakeAxesAndWidenTotals) {
  const Array array = grid();
  EXPECT_EQ(sum(array).item<int64_t>(), 15);
  EXPECT_EQ(longs(sum(array, 0)), (Longs{3, 5, 7}));
  EXPECT_EQ(sum(array, {0, 1}).shape(), Shape{});
  EXPECT_EQ(sum(array, Longs{}).shape(), (Shape{2, 3}));
  EXPECT_EQ(sum(array, Axes(1).kept()).shape(), (Shape{2, 1}));
  EXPECT_EQ(sum(upload(std::vector<uint8_t>{200, 200})).item<uint64_t>(), 400U);
  EXPECT_EQ(longs(product(array, 1)), (Longs{0, 60}));
  EXPECT_EQ(longs(cumulative_sum(array, 1)), (Longs{0, 1, 3, 3, 7, 12}));
  EXPECT_EQ(longs(cumulative_product(array, 1)), (Longs{0, 0, 0, 3, 12, 60}));
  EXPECT_EQ(mean(array).item<double>(), 2.5);
  EXPECT_EQ(doubles(variance(array, 0, 1)), (Doubles{4.5, 4.5, 4.5}));
  EXPECT_EQ(doubles(stddev(array, 0)), (Doubles{1.5, 1.5, 1.5}));
  EXPECT_TRUE(any(array).item<bool>());
  EXPECT_FALSE(all(array).item<bool>());
  EXPECT_EQ(count_nonzero(array).item<int64_t>(), 5);
}

TEST(CppReductions, FindExtremesWithAndWithoutNan) {
  const Array array = upload(Doubles{2, 1, 3, 6, NAN, 5}).reshape({2, 3});
  const Array row = array.slice({0});
  EXPECT_EQ(amin(row).item<double>(), 1);
  EXPECT_EQ(amax(row).item<double>(), 3);
  EXPECT_TRUE(std::isnan(amin(array).item<double>()));
  EXPECT_TRUE(std::isnan(amax(array).item<double>()));
  EXPECT_EQ(doubles(nanmin(array, 1)), (Doubles{1, 5}));
  EXPECT_EQ(doubles(nanmax(array, 1)), (Doubles{3, 6}));
  EXPECT_EQ(longs(argmin(array, 1)), (Longs{1, 1}));
  EXPECT_EQ(longs(argmax(array, 1)), (Longs{2, 1}));
  EXPECT_EQ(longs(nanargmin(array, 1)), (Longs{1, 2}));
  EXPECT_EQ(longs(nanargmax(array, 1)), (Longs{2, 0}));
}

TEST(CppArrays, AreSortedMultipliedAndSelectedFrom) {
  EXPECT_EQ(ints(sort(upload(Ints{3, 1, 2}))), (Ints{1, 2, 3}));
  EXPECT_EQ(longs(argsort(upload(Ints{3, 1, 2}))), (Longs{1, 2, 0}));
  EXPECT_EQ(doubles(matmul(grid(), upload(Doubles{0, 0.5, 1}))), (Doubles{2.5, 7}));

  const Array array = grid();
  const Array indices = upload(Ints{2, 0});
  EXPECT_EQ(ints(gather(array, indices)), (Ints{2, 0}));
  EXPECT_EQ(ints(gather(array, indices, 1)), (Ints{2, 0, 5, 3}));
  EXPECT_EQ(longs(where(array > 3)), (Longs{4, 5}));
  EXPECT_EQ(where(array > 3, DType::i32).to_vector<int32_t>(), (std::vector{4, 5}));
  scatter(array, indices, -1, 1);
  EXPECT_EQ(ints(compress(array, array > 0)), (Ints{1, 4}));
}

TEST(CppConvolution, PassesEveryOption) {
  const Array image = upload(Doubles{1, 2, 3}).reshape({1, 3});
  const Array row = upload(Doubles{1, 0, 10});
  const Array mask = row.reshape({1, 3});
  const Array two = upload(Doubles{2});
  EXPECT_EQ(doubles(correlate2d(image, mask)), (Doubles{10, 20, 31, 2, 3}));
  EXPECT_EQ(doubles(convolve2d(image, mask, {Mode::valid})), Doubles{13});
  EXPECT_EQ(doubles(correlate2d(image, mask, {Mode::same, Boundary::wrap})), (Doubles{23, 31, 12}));
  EXPECT_EQ(doubles(correlate2d_separable(image, two, row, {Mode::valid})), Doubles{62});
  EXPECT_EQ(doubles(convolve2d_separable(image, two, row, {Mode::valid})), Doubles{26});

  ConvolveOptions options{Mode::same, Boundary::fill, 5, Method::direct, zeros({1, 3}, DType::f64)};
  correlate2d(image, mask, options);
  EXPECT_EQ(doubles(options.into), (Doubles{25, 31, 52}));
  options.method = Method::fft;
  EXPECT_THROW(correlate2d_separable(image, two, row, options), Error);
}

TEST(CppConvolution, FiltersReflectAtTheEdgesByDefault) {
  const Array image = upload(Doubles{2, 4, 8}).reshape({1, 3});
  EXPECT_EQ(doubles(box_filter(image, 1, 2)), (Doubles{2, 3, 6}));
  EXPECT_EQ(doubles(box_filter(image, 1, 2, Boundary::fill, 10)), (Doubles{6, 3, 6}));
  EXPECT_EQ(doubles(sobel_filter(image, 1)), (Doubles{8, 24, 16}));
  const double side = std::exp(-0.5);
  EXPECT_NEAR(doubles(gaussian_filter(image, 1, 1))[0], (2 + 6 * side) / (1 + 2 * side), 1e-12);
}

TEST(CppConvolution, MasksAndFiltersTakeAxes) {
  const Array image = upload(Doubles{2, 4, 8}).reshape({3, 1});
  const Array mask = upload(Doubles{1, 10});
  EXPECT_EQ(doubles(correlate(image, mask, {.mode = Mode::valid}, {0})), (Doubles{42, 84}));
  EXPECT_EQ(doubles(convolve(image, mask)), (Doubles{2, 20, 4, 40, 8, 80}));
  EXPECT_EQ(doubles(box_filter_axes(image, {2}, {.axes = {0}})), (Doubles{2, 3, 6}));
  EXPECT_EQ(doubles(sobel_filter_axes(image, 0, {.axes = {0}})), (Doubles{2, 6, 4}));
  EXPECT_EQ(doubles(gaussian_filter_axes(image, {0.5, 0}, {.type = DType::u8}).astype(DType::f64)),
            (Doubles{2, 4, 8}));
  EXPECT_THROW(box_filter_axes(image, {2, 2, 2}, {}), Error);
}

}  // namespace
}  // namespace skerry
