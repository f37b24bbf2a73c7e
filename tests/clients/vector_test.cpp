#include "Vector.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <climits>
#include <cmath>
#include <functional>
#include <numeric>
#include <thread>

#include "process.hpp"
#include "skerry/skerry.h"

namespace clients {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Doubles = std::vector<double>;

int bytes_of(const Doubles& values) { return static_cast<int>(values.size() * sizeof(double)); }

Doubles counting(int count, double first = 1) {
  Doubles values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

Doubles correlate_by_hand(const Doubles& image, int columns, const Doubles& mask,
                          int mask_columns) {
  const int rows = static_cast<int>(image.size()) / columns;
  const int mask_size = static_cast<int>(mask.size());
  Doubles result;
  for (int y = 0; y + mask_size / mask_columns <= rows; ++y) {
    for (int x = 0; x + mask_columns <= columns; ++x) {
      double& sum = result.emplace_back();
      for (int k = 0; k < mask_size; ++k) {
        sum += mask[k] * image[(y + k / mask_columns) * columns + x + k % mask_columns];
      }
    }
  }
  return result;
}

class Vector : public testing::Test {
 protected:
  double* upload(const Doubles& values) {
    void* pointer = allocations_.emplace_back(CudaMalloc(bytes_of(values)));
    CudaMemcpy(pointer, values.data(), bytes_of(values), VECTOR_HOST_TO_DEVICE);
    return static_cast<double*>(pointer);
  }

  static Doubles download(const double* pointer, size_t count) {
    Doubles values(count, NAN);
    CudaMemcpy(values.data(), pointer, bytes_of(values), VECTOR_DEVICE_TO_HOST);
    return values;
  }

  static double* freed_pointer() {
    void* pointer = CudaMalloc(32);
    CudaFree(pointer);
    return static_cast<double*>(pointer);
  }

  void TearDown() override {
    for (void* pointer : allocations_) {
      CudaFree(pointer);
    }
    EXPECT_EQ(CudaGetLastError(), SKR_OK);
  }

 private:
  std::vector<void*> allocations_;
};

TEST_F(Vector, AddsAndThenSquaresInPlace) {
  const int count = 1000003;
  double* sum = upload(Doubles(count));
  Cuda_Add(256, count, upload(counting(count)), upload(counting(count, 0.5)), sum);
  Cuda___powf(256, count, sum, 2.0, sum);
  CudaDeviceSynchronize();
  Doubles expected = counting(count);
  for (double& value : expected) {
    value = (2 * value - 0.5) * (2 * value - 0.5);
  }
  EXPECT_EQ(download(sum, count), expected);
}

TEST_F(Vector, PowerIsDoublePrecisionAndTakesNegativeBases) {
  const Doubles bases{1.0000000001, 3.7, 1e100, -2.5, 0};
  double* powers = upload(bases);
  for (const double exponent : {3.0, -1.0, 0.5, 2.75, 0.0}) {
    Cuda___powf(256, 5, upload(bases), exponent, powers);
    const Doubles actual = download(powers, 5);
    for (size_t i = 0; i < bases.size(); ++i) {
      EXPECT_THAT(actual[i], testing::NanSensitiveDoubleEq(std::pow(bases[i], exponent)))
          << bases[i] << " to the power " << exponent;
    }
  }
}

TEST_F(Vector, Conv2dIsAValidCorrelationThatIgnoresItsCount) {
  for (const auto [rows, columns, mask_rows, mask_columns] : {std::array{4, 9, 3, 3},
                                                              {1, 1, 1, 1},
                                                              {5, 6, 5, 6},
                                                              {131, 257, 2, 7},
                                                              {40, 33, 11, 1},
                                                              {256, 256, 15, 15}}) {
    const Doubles image = counting(rows * columns);
    const Doubles mask = counting(mask_rows * mask_columns, 3);
    const Doubles expected = correlate_by_hand(image, columns, mask, mask_columns);
    for (const int count : {1000000, -1}) {
      double* result = upload(Doubles(expected.size()));
      Cuda_Conv2d(256, count, rows, columns, mask_rows, mask_columns, upload(image), upload(mask),
                  result);
      EXPECT_EQ(download(result, expected.size()), expected) << rows << " x " << columns;
    }
  }
}

TEST_F(Vector, ThreadsPerBlockIsOnlyAHint) {
  double* value = upload({1});
  for (const int threads : {0, -3, 7, INT_MAX}) {
    Cuda_Add(threads, 1, value, value, value);
  }
  EXPECT_THAT(download(value, 1), ElementsAre(16));
}

TEST_F(Vector, CopiesInEveryDirectionWhetherNamedOrInferred) {
  for (const bool inferred : {false, true}) {
    const auto kind = [&](int named) { return inferred ? VECTOR_COPY_DEFAULT : named; };
    const Doubles start = counting(3);
    Doubles host(3);
    Doubles end(3);
    double* first = upload(end);
    double* second = upload(end);
    CudaMemcpy(host.data(), start.data(), 24, kind(VECTOR_HOST_TO_HOST));
    CudaMemcpy(first, host.data(), 24, kind(VECTOR_HOST_TO_DEVICE));
    CudaMemcpy(second, first, 24, kind(VECTOR_DEVICE_TO_DEVICE));
    CudaMemcpy(end.data(), second, 24, kind(VECTOR_DEVICE_TO_HOST));
    EXPECT_EQ(end, start);
  }
}

TEST_F(Vector, ACopyToPinnedMemoryHasFinishedOnReturn) {
  const Doubles values = counting(1 << 20);
  void* pinned = nullptr;
  ASSERT_EQ(skr_memory_allocate(bytes_of(values), SKR_MEMORY_PINNED, 0, &pinned), SKR_OK);
  CudaMemcpy(pinned, upload(values), bytes_of(values), VECTOR_DEVICE_TO_HOST);
  EXPECT_EQ(static_cast<double*>(pinned)[values.size() - 1], values.back());
  EXPECT_EQ(skr_memory_free(pinned), SKR_OK);
}

TEST_F(Vector, InteriorPointersWorkAndTheirNeighboursAreLeftAlone) {
  double* values = upload(counting(8));
  Cuda_Add(256, 2, values + 1, values + 3, values + 5);
  EXPECT_THAT(download(values, 8), ElementsAre(1, 2, 3, 4, 5, 6, 8, 8));
}

TEST_F(Vector, AnOverlappingInputIsReadFirst) {
  const int count = 100000;
  double* values = upload(counting(count + 1));
  Cuda_Add(256, count, values, upload(Doubles(count, 10)), values + 1);
  EXPECT_EQ(download(values + 1, count), counting(count, 11));

  values = upload(counting(count + 1));
  Cuda___powf(256, count, values, 1.0, values + 1);
  EXPECT_EQ(download(values + 1, count), counting(count));

  values = upload(counting(count + 1));
  CudaMemcpy(values + 1, values, count * 8, VECTOR_DEVICE_TO_DEVICE);
  EXPECT_EQ(download(values + 1, count), counting(count));
}

TEST_F(Vector, Conv2dMayWriteOverItsImageOrItsMask) {
  const Doubles image = counting(300 * 400);
  const Doubles mask = counting(9);
  const Doubles expected = correlate_by_hand(image, 400, mask, 3);
  for (const int offset : {0, 1000}) {
    double* pixels = upload(image);
    Cuda_Conv2d(256, 0, 300, 400, 3, 3, pixels, upload(mask), pixels + offset);
    EXPECT_EQ(download(pixels + offset, expected.size()), expected) << "at " << offset;
  }
  double* weights = upload(counting(300 * 400));
  Cuda_Conv2d(256, 0, 300, 400, 3, 3, upload(image), weights, weights);
  EXPECT_EQ(download(weights, expected.size()), expected);
}

TEST_F(Vector, ZeroSizesAndFreeingNullDoNothing) {
  EXPECT_EQ(CudaMalloc(0), nullptr);
  CudaFree(nullptr);
  CudaMemcpy(nullptr, nullptr, 0, VECTOR_HOST_TO_DEVICE);
  Cuda_Add(256, 0, nullptr, nullptr, nullptr);
  Cuda___powf(256, 0, nullptr, 2.0, nullptr);
  EXPECT_EQ(CudaGetLastError(), SKR_OK);
}

TEST_F(Vector, CallsStayInOrderWhenTheProgramChangesSkerrysStream) {
  const int count = 1 << 22;
  double* values = upload(Doubles(count, 1));
  skr_stream stream = 0;
  ASSERT_EQ(skr_stream_create(SKR_DEVICE_DEFAULT, &stream), SKR_OK);
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(skr_stream_set_current(i % 2 == 0 ? 0 : stream), SKR_OK);
    Cuda_Add(256, count, values, values, values);
  }
  EXPECT_EQ(skr_stream_release(stream), SKR_OK);
  EXPECT_EQ(download(values, count), Doubles(count, 1 << 20));
}

TEST_F(Vector, AStatusLastsUntilItsThreadReadsIt) {
  EXPECT_EQ(CudaMalloc(-1), nullptr);
  CudaDeviceSynchronize();
  std::thread([] { EXPECT_EQ(CudaGetLastError(), SKR_OK); }).join();
  EXPECT_EQ(CudaGetLastError(), SKR_ERROR_ARGUMENT);
  EXPECT_EQ(CudaGetLastError(), SKR_OK);
}

// Four doubles on each side, which no refused call may change.
class VectorRefuses : public Vector {
 protected:
  void expect(skr_status status, const std::string& reason, const std::function<void()>& call) {
    SCOPED_TRACE(reason);
    testing::internal::CaptureStderr();
    call();
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr(reason));
    EXPECT_EQ(CudaGetLastError(), status);
    EXPECT_EQ(download(in, 4), counting(4));
    EXPECT_EQ(download(out, 4), counting(4, 50));
    EXPECT_EQ(ordinary, counting(4, 90));
  }

