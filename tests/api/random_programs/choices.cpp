#include "api/random_programs/choices.hpp"

#include <cstdlib>

namespace test {
namespace {

uint64_t number_in(const char* variable, uint64_t unset) {
  const char* digits = std::getenv(variable);
  return digits == nullptr ? unset : std::stoull(digits);
}

constexpr std::array<int64_t, 35> awkward_extents{
    1,   2,   3,   4,   5,    7,    9,    13,   17,    23,    31,    33,
    37,  63,  64,  65,  67,   127,  128,  129,  131,   255,   257,   300,
    511, 512, 513, 515, 1025, 1100, 1543, 4099, 20011, 70001, 200003};

}  // namespace

std::vector<uint64_t> Batches::seeds(int batch) const {
  const auto cases = static_cast<uint64_t>(count);
  const uint64_t first = number_in("SKERRY_TEST_SEED", 0);
  const uint64_t programs = number_in("SKERRY_TEST_PROGRAMS",
                                      default_device() == SKR_DEVICE_CPU ? programs_on_cpu : cases);
  std::vector<uint64_t> seeds;
  for (uint64_t seed = first; seed - first < programs; ++seed) {
    if (static_cast<int>(seed % cases) == batch) {
      seeds.push_back(seed);
    }
  }
  return seeds;
}

std::string how_to_repeat(uint64_t seed) {
  const testing::TestInfo& info = *testing::UnitTest::GetInstance()->current_test_info();
  return "SKERRY_TEST_SEED=" + std::to_string(seed) +
         " SKERRY_TEST_PROGRAMS=1 api_tests --gtest_filter=" + info.test_suite_name() + "." +
         info.name();
}

skr_dtype Choices::usual_dtype() {
  return chance(3) ? one_of(all_dtypes) : one_of<skr_dtype>({SKR_F32, SKR_F64});
}

skr_dtype Choices::usual_number() {
  const skr_dtype dtype = usual_dtype();
  return dtype == SKR_BOOL ? SKR_I32 : dtype;
}

Shape Choices::awkward_shape(size_t rank) {
  int64_t most = one_of({250, 1500, 1500, 6000, 6000, 6000, 25'000, 25'000, 25'000, 100'000});
  int64_t narrowest = rank > 1 && most > 1500 && chance(2) ? 5 : 1;
  int64_t shortest_row = 1;
  if (chance(24)) {
    most = rank == 3 ? 900'000 : 300'000;
    narrowest = rank < 3 ? 63 : rank == 3 ? 17 : 5;
    shortest_row = rank < 4 && chance(2) ? 1025 : 129;
  }
  while (true) {
    Shape shape(rank);
    double count = 1;
    for (int64_t& extent : shape) {
      extent = one_of(awkward_extents);
      count *= static_cast<double>(extent);
    }
    const auto limit = static_cast<double>(most);
    if (count <= limit && (most <= 250 || count > limit / 6) &&
        std::ranges::min(shape) >= narrowest && shape.back() >= shortest_row) {
      return shape;
    }
  }
}

Shape Choices::any_order(size_t rank) {
  Shape axes = all_axes(rank);
  shuffle(axes);
  return axes;
}

skr_slice Choices::any_range(int64_t extent, int64_t count) {
  const int64_t step = count > 1 && chance(3) ? between(1, (extent - 1) / (count - 1)) : 1;
  const int64_t reach = std::max<int64_t>(count - 1, 0) * step;
  const int64_t start = between(0, std::max<int64_t>(extent - 1 - reach, 0));
  return chance(4) ? range(start + reach, count, -step) : range(start, count, step);
}

Slices Choices::any_slices(const Shape& shape) {
  Slices slices;
  for (const int64_t extent : shape) {
    if (shape.size() < 4 && chance(12)) {
      slices.push_back(new_axis);
    }
    if (extent > 0 && chance(8)) {
      slices.push_back(at(between(0, extent - 1)));
    } else if (chance(3)) {
      slices.push_back(whole_axis);
    } else {
      const int64_t fewest = chance(3) ? (extent + 6) / 7 : (extent + 1) / 2;
      slices.push_back(any_range(extent, chance(60) ? 0 : between(fewest, extent)));
    }
  }
  return slices;
}

const OpCase& Choices::any_operation(skr_dtype dtype) {
  while (true) {
    const OpCase& row = chance(2) ? op_cases()[bits() % 4] : one_of(op_cases());
    // These two would show the sign of a NaN, which is unspecified.
    if (row.accepts(dtype) && row.op != SKR_OP_SIGNBIT && row.op != SKR_OP_COPYSIGN) {
      return row;
    }
  }
}

}  // namespace test
