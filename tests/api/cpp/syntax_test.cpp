// Everyday C++ on arrays: indexing, conditions, printing, and writes that mustn't compile.
#include <array>
#include <iomanip>
#include <span>
#include <sstream>

#include "support/cpp_checks.hpp"

namespace skerry {
namespace {

using test::raises;
using Ints = std::vector<int>;

Array grid() { return upload({0, 1, 2, 3, 4, 5}).reshape({2, 3}); }
Ints ints(const Array& array) { return array.astype(DType::i32).to_vector<int>(); }

template <class... Format>
std::string text(const Array& array, const Format&... format) {
  std::ostringstream out;
  (out << ... << format) << array;
  return out.str();
}

/// How many of these ways to write compile, on an expression of type T.
template <class T>
constexpr int ways_to_write() {
  const auto count = [](auto... compiles) { return (static_cast<int>(compiles) + ...); };
  using std::declval;
  return count(
      requires { declval<T>() += 1; }, requires { declval<T>().assign(1); },
      requires { declval<T>().set(0, 1); }, requires { declval<T>()[0] = 1; },
      requires { declval<T>()(0, 0) *= 2; }, requires { declval<T>().slice({0}) += 1; },
      requires { declval<T>().transpose().reshape({1})[0] = 1; },
      requires { scatter(declval<T>(), Array(), 1); },
      requires { scatter_add(declval<T>(), Array(), 1); });
}

template <class... T>
constexpr bool are_read_only = ((ways_to_write<T>() == 0) && ...);

[[maybe_unused]] const Array* const some = nullptr;
static_assert(ways_to_write<Array&>() == 9 && ways_to_write<decltype(some->transpose())>() == 9 &&
              ways_to_write<decltype((*some)[0])>() == 9);
static_assert(are_read_only<decltype(gather(*some, *some)), decltype(compress(*some, *some)),
                            decltype(real(*some)), decltype(*some + 1), decltype(sum(*some)),
                            decltype(roll(*some, 1, 0)), decltype(some->astype(DType::f32)),
                            decltype(some->to(Device::cpu)), decltype(concatenate({*some}))>);
static_assert(!std::is_assignable_v<Subarray&, Array> && !std::is_swappable_v<Subarray>);
static_assert(!std::is_convertible_v<double, Slice> && !std::is_convertible_v<Array, double>);

TEST(CppSyntax, AResultInAVariableCanBeWrittenToAndReleased) {
  auto picked = gather(grid(), upload({5, 0}));
  picked += 1;
  EXPECT_EQ(ints(picked), (Ints{6, 1}));
  EXPECT_EQ(ints(Array::adopt((picked * 2).release())), (Ints{12, 2}));
}

TEST(CppSyntax, IndicesReadAndWrite) {
  const Array a = grid();
  EXPECT_EQ(a(1, 2).item<int>(), 5);
  EXPECT_EQ(static_cast<double>(a[-1][0]), 3);
  EXPECT_EQ(ints((a * 2)(Slice::all(), size_t{1})), (Ints{2, 8}));
  a(0, 0) = 7;
  a[1][2] += 10;
  a(Slice::all(), 1) = a(Slice::all(), 0) * 2;
  EXPECT_EQ(ints(a), (Ints{7, 14, 2, 3, 6, 15}));
  a[0] = a[1];
  EXPECT_EQ(ints(a), (Ints{3, 6, 15, 3, 6, 15}));
  EXPECT_TRUE(raises([&] { a(2, 0) = 1; }, SKR_ERROR_INDEX));
  EXPECT_TRUE(raises([&] { a(0, 0, Slice::from(0)) = 1; }, SKR_ERROR_INDEX, "too many"));
}

TEST(CppSyntax, RangesPickWhatALoopWould) {
  constexpr int extent = 5;
  const Array a = sequence({extent}, 0);
  for (const int step : {-3, -2, -1, 1, 2, 7}) {
    for (int start = -extent; start < extent; ++start) {
      const auto loop = [&](int stop) {
        Ints found;
        for (int i = (start + extent) % extent; step > 0 ? i < stop : i > stop; i += step) {
          found.push_back(i);
        }
        return found;
      };
      EXPECT_EQ(ints(a[Slice::from(start, step)]), loop(step > 0 ? extent : -1));
      for (int stop = -extent; stop <= extent; ++stop) {
        EXPECT_EQ(ints(a[Slice::range(start, stop, step)]), loop(stop < 0 ? stop + extent : stop));
      }
    }
  }
  EXPECT_EQ(a[Slice::from(extent)].size(), 0);
  EXPECT_EQ(a[Slice::from(extent)][Slice::from(-1, -1)].size(), 0);
  EXPECT_EQ(grid()(Slice::new_axis(), 1, Slice::from(1)).shape(), (Shape{1, 2}));
  EXPECT_TRUE(raises([&] { a[Slice::range(0, 6)]; }, SKR_ERROR_INDEX, "6 is out of range"));
  EXPECT_TRUE(raises([&] { a[Slice::from(-6)]; }, SKR_ERROR_INDEX, "-6 is out of range"));
  EXPECT_TRUE(raises([&] { a[Slice::from(0, 0)]; }, SKR_ERROR_ARGUMENT, "step"));
}

TEST(CppSyntax, ShapesHaveSingleAndOpenExtents) {
  const Array a = grid();
  EXPECT_EQ(a.shape(0), 2);
  EXPECT_EQ(a.shape(-1), 3);
  EXPECT_TRUE(raises([&] { a.shape(2); }, SKR_ERROR_INDEX, "2 is not an axis for shape [2, 3]"));
  EXPECT_EQ(a.reshape({-1, 2}).shape(), (Shape{3, 2}));
  EXPECT_EQ(zeros({0, 4}, DType::f32).reshape({2, -1}).shape(), (Shape{2, 0}));
  EXPECT_TRUE(raises([&] { a.reshape({-1, -1}).size(); }, SKR_ERROR_SHAPE, "only one"));
  for (const int64_t other : {4, 0, -2}) {
    EXPECT_TRUE(raises([&] { a.reshape({-1, other}).size(); }, SKR_ERROR_SHAPE, "6 elements"));
  }
}

TEST(CppSyntax, MasksCombineAndOneElementIsACondition) {
  const Array a = grid();
  EXPECT_EQ(ints(a > 1 && a < 4), (Ints{0, 0, 1, 1, 0, 0}));
  EXPECT_EQ(ints(a < 1 || a > 4), (Ints{1, 0, 0, 0, 0, 1}));
  EXPECT_EQ(ints(a && a * 0.25 - 1), (Ints{0, 1, 1, 1, 0, 1}));
  EXPECT_TRUE(all(a >= 0) && !any(a > 5));
  EXPECT_TRUE(mean(a) - 2);
  EXPECT_FALSE(amax(a) < 5);
  const bool has_third_row = a.shape(0) > 2;
  EXPECT_FALSE(has_third_row && all(a[2] > 0));
  EXPECT_TRUE(raises([&] { static_cast<void>(a > 1 ? 1 : 0); }, SKR_ERROR_SHAPE, "all or any"));
}

TEST(CppSyntax, AnItemConvertsUnlessThatChangesItsKindOrWraps) {
  EXPECT_EQ(sum(upload({0.5F, 2.F})).item<double>(), 2.5);
  EXPECT_EQ(upload({true}).item<double>(), 1);
  EXPECT_EQ(sum(grid()).item<int>(), 15);
  EXPECT_EQ(upload({-128}).item<int8_t>(), -128);
  EXPECT_EQ(upload({3}).item<std::complex<float>>(), 3.F);
  EXPECT_EQ(upload({UINT64_MAX}).item<double>(), 0x1p64);
  EXPECT_TRUE(raises([] { upload({UINT64_MAX}).item<int64_t>(); }, SKR_ERROR_TYPE, "doesn't fit"));
  EXPECT_TRUE(raises([] { upload({-1}).item<size_t>(); }, SKR_ERROR_TYPE, "-1 doesn't fit in u64"));
  EXPECT_TRUE(raises([] { upload({128}).item<int8_t>(); }, SKR_ERROR_TYPE, "doesn't fit"));
  EXPECT_TRUE(raises([] { upload({2.5}).item<int>(); }, SKR_ERROR_TYPE, "astype"));
  EXPECT_TRUE(raises([] { upload({std::complex(1., 1.)}).item<double>(); }, SKR_ERROR_TYPE));
}

TEST(CppSyntax, SpansAndConstMemoryAreUploadedAndWrapped) {
  std::array values{1, 2, 3};
  const Array copy = upload(std::span(values).last(2));
  const Array fixed = wrap(std::as_const(values));
  const Array before = fixed * 2;
  wrap(std::span(values)) += 10;
  EXPECT_EQ(values, (std::array{11, 12, 13}));
  EXPECT_EQ(ints(copy), (Ints{2, 3}));
  EXPECT_EQ(ints(before), (Ints{2, 4, 6}));
  EXPECT_EQ(ints(fixed), (Ints{11, 12, 13}));
  EXPECT_FALSE(fixed.writable());
  EXPECT_THROW(fixed[0] = 0, Error);
  EXPECT_EQ(ints(wrap(std::as_const(values).data(), {2}, Device::cpu, {2})), (Ints{11, 13}));
  EXPECT_EQ(wrap(std::span<const int>()).size(), 0);
  static_assert(detail::owns_elements<Ints> && detail::owns_elements<const std::array<int, 1>> &&
                !detail::owns_elements<std::span<const int>>);
}

TEST(CppSyntax, ArraysPrintAsNestedListsInTheStreamsFormat) {
  EXPECT_EQ(text(grid().astype(DType::i8) - 1, std::setw(2)), "[[-1,  0,  1],\n [ 2,  3,  4]]");
  EXPECT_EQ(text(grid().reshape({2, 1, 3})), "[[[0, 1, 2]],\n\n [[3, 4, 5]]]");
  EXPECT_EQ(text(mean(grid()), std::fixed, std::setprecision(2)), "2.50");
  EXPECT_EQ(text(grid()[0] > 1, std::boolalpha), "[false, false, true]");
  EXPECT_EQ(text(upload({std::complex(1.F, -2.F)})), "[(1,-2)]");
  EXPECT_EQ(text(upload({UINT64_MAX})), "[18446744073709551615]");
  EXPECT_EQ(text(zeros({1 << 20, 0}, DType::f32)), "[]");
}

TEST(CppSyntax, ALargeArrayPrintsOnlyItsEdges) {
  EXPECT_EQ(text(sequence({2, 1000}, 0)),
            "[[0, 1, 2, ..., 997, 998, 999],\n [1000, 1001, 1002, ..., 1997, 1998, 1999]]");
  EXPECT_EQ(text(full({int64_t{1} << 40, 1}, 7) + 1),
            "[[8],\n [8],\n [8],\n ...,\n [8],\n [8],\n [8]]");
}

}  // namespace
}  // namespace skerry
