// Tensors that NumPy wouldn't make, and their lifetimes. tests/python has the real peers.
#include <array>
#include <cstdlib>
#include <thread>

#include "support/array_calls.hpp"
#include "support/cpp_checks.hpp"

// A program's own definition, nested as the specification has it.
struct DLManagedTensorVersioned {
  std::array<uint32_t, 2> version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned*);
  uint64_t flags;
  struct {
    void* data;
    struct {
      int32_t device_type, device_id;
    } device;
    int32_t ndim;
    struct {
      uint8_t code, bits;
      uint16_t lanes;
    } dtype;
    int64_t *shape, *strides;
    uint64_t byte_offset;
  } dl_tensor;
};

namespace test {
namespace {

using Tensor = DLManagedTensorVersioned;

class DLPack : public testing::Test {
 protected:
  Value import() {
    return Value::made_by(
        [&](skr_array* out) { return skr_dlpack_import(&tensor_, nullptr, out); });
  }

  static Tensor* exported(const Value& array, int32_t writable) {
    Tensor* tensor = nullptr;
    ok(skr_dlpack_export(array, writable, nullptr, &tensor));
    return tensor;
  }

  static void note_deletion(Tensor* tensor) {
    auto& self = *static_cast<DLPack*>(tensor->manager_ctx);
    ++self.deletions_;
    self.on_deletion_();
  }

