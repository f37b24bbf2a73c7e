// Waits for a GPU that never finishes.
#include <vector>

#include "hardening/stand_in/stand_in.hpp"
#include "skerry/select.h"
#include "support/checks.hpp"

namespace hardening {
namespace {

using test::ok;

TEST(Waits, EachEndsWhenTheHookSaysSoAndCanBeMadeAgain) {
  constexpr int64_t count = 1 << 21;
  std::vector<double> host(count);
  const double one = 1;
  skr_array array = 0;
  skr_event event = 0;
  ok(skr_array_full(SKR_F64, 1, &count, &one, SKR_DEVICE_DEFAULT, &array));
  ok(skr_eval(array));
  ok(skr_event_record(0, &event));
  const auto making = [](const std::function<skr_status(skr_array*)>& make) {
    skr_array made = 0;
    const skr_status status = make(&made);
    return status == SKR_OK ? skr_array_release(made) : status;
  };
  const std::vector<std::function<skr_status()>> waits{
      skr_synchronize,
      [] { return skr_stream_synchronize(0); },
      [&] { return skr_event_synchronize(event); },
      [&] { return skr_array_get_element(array, 0, host.data(), 8); },
      [&] { return skr_array_download(array, host.data(), 8 * count); },
      [&] { return making([&](skr_array* made) { return skr_where(array, made); }); },
      [&] {
        return making([&](skr_array* made) {
          return skr_array_upload(SKR_F64, 1, &count, host.data(), SKR_DEVICE_DEFAULT, made);
        });
      }};
  int patience = 0;
  ok(skr_interrupt_set_hook([](void* left) { return --*static_cast<int*>(left) < 0 ? 1 : 0; },
                            &patience));
  for (size_t i = 0; i < waits.size(); ++i) {
    patience = 100;
    stand_in::set_stalled(true);
    EXPECT_EQ(waits[i](), SKR_ERROR_INTERRUPTED) << i;
    stand_in::set_stalled(false);
    patience = INT32_MAX;
    EXPECT_EQ(waits[i](), SKR_OK) << i;
  }
  ok(skr_interrupt_set_hook(nullptr, nullptr));
  ok(skr_event_release(event));
  ok(skr_array_release(array));
}

}  // namespace
}  // namespace hardening