  double* in = upload(counting(4));
  double* out = upload(counting(4, 50));
  Doubles ordinary = counting(4, 90);
  double* host = ordinary.data();
};

TEST_F(VectorRefuses, NegativeSizes) {
  const skr_status bad = SKR_ERROR_ARGUMENT;
  expect(bad, "CudaMalloc: the byte count, -8, is negative", [] { CudaMalloc(-8); });
  expect(bad, "CudaMemcpy: the byte count, -1,", [&] { CudaMemcpy(out, host, -1, 1); });
  expect(bad, "Cuda_Add: the element count, -4,", [&] { Cuda_Add(1, -4, in, in, out); });
  expect(bad, "count, -2147483648,", [&] { Cuda___powf(1, INT_MIN, in, 2, out); });
  expect(bad, "the image is -2 x -2", [&] { Cuda_Conv2d(1, 4, -2, -2, -3, -3, in, in, out); });
}

TEST_F(VectorRefuses, NullPointers) {
  const skr_status bad = SKR_ERROR_NULL_POINTER;
  expect(bad, "the source is NULL", [&] { CudaMemcpy(out, nullptr, 8, 1); });
  expect(bad, "the target is NULL", [&] { CudaMemcpy(nullptr, in, 8, 4); });
  expect(bad, "the second operand is NULL", [&] { Cuda_Add(1, 4, in, nullptr, out); });
  expect(bad, "the result is NULL", [&] { Cuda___powf(1, 4, in, 2, nullptr); });
  expect(bad, "the mask is NULL", [&] { Cuda_Conv2d(1, 4, 2, 2, 1, 1, in, nullptr, out); });
}

