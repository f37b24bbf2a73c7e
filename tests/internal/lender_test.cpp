#include "memory/lender.hpp"

#include <gmock/gmock.h>

#include "internal/simulated_device.hpp"
#include "memory/buffer.hpp"

namespace skr {
namespace {

/// Memory lent to a simulated GPU, whose owner uses it on the host as soon as it is given back.
struct Loan {
  Loan(DeviceMemory& memory, SimulatedDevice& gpu)
      : device(gpu), buffer(std::make_unique<Buffer>(memory, &data, 1, gpu.default_stream())) {
    auto lender = std::make_unique<Lender>();
    lender->context = this;
    lender->give_back = [](void* context) {
      Loan& loan = *static_cast<Loan*>(context);
      loan.device.touch(&loan.data, 1, nullptr);
      ++loan.returns;
    };
    buffer->set_lender(std::move(lender));
  }

  void use(Stream& stream, bool writes) {
    buffer->begin_write(stream);
    device.touch(&data, 1, &stream);
    writes ? buffer->end_write(stream) : buffer->end_read(stream);
  }

  SimulatedDevice& device;
  std::byte data{};
  std::unique_ptr<Buffer> buffer;
  int returns = 0;
};

TEST(Lenders, GetTheirMemoryBackOnceAndOnlyAfterTheWorkOnEveryStream) {
  int put_off = 0;
  for (uint64_t seed = 0; seed < 50; ++seed) {
    SimulatedDevice device(MiB, seed);
    DeviceMemory memory(device);
    Loan loan(memory, device);
    loan.use(*device.create_stream(), seed % 2 == 0);
    loan.use(*device.create_stream(), seed % 3 == 0);
    const int64_t calls = device.driver_calls();
    loan.buffer.reset();
    EXPECT_EQ(device.driver_calls(), calls);
    EXPECT_EQ(loan.returns, 0);

    repay_lenders();
    put_off += 1 - loan.returns;
    device.synchronize();
    repay_lenders();
    EXPECT_EQ(loan.returns, 1);
    EXPECT_THAT(device.violations(), testing::IsEmpty());
  }
  EXPECT_GT(put_off, 0);
}

}  // namespace
}  // namespace skr
