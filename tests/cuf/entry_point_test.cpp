// The entry points, called with descriptors that flang's own runtime sets up and allocates.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <thread>
#include <vector>

#include "cudafor/cudafor.hpp"
#include "data/descriptor.hpp"
#include "entry_points.hpp"
#include "flang_runtime.hpp"
#include "skerry/skerry.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void _FortranAAllocatableSetBounds(CFI_cdesc_t* object, int axis, int64_t lower, int64_t upper);
int _FortranAAllocatableAllocate(CFI_cdesc_t* object, int64_t* stream, bool has_stat,
                                 const CFI_cdesc_t* errmsg, const char* file, int line,
                                 void* (*copy)(void*, const void*, size_t));
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr unsigned to_device = 0;
constexpr unsigned to_host = 1;

/// real, device, allocatable :: a(:)
class DeviceArray {
 public:
  DeviceArray() {
    EXPECT_EQ(CFI_establish(&descriptor_, nullptr, CFI_attribute_allocatable, CFI_type_float, 0, 1,
                            nullptr),
              CFI_SUCCESS);
    skr::cuf::set_slot(descriptor_, skr::cuf::Slot::Device);
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { deallocate(); }

  int allocate(int64_t count, int64_t* stream = nullptr) {
    _FortranAAllocatableSetBounds(&descriptor_, 0, 1, count);
    return _FortranAAllocatableAllocate(&descriptor_, stream, true, nullptr, nullptr, 0, nullptr);
  }
  int deallocate() {
    return _FortranAAllocatableDeallocate(&descriptor_, true, nullptr, nullptr, 0);
  }
  CFI_cdesc_t* descriptor() { return &descriptor_; }
  void* base() const { return descriptor_.base_addr; }

 private:
  CFI_cdesc_t descriptor_{};
};

CFI_cdesc_t describe(void* base, CFI_type_t type, size_t element_bytes, CFI_rank_t rank = 0,
                     CFI_index_t count = 0) {
  CFI_cdesc_t descriptor{};
  EXPECT_EQ(
      CFI_establish(&descriptor, base, CFI_attribute_other, type, element_bytes, rank, &count),
      CFI_SUCCESS);
  return descriptor;
}

class EntryPoints : public testing::Test {
 protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    ASSERT_EQ(skr_cuf_stream_create(&stream_), 0);
  }
  void TearDown() override { EXPECT_EQ(skr_cuf_stream_destroy(stream_), 0); }
  void* stream() const { return reinterpret_cast<void*>(stream_); }

  intptr_t stream_ = 0;
  DeviceArray array_;
};

TEST_F(EntryPoints, AnArrayHasTheDefaultStreamUntilAnotherIsSet) {
  SKR_CUF(RegisterAllocator)();
  ASSERT_EQ(array_.allocate(10), 0);
  SKR_CUF(RegisterAllocator)();
  EXPECT_EQ(SKR_CUF(GetAssociatedStream)(array_.base()), nullptr);
  EXPECT_EQ(SKR_CUF(SetAssociatedStream)(array_.base(), stream()), 0);
  EXPECT_EQ(SKR_CUF(GetAssociatedStream)(array_.base()), stream());
  EXPECT_EQ(array_.deallocate(), 0);
}

TEST_F(EntryPoints, AnArrayAllocatedOnAStreamReportsItUntilItIsFreed) {
  ASSERT_EQ(array_.allocate(10, &stream_), 0);
  auto* base = static_cast<float*>(array_.base());
  EXPECT_EQ(SKR_CUF(GetAssociatedStream)(base), stream());
  EXPECT_EQ(SKR_CUF(GetAssociatedStream)(base + 9), stream());
  EXPECT_EQ(SKR_CUF(GetAssociatedStream)(&stream_), nullptr);
  ASSERT_EQ(array_.deallocate(), 0);
  EXPECT_EQ(SKR_CUF(GetAssociatedStream)(base), nullptr);
  EXPECT_EQ(SKR_CUF(GetAssociatedStream)(array_.base()), nullptr);
}

TEST_F(EntryPoints, SettingAnUnallocatedArraysStreamGivesBaseNull) {
  std::string message(24, '?');
  const CFI_cdesc_t errmsg = describe(message.data(), CFI_type_char, message.size());
  EXPECT_EQ(SKR_CUF(SetAssociatedStream)(array_.base(), stream(), true), 11);
  EXPECT_EQ(SKR_CUF(SetAssociatedStream)(array_.base(), stream(), true, &errmsg, "a.cuf", 7), 11);
  EXPECT_EQ(message, "Base address is null    ");
}

TEST_F(EntryPoints, WithoutStatItEndsTheProgramWithTheFileAndLine) {
  EXPECT_DEATH(SKR_CUF(SetAssociatedStream)(array_.base(), stream(), false, nullptr, "a.cuf", 7),
               "a\\.cuf:7.*Base address is null");
}