TEST_F(VectorRefuses, HostAndFreedPointersAsDeviceMemory) {
  const std::string reason = "isn't in a live CudaMalloc allocation";
  const skr_status bad = SKR_ERROR_UNKNOWN_POINTER;
  for (double* unknown : {host, freed_pointer()}) {
    expect(bad, reason, [&] { Cuda_Add(1, 4, unknown, in, out); });
    expect(bad, reason, [&] { Cuda___powf(1, 4, in, 2, unknown); });
    expect(bad, reason, [&] { Cuda_Conv2d(1, 4, 2, 2, 1, 1, unknown, in, out); });
    expect(bad, reason, [&] { CudaMemcpy(unknown, in, 32, VECTOR_DEVICE_TO_DEVICE); });
    expect(bad, reason, [&] { CudaMemcpy(host, unknown, 32, VECTOR_DEVICE_TO_HOST); });
  }
}

TEST_F(VectorRefuses, FreedAndUnmappedPointersAsHostMemory) {
  double* freed = freed_pointer();
  void* unmapped = reinterpret_cast<void*>(0x1000);
  for (void* unknown : {static_cast<void*>(freed), unmapped}) {
    const skr_status bad = SKR_ERROR_UNKNOWN_POINTER;
    expect(bad, "CudaMemcpy: ", [&] { CudaMemcpy(out, unknown, 32, VECTOR_COPY_DEFAULT); });
    expect(bad, "CudaMemcpy: ", [&] { CudaMemcpy(unknown, in, 32, VECTOR_DEVICE_TO_HOST); });
    expect(bad, "CudaMemcpy: ", [&] { CudaMemcpy(host, unknown, 32, VECTOR_HOST_TO_HOST); });
  }
}

TEST_F(VectorRefuses, DevicePointersAsHostMemory) {
  for (const int kind : {VECTOR_HOST_TO_HOST, VECTOR_HOST_TO_DEVICE, VECTOR_DEVICE_TO_HOST}) {
    expect(SKR_ERROR_ARGUMENT, "is device memory", [&] { CudaMemcpy(out, in, 32, kind); });
  }
}

TEST_F(VectorRefuses, UnknownKindsOfCopy) {
  expect(SKR_ERROR_ARGUMENT, "copy, 5,", [&] { CudaMemcpy(out, in, 32, 5); });
  expect(SKR_ERROR_ARGUMENT, "copy, -1,", [&] { CudaMemcpy(out, in, 0, -1); });
}

