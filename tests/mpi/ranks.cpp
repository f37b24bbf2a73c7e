#include "ranks.hpp"

#include <algorithm>
#include <cstring>

namespace ranks {
namespace {

size_t bytes_of(DType type) {
  return static_cast<size_t>(detail::bits_of(type)) / (detail::is_complex(type) ? 4 : 8);
}

std::string bits_in(const Array& array) {
  std::string bits(static_cast<size_t>(array.size()) * bytes_of(array.dtype()), '\0');
  check(skr_array_download(array.handle(), bits.data(), std::ssize(bits)));
  return bits;
}

}  // namespace

int rank() {
  int number = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &number);
  return number;
}

int count() {
  int number = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &number);
  return number;
}

Array noise(const Shape& shape, DType type, uint64_t seed) {
  return random_uniform(shape, type, seed, 0, Device::cpu).eval().to(Device::automatic).eval();
}

Array block_of(const Split& split, const Array& whole) {
  const Shape shape = split.shape();
  const Shape start = split.block_start();
  const Shape extents = split.block_shape();
  const std::string all = bits_in(whole);
  const size_t size = bytes_of(whole.dtype());
  size_t cells = 1;
  for (const int64_t extent : extents) {
    cells *= static_cast<size_t>(extent);
  }
  std::string picked(cells * size, '\0');
  for (size_t cell = 0; cell < cells; ++cell) {
    int64_t position = 0;
    int64_t stride = 1;
    auto rest = static_cast<int64_t>(cell);
    for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
      position += (start[axis] + rest % extents[axis] + shape[axis]) % shape[axis] * stride;
      rest /= extents[axis];
    }
    std::memcpy(&picked[cell * size], &all[static_cast<size_t>(position) * size], size);
  }
  return detail::array_of(skr_array_upload, static_cast<skr_dtype>(whole.dtype()),
                          detail::count_of(extents), extents.data(), picked.data(),
                          SKR_DEVICE_DEFAULT);
}

testing::AssertionResult same_bits(const Array& found, const Array& expected) {
  if (found.shape() != expected.shape() || found.dtype() != expected.dtype()) {
    return testing::AssertionFailure()
           << "rank " << rank() << " has " << detail::text_of(found.shape()) << " of "
           << to_string(found.dtype()) << ", not " << detail::text_of(expected.shape()) << " of "
           << to_string(expected.dtype());
  }
  const std::string first = bits_in(found);
  const std::string second = bits_in(expected);
  if (first == second) {
    return testing::AssertionSuccess();
  }
  const auto byte = static_cast<size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
  return testing::AssertionFailure()
         << "rank " << rank() << " differs from element " << byte / bytes_of(found.dtype())
         << " of " << detail::text_of(found.shape());
}

void expect_error(skr_status status, const std::string& words, const std::function<void()>& call) {
  Error caught(SKR_OK, "no error");
  try {
    call();
  } catch (const Error& error) {
    caught = error;
  }
  EXPECT_EQ(caught.status(), status) << "on rank " << rank() << ": " << caught.what();
  EXPECT_THAT(caught.what(), testing::HasSubstr(words)) << "on rank " << rank();
  std::string first = caught.what();
  first.resize(1000);
  MPI_Bcast(first.data(), 1000, MPI_CHAR, 0, MPI_COMM_WORLD);
  EXPECT_STREQ(caught.what(), first.c_str());
}

std::vector<Shape> grids() {
  std::vector<Shape> all;
  for (int64_t rows = 1; rows <= count(); ++rows) {
    if (count() % rows == 0) {
      all.push_back({rows, count() / rows});
    }
  }
  return all;
}

}  // namespace ranks
