// Writing a convolution to an array that already exists.
#include <algorithm>

#include "support/sliding.hpp"

namespace test {
namespace {

/// An array over memory of the caller's, which a kernel writes directly.
class Wrapped {
 public:
  explicit Wrapped(const Grid& contents)
      : memory_(allocate(count_of(contents.shape) * bytes_of(contents.dtype))),
        array_(Value::wrap(contents.dtype, contents.shape, {}, memory_)) {
    array_.assign(contents.upload());
  }
  Wrapped(const Wrapped&) = delete;
  ~Wrapped() { EXPECT_EQ(skr_memory_free(memory_), SKR_OK); }

  const Value& array() const { return array_; }

 private:
  void* memory_;
  Value array_;
};

class ConvolutionsInto : public testing::TestWithParam<MaskCase> {
 protected:
  static constexpr int64_t rows = 45;
  static constexpr int64_t columns = 140;

  skr_dtype dtype_ = GetParam().dtype;
  Sliding sliding_{any_image(dtype_, {2, rows, columns}), GetParam().masks(), GetParam().method(),
                   SKR_MODE_SAME};
};

TEST_P(ConvolutionsInto, WriteAViewAndNothingAroundIt) {
  constexpr Number guard = 12345;
  const Shape outer{2, rows + 2, 2 * columns + 4};
  const Grid guards{dtype_, outer, Numbers(count_of(outer), guard)};
  for (const skr_slice part : {range(4, columns), range(1, columns), range(1, columns, 2)}) {
    const Wrapped wrapped(guards);
    for (const Value& whole : {wrapped.array(), guards.upload()}) {
      const Value into = slice(whole, {whole_axis, range(1, rows), part});
      EXPECT_TRUE(sliding_.gives(sliding_.run(into)))
          << "from " << part.start << " by " << part.step;
      EXPECT_EQ(std::ranges::count(numbers_in(whole), guard), count_of(outer) - 2 * rows * columns);
    }
  }
}

TEST_P(ConvolutionsInto, ReadTheImageBeforeOverwritingIt) {
  std::vector<Value> masks(sliding_.masks.size());
  std::ranges::transform(sliding_.masks, masks.begin(), &Grid::upload);
  const Wrapped wrapped(sliding_.image);
  for (const Value& image : {wrapped.array(), sliding_.image.upload()}) {
    const Value pending = image * 1.0;
    sliding_.run(image, masks, image);
    EXPECT_TRUE(sliding_.gives(image));
    EXPECT_TRUE(holds(pending, sliding_.image));
  }
}

INSTANTIATE_TEST_SUITE_P(All, ConvolutionsInto,
                         testing::Values(MaskCase{SKR_F32, {3, 3}}, MaskCase{SKR_F64, {15, 15}},
                                         MaskCase{SKR_F32, {15, 15}, Way::Fft},
                                         MaskCase{SKR_F64, {2, 1100}, Way::Fft},
                                         MaskCase{SKR_F32, {3, 3}, Way::Separable},
                                         MaskCase{SKR_F64, {66, 3}, Way::Separable}),
                         testing::PrintToStringParamName());

TEST(ConvolutionInto, CastsAndNeedsNoResultHandle) {
  const Value into = Value::full({2, 7}, 0, SKR_I16);
  const skr_convolve_options options{sizeof options, into, SKR_MODE_VALID, 0, 0, 0, 0};
  ok(skr_correlate2d(Value::of({4, 9}, ramp(36, 1)), Value::of({3, 3}, ramp(9, 3)), &options,
                     nullptr));
  EXPECT_EQ(into.read<int16_t>().back(), 1806);
}

TEST(ConvolutionInto, RefusesAWrongShapeOrABroadcastAndLeavesItAlone) {
  const Sliding sliding{any_image(SKR_F64, {4, 9}), {any_image(SKR_F64, {3, 3})}};
  const Value row = Value::of(ramp(7));
  EXPECT_TRUE(throws([&] { sliding.run(row); }, SKR_ERROR_SHAPE, {"[2, 7]", "[7]"}));
  EXPECT_THROW(sliding.run(broadcast(row, {2, 7})), Failure);
  EXPECT_EQ(row.doubles(), ramp(7));
}

}  // namespace
}  // namespace test
