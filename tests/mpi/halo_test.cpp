#include "ranks.hpp"

namespace ranks {
namespace {

const Slice inner = Slice::range(1, -1);

Array laplacian(const Array& u) {
  return u(Slice::range(0, -2), inner) + u(Slice::from(2), inner) + u(inner, Slice::range(0, -2)) +
         u(inner, Slice::from(2)) - 4 * u(inner, inner);
}

/// The block with zeros in its halo.
Array without_halo(const Split& split, const Array& block) {
  Array bare = zeros(block.shape(), block.dtype());
  split.own(bare).assign(split.own(block));
  return bare;
}

TEST(Split, EveryCellHasOneOwnerAndPartsDifferByAtMostOne) {
  for (const Shape& parts : grids()) {
    const Split split(MPI_COMM_WORLD, {13, 5}, {.parts = parts});
    const Shape start = split.own_start();
    const Shape extents = split.own_shape();
    std::vector<int> owners(13 * 5, 0);
    for (int64_t cell = 0; cell < extents[0] * extents[1]; ++cell) {
      ++owners.at((start[0] + cell / extents[1]) * 5 + start[1] + cell % extents[1]);
    }
    MPI_Allreduce(MPI_IN_PLACE, owners.data(), 13 * 5, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_THAT(owners, testing::Each(1));
    EXPECT_THAT(extents[0] - 13 / parts[0], testing::AnyOf(0, 1));
    EXPECT_THAT(extents[1] - 5 / parts[1], testing::AnyOf(0, 1));
  }
}

TEST(Split, TheChosenPartsKeepBlocksSmallAndHalosInsideThem) {
  const auto parts = [](const Shape& shape, const mpi::SplitOptions& options) {
    return Split(MPI_COMM_WORLD, shape, options).parts();
  };
  const int64_t across = count() == 4 || count() == 6 ? 2 : 1;
  EXPECT_EQ(parts({600, 600}, {.halos = {1}}), (Shape{count() / across, across}));
  EXPECT_EQ(parts({600, 600, 3}, {}), (Shape{count() / across, across, 1}));
  EXPECT_EQ(parts({4, 6000}, {.halos = {1}}), (Shape{1, count()}));
  EXPECT_EQ(parts({6000, 60}, {.halos = {5000, 1}}), (Shape{1, count()}));
  EXPECT_EQ(parts({6000, 60}, {.parts = {1, 0}}), (Shape{1, count()}));
}

TEST(Split, AHaloStopsAtTheEndsUnlessTheAxisIsPeriodic) {
  const Split open(MPI_COMM_WORLD, {12 * count()}, {.halos = {2}});
  EXPECT_EQ(open.block_start()[0], rank() == 0 ? 0 : 12 * rank() - 2);
  EXPECT_EQ(open.block_shape()[0], 12 + (rank() > 0 ? 2 : 0) + (is_last() ? 0 : 2));
  const Split ring(MPI_COMM_WORLD, {12 * count()}, {.halos = {2}, .periodic = {true}});
  EXPECT_EQ(ring.block_start()[0], 12 * rank() - 2);
  EXPECT_EQ(ring.block_shape()[0], 16);
}

void expect_exchange(const Split& split, DType type) {
  const Array expected = block_of(split, noise(split.shape(), type));
  const Array block = without_halo(split, expected);
  split.exchange(block);
  EXPECT_TRUE(same_bits(block, expected))
      << to_string(type) << " in parts " << testing::PrintToString(split.parts());
}

TEST(Exchange, FillsEdgesAndCornersOnEveryGrid) {
  for (const Shape& parts : grids()) {
    for (const std::vector<bool>& periodic :
         {std::vector{false, false}, {true, false}, {true, true}}) {
      expect_exchange(Split(MPI_COMM_WORLD, {23, 19}, {{2, 3}, periodic, parts}), DType::f64);
    }
    expect_exchange(
        Split(MPI_COMM_WORLD, {13, 7, 11}, {{1, 2, 1}, {true}, {parts[0], 1, parts[1]}}),
        DType::f64);
  }
}

TEST(Exchange, TakesElementsOfEverySize) {
  const Split split(MPI_COMM_WORLD, {23, 19}, {.halos = {1}, .periodic = {true}});
  for (const DType type : {DType::boolean, DType::u8, DType::i16, DType::f32, DType::cf64}) {
    expect_exchange(split, type);
  }
}

TEST(Exchange, AHaloMayBeAsWideAsABlockOrMissing) {
  expect_exchange(Split(MPI_COMM_WORLD, {3 * count()}, {{3}, {true}}), DType::f64);
  expect_exchange(Split(MPI_COMM_WORLD, {2, 9}, {{0, 2}, {true}, {count(), 1}}), DType::f64);
  expect_exchange(Split(MPI_COMM_WORLD, {0, 30}, {{0, 2}, {true}}), DType::f64);
}

TEST(Exchange, TakesAViewWithGapsAndMemoryThatIsPlacedByHand) {
  const Split split(MPI_COMM_WORLD, {23, 19}, {.halos = {1}, .periodic = {true}});
  const Array expected = block_of(split, noise(split.shape()));
  const Shape extents = split.block_shape();
  const Array pairs = zeros({extents[1], extents[0], 2}, DType::f64);
  const Array view = pairs(Slice::all(), Slice::all(), 1).transpose();
  split.own(view).assign(split.own(expected));
  split.exchange(view);
  EXPECT_TRUE(same_bits(view, expected));
  EXPECT_FALSE(any(pairs(Slice::all(), Slice::all(), 0)));

  const Array placed =
      without_halo(split, expected).to(is_last() ? Device::cpu : expected.device());
  split.exchange(placed);
  EXPECT_TRUE(same_bits(placed, expected));
}

TEST(Exchange, AHaloOfManyMegabytesArrivesWhole) {
  if (count() != 2) {
    GTEST_SKIP() << "only the run on two ranks takes this much memory";
  }
  constexpr int64_t width = 2'300'000;
  const Split split(MPI_COMM_WORLD, {2 * width + 1}, {{width}, {true}});
  const Array places = sequence<int64_t>(split.block_shape(), split.block_start()[0]);
  const Array expected = (places + split.shape()[0]) % split.shape()[0];
  const Array block = without_halo(split, expected);
  split.exchange(block);
  EXPECT_TRUE(same_bits(block, expected));
}

TEST(Exchange, AResultMadeBeforeItKeepsTheOldHalo) {
  const Split split(MPI_COMM_WORLD, {83, 71}, {.halos = {1}, .periodic = {true}});
  const Array full = block_of(split, noise(split.shape()));
  const Array block = without_halo(split, full);
  const Array before = block * 2;
  split.exchange(block);
  EXPECT_TRUE(same_bits(before, without_halo(split, full) * 2));
  EXPECT_TRUE(same_bits(block, full));
}

TEST(Exchange, SeveralAreUnderWayAtOnceAndSendTheValuesAtTheirStart) {
  const Split split(MPI_COMM_WORLD, {83, 71}, {.halos = {2}, .periodic = {true}});
  const Array first = block_of(split, noise(split.shape(), DType::f64, 1));
  const Array second = block_of(split, noise(split.shape(), DType::f64, 2));
  const Array a = without_halo(split, first);
  const Array b = without_halo(split, second);
  const mpi::Exchange of_a = split.begin_exchange(a);
  const mpi::Exchange of_b = split.begin_exchange(b);
  split.own(a).assign(0);
  EXPECT_EQ(split.amax(a).item<double>(), 0);
  split.end_exchange(of_b, b);
  split.end_exchange(of_a, a);
  EXPECT_TRUE(same_bits(b, second));
  EXPECT_TRUE(same_bits(a, first - without_halo(split, first)));
}

TEST(Exchange, LeavesNoMemoryBehindEvenIfItIsNeverEnded) {
  const auto run = [] {
    const Split split(MPI_COMM_WORLD, {83, 71}, {.halos = {2}, .periodic = {true}});
    const Array block = noise(split.block_shape());
    split.exchange(block);
    EXPECT_NE(split.begin_exchange(block).ticket, 0);
  };
  const int64_t before = stats().live_bytes;
  run();
  synchronize();
  EXPECT_EQ(stats().live_bytes, before);
}

TEST(Stencil, AHaloOfKLetsKStepsRunBetweenExchanges) {
  const auto step = [](const Array& u) { u(inner, inner) += 0.2 * laplacian(u); };
  const Array start = noise({131, 97});
  const Array expected = start.copy();
  for (int done = 0; done < 12; ++done) {
    step(expected);
  }
  for (const Shape& parts : grids()) {
    for (const int64_t halo : {1, 4}) {
      const Split split(MPI_COMM_WORLD, start.shape(), {.halos = {halo}, .parts = parts});
      const Array u = block_of(split, start);
      for (int done = 1; done <= 12; ++done) {
        step(u);
        if (done % halo == 0) {
          split.exchange(u);
        }
      }
      EXPECT_TRUE(same_bits(u, block_of(split, expected))) << "with a halo of " << halo;
    }
  }
}

TEST(Stencil, PeriodicShiftsReachTheCorners) {
  const auto step = [](const Array& u) {
    return sin(u) +
           0.25F * (roll(roll(u, 1, 0), 1, 1) - roll(roll(u, -1, 0), 1, 1) * roll(u, -1, 1));
  };
  Array whole = noise({67, 53}, DType::f32);
  const Split split(MPI_COMM_WORLD, whole.shape(), {.halos = {3}, .periodic = {true}});
  Array u = block_of(split, whole);
  for (int round = 0; round < 3; ++round) {
    whole = step(step(step(whole)));
    u = step(step(step(u)));
    split.exchange(u);
  }
  EXPECT_TRUE(same_bits(u, block_of(split, whole)));
}

TEST(Stencil, TheInteriorRunsDuringAnExchangeOnAnyStream) {
  const auto next_of = [](const Array& u) { return u(inner, inner) + 0.2 * laplacian(u); };
  Array whole = noise({211, 197});
  const Split split(MPI_COMM_WORLD, whole.shape(), {.halos = {1}, .periodic = {true}});
  Array u = without_halo(split, block_of(split, whole));
  const std::array streams{Stream::create(), Stream::create(), Stream()};
  const Slice all = Slice::all();
  for (size_t done = 0; done < 9; ++done) {
    whole = next_of(pad(whole, 1, Boundary::wrap));
    streams[done % 3].make_current();
    const mpi::Exchange exchange = split.begin_exchange(u);
    const Array next = zeros(u.shape(), DType::f64);
    const Array cells = split.own(next);
    cells(inner, inner) = next_of(split.own(u));
    next.eval();
    streams[(done + 1) % 3].make_current();
    split.end_exchange(exchange, u);
    cells(Slice::range(0, 1), all) = next_of(u(Slice::range(0, 3), all));
    cells(Slice::from(-1), all) = next_of(u(Slice::from(-3), all));
    cells(all, Slice::range(0, 1)) = next_of(u(all, Slice::range(0, 3)));
    cells(all, Slice::from(-1)) = next_of(u(all, Slice::from(-3)));
    u = next;
  }
  EXPECT_TRUE(same_bits(split.own(u), split.own(block_of(split, whole))));
}

TEST(Gpus, GoToTheRanksInTurnAndTakeArraysOfAnySize) {
  const char* variable = std::getenv("SKERRY_DEVICE");
  const std::string named = variable != nullptr ? variable : "auto";
  if (find_device("default") == Device::cpu || (named != "auto" && named != "cuda")) {
    GTEST_SKIP() << "needs a GPU that SKERRY_DEVICE doesn't name";
  }
  const Split split(MPI_COMM_WORLD, {12}, {{1}, {true}});
  const Array block = zeros(split.block_shape(), DType::f64);
  split.exchange(block);
  EXPECT_EQ(block.device(), cuda_device(rank() % gpu_count()));
}

TEST(Communicator, EachHalfOfTheRanksHasItsOwnSplitWhichOutlivesIt) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank() % 2, 0, &half);
  const Split split(half, {17 + rank() % 2, 11}, {.halos = {1}, .periodic = {true}});
  MPI_Comm_free(&half);
  expect_exchange(split, DType::f64);
}

TEST(Communicator, TheProgramsOwnMessagesAreLeftAlone) {
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  expect_exchange(Split(MPI_COMM_WORLD, {30}, {{1}, {true}}), DType::u8);
  const int mine = rank();
  MPI_Send(&mine, 1, MPI_INT, (rank() + 1) % count(), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, (rank() + count() - 1) % count());
}

}  // namespace
}  // namespace ranks
