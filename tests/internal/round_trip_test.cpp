// How often small work under "auto" crosses between the host and a GPU.
#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <thread>

#include "base/immortal.hpp"
#include "base/lists.hpp"
#include "internal/counting_gpu.hpp"
#include "ops/element.hpp"
#include "ops/elementwise.hpp"
#include "ops/exchange.hpp"
#include "ops/join.hpp"
#include "ops/reduce.hpp"
#include "ops/select.hpp"
#include "ops/view.hpp"
#include "schedule/write.hpp"
#include "support/checks.hpp"

namespace skr {
namespace {

class RoundTrips : public testing::Test {
 protected:
  static constexpr int64_t side = 512;
  static constexpr int64_t count = side * side;
  /// The array moves after 40 tiny uses, each of which may be a pass and a copy.
  static constexpr int64_t few = 90;

  RoundTrips() {
    std::iota(model.begin(), model.end(), 0.0);
    grid = upload(place_new(machine, SKR_DEVICE_DEFAULT, count), DType::F64, {side, side},
                  model.data());
    traffic.steps = traffic.bytes = 0;
  }

  static double get(const Array& array, int64_t position) {
    double value = 0;
    read_element(element_at(array, position), &value);
    return value;
  }
  static void set(const Array& array, int64_t position, double value) {
    write_element(element_at(array, position), &value);
  }
  static std::vector<double> contents(const Array& array) {
    std::vector<double> values(static_cast<size_t>(array.view.count()));
    download(array.source(), values.data());
    return values;
  }
  Array plus(const Array& array, double number) {
    return apply(machine, Op::add, DType::F64, {array, scalar(machine, number)});
  }
  double sum(const Array& array) {
    return get(reduce(machine, Reduction::Sum, array, DType::F64), 0);
  }
  Array row(int64_t number) const { return narrow(grid, 0, number, 1); }
  Array column(int64_t number) const { return narrow(grid, 1, number, 1); }
  double model_sum(int64_t first = 0, int64_t length = count) const {
    return std::accumulate(model.begin() + first, model.begin() + first + length, 0.0);
  }