TEST_F(VectorRefuses, BuffersThatAreTooSmall) {
  const skr_status bad = SKR_ERROR_ARGUMENT;
  double* large = upload(counting(64));
  expect(bad, "needs 33 bytes", [&] { CudaMemcpy(out, large, 33, VECTOR_COPY_DEFAULT); });
  expect(bad, "there are 24", [&] { CudaMemcpy(host, in + 1, 32, VECTOR_DEVICE_TO_HOST); });
  expect(bad, "result is too small", [&] { Cuda_Add(1, 5, large, large, out); });
  expect(bad, "base is too small", [&] { Cuda___powf(1, 4, in + 1, 2, out); });
  expect(bad, "image is too small", [&] { Cuda_Conv2d(1, 4, 3, 3, 2, 2, in, in, out); });
  expect(bad, "mask is too small", [&] { Cuda_Conv2d(1, 4, 4, 4, 3, 3, large, in, out); });
  expect(bad, "result is too small", [&] { Cuda_Conv2d(1, 4, 4, 4, 2, 2, large, in, out); });
}

TEST_F(VectorRefuses, SizesWhoseProductsWouldOverflow) {
  const skr_status bad = SKR_ERROR_ARGUMENT;
  expect(bad, "needs 536870913 doubles", [&] { Cuda_Add(1, (1 << 29) + 1, in, in, out); });
  expect(bad, "needs 4294967296 doubles",
         [&] { Cuda_Conv2d(1, 4, 65536, 65536, 1, 1, in, in, out); });
  expect(bad, "needs 4611686014132420609 doubles",
         [&] { Cuda_Conv2d(1, 4, INT_MAX, INT_MAX, INT_MAX, INT_MAX, in, in, out); });
}

TEST_F(VectorRefuses, MisalignedDoubles) {
  auto* odd = reinterpret_cast<double*>(reinterpret_cast<char*>(out) + 4);
  expect(SKR_ERROR_ARGUMENT, "isn't aligned", [&] { Cuda_Add(1, 2, in, in, odd); });
}

TEST_F(VectorRefuses, EmptyAndOversizedMasks) {
  expect(SKR_ERROR_ARGUMENT, "mask 0 x 1", [&] { Cuda_Conv2d(1, 4, 2, 2, 0, 1, in, in, out); });
  expect(SKR_ERROR_SHAPE, "the 1 x 3 mask doesn't fit in the 2 x 2 image",
         [&] { Cuda_Conv2d(1, 4, 2, 2, 1, 3, in, in, out); });
  expect(SKR_ERROR_SHAPE, "doesn't fit", [&] { Cuda_Conv2d(1, 4, 1, 1, 2, 2, in, in, out); });
}

TEST_F(VectorRefuses, ToFreeWhatIsNotALiveAllocation) {
  for (double* unknown : {host, out + 1, freed_pointer()}) {
    expect(SKR_ERROR_UNKNOWN_POINTER, "CudaFree: ", [&] { CudaFree(unknown); });
  }
}

TEST(VectorLibrary, LoadsAsACopyOrALinkNamedVectorDll) {
  const ScratchFolder copied;
  const ScratchFolder linked;
  std::filesystem::copy_file(built("lib/libVector.so"), copied / "Vector.dll");
  std::filesystem::create_symlink(built("lib/libVector.so"), linked / "Vector.dll");
  for (const ScratchFolder* folder : {&copied, &linked}) {
    const Outcome outcome = run({built("bin/vector_loader"), *folder / "Vector.dll"});
    EXPECT_EQ(outcome.out, "there and back\n") << outcome;
    EXPECT_EQ(outcome.status, 0);
  }
}

TEST(VectorLibrary, SaysWhyWhenTheChosenGpuIsMissing) {
  const Outcome outcome =
      run({"SKERRY_DEVICE=cuda", "CUDA_VISIBLE_DEVICES=", built("bin/vector_loader"),
           built("lib/libVector.so")});
  EXPECT_THAT(outcome.err, HasSubstr("CudaMalloc: cuda:0 is not available"));
  EXPECT_EQ(outcome.out, "\n");
  EXPECT_EQ(outcome.status, 0);
}

TEST(VectorLibrary, ExportsOnlyItsEightFunctions) {
  const Outcome outcome =
      run({"LC_ALL=C", "nm", "-D", "--defined-only", "-j", built("lib/libVector.so")});
  EXPECT_EQ(outcome.out,
            "CudaDeviceSynchronize\nCudaFree\nCudaGetLastError\nCudaMalloc\nCudaMemcpy\n"
            "Cuda_Add\nCuda_Conv2d\nCuda___powf\n")
      << outcome;
}

}  // namespace
}  // namespace clients
