#pragma once

#include <cuda_runtime.h>

#include <optional>

#include "support/value.hpp"

namespace test {

constexpr int64_t MiB = 1 << 20;

/// Skips without a GPU, and otherwise makes it the default device, with nothing cached.
class GpuTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

 private:
  std::optional<Setting> device_;
};

inline cudaStream_t native(const Stream& stream) {
  return static_cast<cudaStream_t>(stream.info().native);
}

/// Keeps the stream busy for a fifth of a second, so that a missing wait shows as wrong data.
void stall(cudaStream_t stream);
/// Whether the stream still has work to do.
bool busy(cudaStream_t stream);

void fill(void* memory, int64_t bytes, int value, cudaStream_t stream);

/// Counts, on a stream, the ints that don't have the value they should.
class Inspector {
 public:
  Inspector();
  Inspector(const Inspector&) = delete;
  ~Inspector();

  void expect(const void* memory, int64_t bytes, int value, cudaStream_t stream);
  /// Waits for the device.
  int wrong() const;

 private:
  int* wrong_ = nullptr;
};

}  // namespace test
