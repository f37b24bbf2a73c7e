// The host's use of arrays that "auto" may have placed on a GPU.
#include <thread>

#include "support/array_calls.hpp"

namespace test {
namespace {

constexpr int64_t large = 1 << 18;

class HostLoan {
 public:
  HostLoan(const Value& array, bool writable) {
    ok(skr_array_borrow_host(array, writable ? 1 : 0, &data_, &borrow_));
  }
  HostLoan(const HostLoan&) = delete;
  ~HostLoan() { EXPECT_EQ(skr_borrow_release(borrow_), SKR_OK); }

  double* data() const { return static_cast<double*>(data_); }

 private:
  void* data_ = nullptr;
  skr_borrow borrow_ = 0;
};

double total(const Value& array) { return reduce(SKR_REDUCE_SUM, array).doubles()[0]; }

TEST(HostBorrow, EarlierReadersKeepTheirValuesAndLaterOnesSeeEachWrite) {
  const Setting automatic("device", "auto");
  for (const Value& array : {Value::full({large}, 1), Value::of(Doubles(large, 1)),
                             Value::full({large}, 0) + 1.0, Value::of({1, 1})}) {
    const auto count = static_cast<double>(array.info().count);
    const skr_device home = array.info().device;
    const Value before = array * 2.0;
    std::vector<Value> during;
    {
      const HostLoan loan(array, true);
      for (int step = 0; step < 2; ++step) {
        loan.data()[1] += 10;
        during.push_back(array * 2.0);
      }
      array.assign(array + 1.0);
      EXPECT_EQ(loan.data()[1], 22);
    }
    EXPECT_EQ(array.info().device, home);
    EXPECT_EQ((Doubles{total(before), total(during[0]), total(during[1]), total(array)}),
              (Doubles{2 * count, 2 * count + 20, 2 * count + 40, 2 * count + 20}));
  }
}

TEST(HostBorrow, AHostCopyThatAReaderSharesIsNotWritten) {
  const Setting automatic("device", "auto");
  const Value array = Value::of(ramp(large));
  EXPECT_EQ(HostLoan(array, false).data()[5], 5);
  const Value before = array + 0.0;
  HostLoan(slice(array, {range(5, 2)}), true).data()[0] = -1;
  EXPECT_EQ(before.doubles(), ramp(large));
  EXPECT_EQ(array.doubles()[5], -1);
}

TEST(HostBorrow, ThreadsLoansOverlap) {
  const Setting automatic("device", "auto");
  const Value array = Value::full({large}, 0);
  constexpr int rounds = 50;
  const auto count_up = [&](int64_t position) {
    for (int round = 0; round < rounds; ++round) {
      HostLoan(slice(array, {range(position, 1)}), true).data()[0] += 1;
    }
  };
  std::thread other(count_up, 1);
  count_up(large - 1);
  other.join();
  EXPECT_EQ(total(array), 2 * rounds);
}

TEST(HostBorrow, AnArrayThatMustStayOnItsGpuIsRefused) {
  SKIP_WITHOUT_GPU();
  const Setting automatic("device", "auto");
  void* data = nullptr;
  skr_borrow borrow = 0;
  const Value by_hand = Value::of({2}, Doubles{1, 2}, SKR_DEVICE_CUDA);
  EXPECT_TRUE(failed(skr_array_borrow_host(by_hand, 0, &data, &borrow), SKR_ERROR_NOT_SUPPORTED,
                     {"placed by hand"}));
  const Value lent = Value::of(ramp(large));
  skr_borrow there = 0;
  ok(skr_array_borrow(lent, 0, &data, &there));
  EXPECT_TRUE(failed(skr_array_borrow_host(lent, 0, &data, &borrow), SKR_ERROR_NOT_SUPPORTED,
                     {"borrowed"}));
  ok(skr_borrow_release(there));
}

TEST(SmallGathers, MoveToTheHostAndStillSeeEveryWrite) {
  const Setting automatic("device", "auto");
  const Value array = Value::of(ramp(large)) + 0.0;
  const Value positions = upload(SKR_I32, {3}, {7, -1, 100000});
  Value picked;
  for (int round = 0; round < 3; ++round) {
    for (int use = 0; use < 100; ++use) {
      picked = gather(array, positions, 0);
    }
    EXPECT_EQ(picked.info().device, SKR_DEVICE_CPU);
    EXPECT_EQ(picked.doubles(), (Doubles{round == 0 ? 7.0 : -round, large - 1, 100000}));
    ok(skr_scatter(array, upload(SKR_I32, {1}, {7}), 0, Value(-round - 1)));
    EXPECT_EQ(picked.doubles()[1], large - 1);
  }
}

}  // namespace
}  // namespace test