  Doubles values_ = ramp(6);
  Shape shape_{2, 3};
  int deletions_ = 0;
  std::function<void()> on_deletion_ = [] {};
  Tensor tensor_{{1, 0},
                 this,
                 note_deletion,
                 0,
                 {values_.data(), {1, 0}, 2, {2, 64, 1}, shape_.data(), nullptr, 0}};
};

TEST_F(DLPack, NullStridesAreRowMajorAndTheOffsetCountsBytes) {
  EXPECT_EQ(import().doubles(), ramp(6));
  Shape strides{-1, -2};
  tensor_.dl_tensor.strides = strides.data();
  tensor_.dl_tensor.byte_offset = 40;
  EXPECT_EQ(import().doubles(), Doubles({5, 3, 1, 4, 2, 0}));
  EXPECT_EQ(deletions_, 2);
}

TEST_F(DLPack, NegativeStridesAreUnderstoodAsCuPyWritesThem) {
  Shape strides{(int64_t{1} << 61) - 1, (int64_t{1} << 61) - 2};
  tensor_.dl_tensor.strides = strides.data();
  tensor_.dl_tensor.byte_offset = 40;
  EXPECT_EQ(import().doubles(), Doubles({5, 3, 1, 4, 2, 0}));
}

TEST_F(DLPack, AScalarNeedsNoShapeAndAnEmptyTensorNoData) {
  tensor_.dl_tensor.ndim = 0;
  tensor_.dl_tensor.shape = nullptr;
  tensor_.dl_tensor.byte_offset = 16;
  EXPECT_EQ(import().doubles(), Doubles({2}));
  shape_[0] = 0;
  tensor_.dl_tensor = {nullptr, {1, 0}, 2, {2, 64, 1}, shape_.data(), nullptr, 3};
  EXPECT_EQ(import().shape(), shape_);
  EXPECT_EQ(deletions_, 2);
}

TEST_F(DLPack, PinnedMemoryANewerMinorVersionAndNoDeleterAreAllTaken) {
  tensor_.dl_tensor.device.device_type = 3;
  tensor_.version[1] = 99;
  tensor_.deleter = nullptr;
  EXPECT_EQ(import().info().device, SKR_DEVICE_CPU);
}

TEST_F(DLPack, ARefusedTensorIsNotDeleted) {
  const Tensor good = tensor_;
  auto& fields = tensor_.dl_tensor;
  const auto refused = [&](skr_status status, const char* cause) {
    EXPECT_TRUE(throws([&] { import(); }, status, {cause}));
    tensor_ = good;
  };
  tensor_.version[0] = 2;
  refused(SKR_ERROR_NOT_SUPPORTED, "DLPack 2.0");
  fields.dtype = {4, 16, 1};
  refused(SKR_ERROR_TYPE, "code 4, bits 16");
  fields.dtype.lanes = 4;
  refused(SKR_ERROR_TYPE, "lanes 4");
  fields.device = {10, 0};
  refused(SKR_ERROR_NOT_SUPPORTED, "device type 10");
  fields.device = {2, -1};
  refused(SKR_ERROR_ARGUMENT, "-1");
  fields.device = {13, 1000};
  refused(SKR_ERROR_NO_DEVICE, "cuda:1000");
  fields.ndim = 33;
  refused(SKR_ERROR_SHAPE, "33");
  fields.shape = nullptr;
  refused(SKR_ERROR_NULL_POINTER, "shape");
  fields.data = nullptr;
  refused(SKR_ERROR_NULL_POINTER, "data");
  fields.byte_offset = 4;
  refused(SKR_ERROR_ARGUMENT, "aligned");
  fields.byte_offset = UINT64_MAX - 7;
  refused(SKR_ERROR_ARGUMENT, "byte_offset");
  Shape strides{INT64_MIN, 1};
  fields.strides = strides.data();
  refused(SKR_ERROR_SHAPE, "overflows");
  EXPECT_TRUE(failed(skr_dlpack_import(&tensor_, nullptr, nullptr), SKR_ERROR_NULL_POINTER));
  ok(skr_synchronize());
  EXPECT_EQ(deletions_, 0);
}

TEST_F(DLPack, NoKindOfWriteReachesAReadOnlyTensorButACopyIsFree) {
  tensor_.flags = 1;
  const Value row = slice(import(), {at(1)});
  const double nine = 9;
  const Value index = Value::of<int64_t>({1}, {0});
  void* data = nullptr;
  skr_borrow borrow = 0;
  Tensor* tensor = nullptr;
  const auto is_refused = [](skr_status status) {
    return failed(status, SKR_ERROR_ARGUMENT, {"read-only"});
  };
  EXPECT_EQ(row.info().writable, 0);
  EXPECT_TRUE(is_refused(skr_assign(row, Value(nine))));
  EXPECT_TRUE(is_refused(skr_array_set_element(row, 0, &nine, 8)));
  EXPECT_TRUE(is_refused(skr_scatter(row, index, 0, Value(nine))));
  EXPECT_TRUE(is_refused(skr_array_borrow(row, 1, &data, &borrow)));
  EXPECT_TRUE(is_refused(skr_dlpack_export(row, 1, nullptr, &tensor)));
  row.cast(SKR_F64).assign(nine);
  EXPECT_EQ(values_, ramp(6));
}

TEST_F(DLPack, TheDeleterWaitsForViewsBorrowsAndExportsButNotForResults) {
  Value view = transpose(import());
  const Value result = view + 1.0;
  void* data = nullptr;
  skr_borrow borrow = 0;
  ok(skr_array_borrow(view, 0, &data, &borrow));
  Tensor* tensor = exported(view, 1);
  view = {};
  ok(skr_borrow_release(borrow));
  EXPECT_EQ(deletions_, 0);
  on_deletion_ = [&] { std::ranges::fill(values_, -1); };
  std::thread(tensor->deleter, tensor).join();
  EXPECT_EQ(deletions_, 1);
  EXPECT_EQ(result.doubles(), Doubles({1, 4, 2, 5, 3, 6}));
}

TEST_F(DLPack, TheDeleterMayWaitForAnotherThreadThatUsesSkerry) {
  Doubles computed;
  on_deletion_ = [&] {
    std::thread([&] { computed = (Value::of({1, 2}) * 2.0).doubles(); }).join();
  };
  import();
  EXPECT_EQ(computed, Doubles({2, 4}));
}

TEST_F(DLPack, ALongChainOfRoundTripsUnwindsWithoutRecursion) {
  skerry::Array array = skerry::from_dlpack(skerry::DLPackTensor(&tensor_));
  for (int trip = 0; trip < 50'000; ++trip) {
    array = skerry::from_dlpack(skerry::to_dlpack(array, true));
  }
  array.set(5, 9.0);
  EXPECT_EQ(values_[5], 9);
  array = {};
  EXPECT_EQ(deletions_, 1);
}

TEST_F(DLPack, TheCppOwnerKeepsARefusedTensorAndDeletesItOnce) {
  tensor_.version[0] = 0;
  skerry::DLPackTensor owner(&tensor_);
  EXPECT_TRUE(raises([&] { skerry::from_dlpack(std::move(owner)); }, SKR_ERROR_NOT_SUPPORTED));
  EXPECT_EQ(deletions_, 0);
  owner = nullptr;
  EXPECT_EQ(deletions_, 1);
}

TEST_F(DLPack, AnExportDescribesTheViewOnItsDevice) {
  const Value view = slice(sequence(SKR_I16, {3, 4}), {range(2, 2, -1), range(1, 2, 2)});
  const skerry::DLPackTensor tensor(exported(view, 0));
  const auto& fields = tensor->dl_tensor;
  EXPECT_EQ(tensor->version[0], 1U);
  EXPECT_EQ(tensor->flags, 1U);
  EXPECT_EQ(fields.device.device_type, view.info().device == SKR_DEVICE_CPU ? 1 : 2);
  EXPECT_EQ(Shape({fields.dtype.code, fields.dtype.bits, fields.dtype.lanes}), Shape({0, 16, 1}));
  EXPECT_EQ(Shape(fields.shape, fields.shape + fields.ndim), Shape({2, 2}));
  EXPECT_EQ(Shape(fields.strides, fields.strides + fields.ndim), Shape({-4, 2}));
  const skerry::Array back = skerry::from_dlpack(skerry::DLPackTensor(exported(view, 0)));
  EXPECT_EQ(back.to_vector<int16_t>(), std::vector<int16_t>({9, 11, 5, 7}));
  EXPECT_TRUE(throws([&] { exported(broadcast(view, {2, 2, 2}), 1); }, SKR_ERROR_ARGUMENT));
}

TEST_F(DLPack, AnExportMayBeDeletedAtExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  static Tensor* tensor = nullptr;
  const auto export_and_exit = [] {
    // Registered before the device starts, so that it runs after the driver's own handlers.
    const int status = std::atexit([] {
      tensor->deleter(tensor);
      std::fputs("deleted", stderr);
    });
    tensor = exported(sequence(SKR_F32, {1 << 20}), 1);
    std::exit(status);
  };
  EXPECT_EXIT(export_and_exit(), testing::ExitedWithCode(0), "deleted");
}

}  // namespace
}  // namespace test