TEST_F(EntryPoints, SettingAnUnknownPointersStreamRegistersIt) {
  std::array<float, 2> foreign{};
  EXPECT_EQ(SKR_CUF(SetAssociatedStream)(foreign.data(), stream()), 0);
  EXPECT_EQ(SKR_CUF(GetAssociatedStream)(foreign.data()), stream());
  EXPECT_EQ(SKR_CUF(GetAssociatedStream)(&foreign[1]), nullptr);
  EXPECT_EQ(skr_memory_unregister(foreign.data()), SKR_OK);
}

TEST_F(EntryPoints, EachThreadHasItsOwnDefaultStream) {
  ASSERT_EQ(skr_cuf_set_thread_stream(stream_), 0);
  std::thread([] { EXPECT_EQ(skr_cuf_get_thread_stream(), 0); }).join();
  ASSERT_EQ(array_.allocate(10), 0);
  EXPECT_EQ(SKR_CUF(GetAssociatedStream)(array_.base()), stream());
}

TEST_F(EntryPoints, FlangsOwnAllocateSeesOutOfMemoryAsAStat) {
  EXPECT_EQ(array_.allocate(int64_t{1} << 55), 19);
  EXPECT_EQ(array_.allocate(10), 0);
}

TEST_F(EntryPoints, ATransferFollowsTheWorkOnTheArraysStream) {
  constexpr int64_t count = 1 << 22;
  constexpr int64_t bytes = count * sizeof(float);
  DeviceArray ones;
  DeviceArray twos;
  float value = 1;
  ASSERT_EQ(ones.allocate(count) + twos.allocate(count) + array_.allocate(count, &stream_), 0);
  SKR_CUF(MemsetDescriptor)(ones.descriptor(), &value, __FILE__, __LINE__);
  value = 2;
  SKR_CUF(MemsetDescriptor)(twos.descriptor(), &value, __FILE__, __LINE__);
  skr_stream queue = 0;
  ASSERT_EQ(skr_stream_wrap(SKR_DEVICE_DEFAULT, stream(), &queue), SKR_OK);
  for (int remaining = 50; remaining >= 0; --remaining) {
    ASSERT_EQ(skr_memory_copy(array_.base(), (remaining > 0 ? ones : twos).base(), bytes, queue),
              SKR_OK);
  }
  value = 0;
  SKR_CUF(DataTransferPtrPtr)(&value, array_.base(), sizeof value, to_host, __FILE__, __LINE__);
  EXPECT_EQ(value, 2);
  EXPECT_EQ(skr_stream_release(queue), SKR_OK);
}

TEST_F(EntryPoints, ASectionCanBeReadIntoPlainMemory) {
  std::array<float, 4> host{1, 2, 3, 4};
  CFI_cdesc_t source = describe(host.data(), CFI_type_float, 0, 1, 4);
  SKR_CUF(DataTransferDescDesc)(array_.descriptor(), &source, to_device, __FILE__, __LINE__);
  CFI_cdesc_t odd = describe(array_.base(), CFI_type_float, 0, 1, 2);
  odd.dim[0].sm *= 2;
  SKR_CUF(DataTransferPtrDesc)(&host[2], &odd, 2 * sizeof(float), to_host, __FILE__, __LINE__);
  EXPECT_THAT(host, ElementsAre(1, 2, 1, 3));
  SKR_CUF(DescriptorCheckSection)(array_.descriptor(), "a.cuf", 7);
  EXPECT_DEATH(SKR_CUF(DescriptorCheckSection)(&odd, "a.cuf", 7), "a\\.cuf:7.*contiguous");
}

TEST_F(EntryPoints, AHostArrayThatIsSaidToBeOnTheDeviceIsStillCopied) {
  std::array<float, 4> variable{1, 2, 3, 4};
  float value = 9;
  CFI_cdesc_t odd = describe(variable.data(), CFI_type_float, 0, 1, 2);
  odd.dim[0].sm *= 2;
  SKR_CUF(MemsetDescriptor)(&odd, &value, __FILE__, __LINE__);
  EXPECT_THAT(variable, ElementsAre(9, 2, 9, 4));
}

TEST_F(EntryPoints, ATransferRefusesToConvert) {
  int value = 1;
  CFI_cdesc_t source = describe(&value, CFI_type_int32_t, 0);
  ASSERT_EQ(array_.allocate(10), 0);
  EXPECT_DEATH(SKR_CUF(DataTransferCstDesc)(array_.descriptor(), &source, to_device, "a.cuf", 7),
               "a\\.cuf:7.*can't convert");
}

TEST_F(EntryPoints, ADescriptorOfAnotherVersionIsRefused) {
  EXPECT_EQ(skr_cuf_llvm_version(), 22);
  std::string message(200, ' ');
  const CFI_cdesc_t errmsg = describe(message.data(), CFI_type_char, message.size());
  array_.descriptor()->version = 20180515;
  EXPECT_EQ(SKR_CUF(AllocatableAllocate)(array_.descriptor(), nullptr, nullptr, true, &errmsg,
                                         "a.cuf", 7, false),
            CFI_INVALID_DESCRIPTOR);
  EXPECT_THAT(message, HasSubstr("built for LLVM 22"));
}

}  // namespace
