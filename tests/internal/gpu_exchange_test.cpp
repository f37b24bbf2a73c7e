// The paths that only a GPU's arrays take out of Skerry and into it, on stand-ins for one.
#include <gmock/gmock.h>

#include <numeric>

#include "base/immortal.hpp"
#include "clients/process.hpp"
#include "internal/counting_gpu.hpp"
#include "internal/simulated_device.hpp"
#include "ops/exchange.hpp"
#include "ops/io/npy.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

TEST(GpuExchange, AFileOfSeveralPiecesGoesToAndFromTheGpu) {
  const clients::ScratchFolder folder;
  auto& machine = immortal<Machine>();
  std::vector<int32_t> values(2'500'001);
  std::iota(values.begin(), values.end(), 0);
  const std::string path = folder / "array.npy";
  const int64_t copied = machine.device.traffic.bytes;

  save_npy(path.c_str(),
           upload({machine.gpu, true}, DType::I32, {std::ssize(values)}, values.data()));
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()), 4 * values.size());
  EXPECT_TRUE(clients::read_file(path).ends_with(bytes));
  const Array loaded = load_npy(machine, path.c_str(), SKR_DEVICE_CUDA);
  EXPECT_EQ(machine.device.traffic.bytes - copied, 3 * std::ssize(bytes));

  std::vector<int32_t> found(values.size());
  download(loaded.source(), found.data());
  EXPECT_TRUE(found == values);
}

/// Lends an array to a stream that is destroyed before the loan ends. Then Skerry uses the memory
/// again, as that array's or as a new one's. Returns what the GPU found out of order.
std::vector<std::string> lend_and_use_again(bool writable, bool keeps_array, bool drops_waits) {
  constexpr int64_t bytes = 4096;
  SimulatedDevice device(4096 * MiB, 1);
  Traffic traffic;
  CountingBackend backend(device, traffic);
  const auto write_new_array = [&] {
    Pass pass(backend);
    const NodePtr node = make_output(pass, DType::U8, {bytes});
    pass.order([&] { device.touch(node->home->data(), bytes, &pass.stream()); });
    return Array::of(node, true);
  };
  if (drops_waits) {
    device.drop_waits();
  }

  Array array = write_new_array();
  void* native = device.create_foreign_stream();
  const std::shared_ptr<Stream> theirs = device.find_stream(native);
  auto loan = std::make_unique<Borrow>(array, writable, theirs);
  device.touch(loan->data(), bytes, theirs.get());
  device.destroy_foreign_stream(native);
  if (!keeps_array) {
    array = {};
  }
  loan.reset();

  if (keeps_array) {
    Pass pass(backend);
    const std::byte* data = read(pass, array.source());
    if (!writable) {
      pass.write(materialize(array));
    }
    pass.order([&] { device.touch(data, bytes, &pass.stream()); });
  } else {
    array = write_new_array();
  }
  device.synchronize();
  return device.violations();
}

TEST(GpuExchange, ALoanToAnotherLibrarysStreamIsOrderedAtBothEnds) {
  for (const bool writable : {false, true}) {
    for (const bool keeps_array : {false, true}) {
      EXPECT_THAT(lend_and_use_again(writable, keeps_array, false), testing::IsEmpty());
      EXPECT_FALSE(lend_and_use_again(writable, keeps_array, true).empty());
    }
  }
}

}  // namespace
}  // namespace skr
