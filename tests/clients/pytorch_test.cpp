#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <climits>

#include "allocator.hpp"
#include "skerry/skerry.h"

namespace clients {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

skr_status describe(const void* pointer, skr_memory_info& info) {
  info.size = sizeof info;
  return skr_memory_describe(pointer, &info);
}

TEST(PyTorchAllocator, ThrowsForANumberThatIsNoGpu) {
  for (const int device : {-1, -2, INT_MAX}) {
    EXPECT_THAT([&] { skr_torch_allocate(256, device, nullptr); },
                ThrowsMessage<std::runtime_error>(HasSubstr(std::to_string(device))));
  }
  EXPECT_THAT([] { skr_torch_allocate(256, 999, nullptr); },
              ThrowsMessage<std::runtime_error>(testing::ContainsRegex("^Skerry: .+")));
}

TEST(PyTorchAllocator, FreesIntoThePoolAndOnlyPrintsASecondFree) {
  void* pointer = nullptr;
  ASSERT_EQ(skr_memory_allocate(256, SKR_MEMORY_DEVICE, 0, &pointer), SKR_OK);
  testing::internal::CaptureStderr();
  skr_torch_free(nullptr, 0, 0, nullptr);
  skr_torch_free(pointer, 256, 0, nullptr);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  skr_memory_info info{};
  EXPECT_EQ(describe(pointer, info), SKR_ERROR_UNKNOWN_POINTER);

  testing::internal::CaptureStderr();
  skr_torch_free(pointer, 256, 0, nullptr);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("skr_torch_free: "));
}

class PyTorchAllocatorOnGpu : public testing::Test {
 protected:
  void SetUp() override {
    skr_device device = SKR_DEVICE_DEFAULT;
    if (skr_device_find("cuda:0", &device) != SKR_OK) {
      GTEST_SKIP() << skr_last_error();
    }
  }
};

TEST_F(PyTorchAllocatorOnGpu, AllocatesOnTheGivenStream) {
  skr_stream stream = 0;
  ASSERT_EQ(skr_stream_create(SKR_DEVICE_CUDA, &stream), SKR_OK);
  skr_stream_info created{};
  created.size = sizeof created;
  ASSERT_EQ(skr_stream_describe(stream, &created), SKR_OK);
  void* pointer = skr_torch_allocate(1000, 0, created.native);
  skr_memory_info info{};
  EXPECT_EQ(describe(pointer, info), SKR_OK);
  EXPECT_EQ(info.bytes, 1000);
  EXPECT_EQ(info.device, SKR_DEVICE_CUDA);
  EXPECT_EQ(info.kind, SKR_MEMORY_DEVICE);
  EXPECT_EQ(info.native_stream, created.native);
  skr_torch_free(pointer, 1000, 0, created.native);
  EXPECT_EQ(skr_stream_release(stream), SKR_OK);
}

TEST_F(PyTorchAllocatorOnGpu, AnEmptyTensorGetsNull) {
  EXPECT_EQ(skr_torch_allocate(0, 0, nullptr), nullptr);
}

TEST_F(PyTorchAllocatorOnGpu, ThrowsWhenOutOfMemoryAndThenCarriesOn) {
  EXPECT_THAT([] { skr_torch_allocate(ssize_t{1} << 50, 0, nullptr); },
              ThrowsMessage<std::runtime_error>(testing::StartsWith("CUDA out of memory. ")));
  void* pointer = skr_torch_allocate(256, 0, nullptr);
  EXPECT_NE(pointer, nullptr);
  skr_torch_free(pointer, 256, 0, nullptr);
}

}  // namespace
}  // namespace clients