  const test::Setting automatic{"device", "auto"};
  Machine& machine = immortal<Machine>();
  Traffic& traffic = machine.device.traffic;
  std::vector<double> model = std::vector<double>(count);
  Array grid;
};

TEST_F(RoundTrips, OneElementDoesNotBringTheArrayAcross) {
  EXPECT_EQ(get(grid, 77), 77);
  EXPECT_EQ(traffic.bytes, 8);
}

TEST_F(RoundTrips, ALoopOverElementsSoonLeavesTheGpuAlone) {
  for (int64_t i = 1; i < 5000; ++i) {
    set(grid, i, get(grid, i - 1) + 2);
    model[i] = model[i - 1] + 2;
  }
  EXPECT_LE(traffic.steps, few);
  EXPECT_EQ(&plus(grid, 0).backend(), &machine.gpu);
  EXPECT_EQ(contents(plus(grid, 0)), model);
}

TEST_F(RoundTrips, FillingANewArrayByElementsSoonLeavesTheGpuAlone) {
  const double zero = 0;
  const Array fresh = full({machine.gpu, false}, DType::F64, {count}, &zero);
  for (int64_t i = 0; i < 5000; ++i) {
    set(fresh, i, 1);
  }
  EXPECT_LE(traffic.steps, few);
  EXPECT_EQ(sum(fresh), 5000);
}

TEST_F(RoundTrips, ALoopOverRowsSoonLeavesTheGpuAlone) {
  for (int64_t i = 1; i < side; ++i) {
    write(row(i), plus(row(i - 1), 1).source());
    ASSERT_EQ(sum(row(i)), model_sum(0, side) + static_cast<double>(i * side));
  }
  EXPECT_LE(traffic.steps, few);
}

TEST_F(RoundTrips, ALoopOverColumnsSoonLeavesTheGpuAlone) {
  for (int64_t j = 1; j < side; ++j) {
    assign(column(j), plus(column(j - 1), 1));
    const int64_t total = side * side * (side - 1) / 2 + j * side;
    ASSERT_EQ(sum(column(j)), static_cast<double>(total));
  }
  EXPECT_LE(traffic.steps, few);
  EXPECT_LT(traffic.bytes, 2 * count * 8);
  EXPECT_EQ(&plus(grid, 0).backend(), &machine.gpu);
  EXPECT_EQ(get(plus(grid, 0), count - 1), model.back());
}

TEST_F(RoundTrips, AWalkTakesItsOtherMatricesAndSmallOperandsAlong) {
  const Array wide = reshape(plus(grid, 0), {side / 4, 4 * side});
  const Array other = reshape(grid, wide.shape());
  const Array total = plus(narrow(wide, 0, 0, 1), 0);
  for (int64_t i = 1; i < side / 4; ++i) {
    const Array difference = apply(machine, Op::subtract, DType::F64,
                                   {narrow(wide, 0, i, 1), narrow(other, 0, i - 1, 1)});
    apply_into(machine, Op::add, DType::F64, array_of(total, difference), total);
    ASSERT_EQ(sum(total), model_sum(0, 4 * side) + static_cast<double>(i * 16 * side * side));
  }
  EXPECT_LE(traffic.steps, few);
  EXPECT_LT(traffic.bytes, 3 * count * 8);
}

TEST_F(RoundTrips, ResultsLeftPendingOnTheGpuDoNotBringTheMatrixBack) {
  std::vector<Array> kept;
  kept.reserve(side);
  for (int64_t j = 0; j < side; ++j) {
    kept.push_back(plus(column(j), 1));
  }
  for (int64_t j = 0; j < side; ++j) {
    assign(column(j), scalar(machine, 0.0));
  }
  EXPECT_LT(traffic.bytes, 2 * count * 8);
  EXPECT_EQ(get(kept[3], 1), side + 4);
}

TEST_F(RoundTrips, ColumnsBetweenWholePassesStayOnTheGpu) {
  for (int64_t j = 0; j < 100; ++j) {
    EXPECT_EQ(&plus(column(j), 1).backend(), &machine.gpu);
    sum(grid);
  }
  EXPECT_LT(traffic.bytes, 4096);
}

TEST_F(RoundTrips, ShortWalksThatDidNotRepayAMoveStopCausingOne) {
  for (int round = 0; round < 10; ++round) {
    for (int64_t j = 0; j < 20; ++j) {
      assign(column(j), scalar(machine, 0.0));
    }
    sum(grid);
  }
  EXPECT_LT(traffic.bytes, 3 * count * 8);
}

TEST_F(RoundTrips, OneColumnOfEachOfManyMatricesMovesNone) {
  std::vector<Array> matrices(60);
  std::ranges::generate(matrices, [&] { return plus(grid, 0); });
  for (const Array& matrix : matrices) {
    sum(narrow(matrix, 1, 0, 1));
  }
  EXPECT_LT(traffic.bytes, 4096);
}

TEST_F(RoundTrips, ManySmallPartsOnTheHostAreJoinedThereAndCrossOnce) {
  std::vector<Array> parts;
  parts.reserve(side);
  for (int64_t i = 0; i < side; ++i) {
    parts.push_back(upload({machine.host(), false}, DType::F64, {side}, &model[i * side]));
  }
  const Array joined = concatenate(machine, parts, 0, DType::F64);
  materialize(joined);
  EXPECT_EQ(&joined.backend(), &machine.gpu);
  EXPECT_LE(traffic.steps, 2);
  EXPECT_EQ(contents(joined), model);
}

TEST_F(RoundTrips, TheSmallResultOfAReductionCrossesOnce) {
  const Array totals = reduce(machine, Reduction::Sum, grid, DType::F64, {.axes = Dims{1}});
  for (int64_t i = 0; i < side; ++i) {
    ASSERT_EQ(get(plus(totals, 1), i), model_sum(i * side, side) + 1);
  }
  EXPECT_EQ(traffic.steps, 2);
}

TEST_F(RoundTrips, OverwritingASmallResultSoonLeavesTheGpuAlone) {
  const Array totals = reduce(machine, Reduction::Sum, grid, DType::F64, {.axes = Dims{1}});
  for (int step = 1; step <= 200; ++step) {
    write(totals, plus(totals, 1).source());
    ASSERT_EQ(get(totals, 0), model_sum(0, side) + step);
  }
  EXPECT_LE(traffic.steps, few);
}

TEST_F(RoundTrips, AnElementBetweenWholePassesNeverMovesTheArray) {
  for (int64_t i = 0; i < 50; ++i) {
    set(grid, i, model[i] = get(grid, i + 1) * 2);
    ASSERT_EQ(sum(grid), model_sum());
  }
  EXPECT_LT(traffic.bytes, 4096);
}

TEST_F(RoundTrips, AStencilsBoundaryConditionsNeverMoveTheArray) {
  for (int step = 0; step < 20; ++step) {
    write(narrow(grid, 0, 1, side - 2), plus(narrow(grid, 0, 1, side - 2), 1).source());
    for (const int64_t edge : {int64_t{0}, side - 1}) {
      write(row(edge), plus(row(1), 0).source());
      set(grid, edge * side, 0);
      set(grid, edge * side + side - 1, 0);
      set(grid, edge * side + 1, get(grid, edge * side + 2));
    }
  }
  EXPECT_LT(traffic.bytes, count * 8);
  EXPECT_EQ(get(grid, 1), side + 2 + 20);
}

TEST_F(RoundTrips, AnArrayPlacedByHandNeverMoves) {
  const Array placed = copy_to({machine.gpu, true}, grid, DType::F64);
  for (int64_t i = 0; i < 100; ++i) {
    set(placed, i, get(placed, i) + 1);
  }
  EXPECT_LT(traffic.bytes, 4096);
  EXPECT_EQ(sum(placed), model_sum() + 100);
}

TEST_F(RoundTrips, ABorrowedArrayShowsEveryWriteOnTheGpu) {
  for (int64_t i = 0; i < 100; ++i) {
    set(grid, i, -1);
  }
  const Borrow borrow(grid, false);
  for (int64_t i = 100; i < 200; ++i) {
    set(grid, i, -1);
  }
  const auto* memory = reinterpret_cast<const double*>(borrow.data());
  EXPECT_EQ(std::count(memory, memory + count, -1), 200);
}

TEST_F(RoundTrips, NoMixOfSmallAndLargeWorkShowsWhereTheContentsAre) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp)
  const auto below = [&](int64_t end) { return static_cast<int64_t>(random() % end); };
  Array earlier = plus(row(0), 0);
  double earlier_sum = model_sum(0, side);
  for (int step = 0; step < 12000; ++step) {
    const int64_t at = below(8 * side);
    const int64_t line = below(8);
    switch (below(60) > 0 ? below(5) : 5 + below(6)) {
      case 0: set(grid, at, model[at] = step); break;
      case 1: ASSERT_EQ(get(grid, at), model[at]); break;
      case 2: ASSERT_EQ(sum(row(line)), model_sum(line * side, side)); break;
      case 3:
        write(row(line + 1), plus(row(line), 0).source());
        std::copy_n(model.begin() + line * side, side, model.begin() + (line + 1) * side);
        break;
      case 4: {
        const std::array upwards{skr_slice{SKR_SLICE_RANGE, line + 1, 2, -1},
                                 skr_slice{SKR_SLICE_INDEX, 3, 0, 0}};
        ASSERT_EQ(contents(plus(slice(grid, upwards), 0)),
                  (std::vector{model[(line + 1) * side + 3], model[line * side + 3]}));
        break;
      }
      case 5: ASSERT_EQ(sum(grid), model_sum()); break;
      case 6:
        write(narrow(grid, 0, 0, 4), scalar(machine, 7.0).source());
        std::fill_n(model.begin(), 4 * side, 7);
        break;
      case 7:
        scatter(machine, grid, scalar(machine, at), std::nullopt, scalar(machine, model[at] = 5));
        break;
      case 8:
        ASSERT_EQ(get(gather(machine, grid, scalar(machine, at), std::nullopt), 0), model[at]);
        break;
      default:
        ASSERT_EQ(sum(earlier), earlier_sum);
        earlier = plus(step % 2 == 0 ? grid : row(line), 0);
        earlier_sum = step % 2 == 0 ? model_sum() : model_sum(line * side, side);
    }
  }
  EXPECT_GT(traffic.bytes, 20 * count * 8) << "the array should have moved many times";
  EXPECT_EQ(contents(grid), model);
}

TEST_F(RoundTrips, ElementsWrittenWhileAnotherThreadUsesTheGpuAllLand) {
  constexpr int64_t written = 20000;
  std::atomic<bool> finished = false;
  std::thread writer([&] {
    for (int64_t i = 0; i < written; ++i) {
      set(grid, i, get(grid, i) + 1);
      if (i % 500 == 0) {
        std::this_thread::yield();
      }
    }
    finished = true;
  });
  const Array lower = narrow(grid, 0, side / 2, side / 2);
  double rounds = 0;
  for (; !finished; ++rounds) {
    write(lower, plus(lower, 1).source());
    std::this_thread::yield();
  }
  writer.join();
  std::for_each_n(model.begin(), written, [](double& x) { ++x; });
  std::for_each_n(model.begin() + count / 2, count / 2, [&](double& x) { x += rounds; });
  EXPECT_EQ(contents(grid), model);
}

}  // namespace
}  // namespace skr
