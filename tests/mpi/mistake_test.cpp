// Mistakes and failures, most of them on the last rank alone. After each, the split still works.
#include "ranks.hpp"

namespace ranks {
namespace {

class Mistake : public testing::Test {
 protected:
  void TearDown() override {
    split_.exchange(block_);
    EXPECT_EQ(split_.sum(block_).item<double>(), 60 * 50);
  }

  static void expect_from_last(skr_status status, const std::string& words,
                               const std::function<void()>& call) {
    expect_error(status, "rank " + std::to_string(count() - 1) + ": " + words, call);
  }

  const Split split_{MPI_COMM_WORLD, {60, 50}, {.halos = {1}, .periodic = {true}}};
  const Array block_ = full(split_.block_shape(), 1.0);
};

class Disagreement : public Mistake {
 protected:
  void SetUp() override {
    if (count() == 1) {
      GTEST_SKIP() << "one rank can't disagree";
    }
  }
};

TEST_F(Mistake, ABadSplitNamesItsCause) {
  const auto refused = [](skr_status status, const char* words, const Shape& shape,
                          const mpi::SplitOptions& options) {
    expect_error(status, words, [&] { const Split split(MPI_COMM_WORLD, shape, options); });
  };
  refused(SKR_ERROR_SHAPE, "a halo of 4 is wider than a block: axis 0", {4 * count() - 1},
          {{4}, {true}});
  refused(SKR_ERROR_ARGUMENT, "parts [7, 0] can't make one block", {70, 9}, {.parts = {7, 0}});
  refused(SKR_ERROR_ARGUMENT, "parts [-1]", {70}, {.parts = {-1}});
  refused(SKR_ERROR_ARGUMENT, "a halo of -1", {70}, {.halos = {is_last() ? -1 : 1}});
  refused(SKR_ERROR_SHAPE, "negative", {is_last() ? -1 : 5}, {});
  refused(SKR_ERROR_SHAPE, "too large", {int64_t{1} << 40, int64_t{1} << 40}, {});
  refused(SKR_ERROR_SHAPE, "1 to 32 axes", {}, {});
  refused(SKR_ERROR_ARGUMENT, "halos has 3 values for 2 axes", {70, 70},
          {.halos = is_last() ? Shape{1, 1, 1} : Shape{1}});
  expect_error(SKR_ERROR_ARGUMENT, "MPI_COMM_NULL", [] { mpi::init(MPI_COMM_NULL); });
}

TEST_F(Mistake, AWrongBlockOnOneRankIsAnErrorOnAll) {
  const Array wrong = is_last() ? zeros({3, 4}, DType::f64) : block_;
  const char* words = "the array has shape [3, 4], but this rank's block";
  expect_from_last(SKR_ERROR_SHAPE, words, [&] { split_.exchange(wrong); });
  expect_from_last(SKR_ERROR_SHAPE, words, [&] { split_.sum(wrong); });
  expect_from_last(SKR_ERROR_SHAPE, words, [&] { split_.gather(wrong); });
  expect_from_last(SKR_ERROR_SHAPE, words, [&] { split_.box_filter(wrong, {3}); });
  expect_from_last(SKR_ERROR_SHAPE, words,
                   [&] { split_.end_exchange(split_.begin_exchange(block_), wrong); });
  expect_from_last(SKR_ERROR_SHAPE, "the array to scatter has shape [3, 4]",
                   [&] { split_.scatter(wrong, count() - 1); });
  expect_from_last(SKR_ERROR_HANDLE, "", [&] { split_.sum(is_last() ? Array() : block_); });
  const Array fixed = is_last() ? full({}, 1.0).broadcast(block_.shape()) : block_;
  expect_from_last(SKR_ERROR_ARGUMENT, "can't write", [&] { split_.exchange(fixed); });
}

TEST_F(Mistake, BadArgumentsOnOneRankAreErrorsOnAll) {
  expect_from_last(SKR_ERROR_ARGUMENT, "the root is 9",
                   [&] { split_.gather(block_, is_last() ? 9 : 0); });
  expect_from_last(SKR_ERROR_INDEX, "2 is not an axis",
                   [&] { split_.box_filter(block_, {3}, {.axes = {is_last() ? 2 : 0}}); });
  expect_error(SKR_ERROR_ARGUMENT, "sigma must be", [&] { split_.gaussian_filter(block_, {-1}); });
  expect_error(SKR_ERROR_TYPE, "", [&] { split_.reduce(SKR_REDUCE_MEAN, block_, DType::i32); });
  expect_from_last(SKR_ERROR_NULL_POINTER, "`result` is NULL", [&] {
    skr_array result = 0;
    detail::check_mpi(skr_mpi_reduce(split_.handle(), SKR_REDUCE_SUM, block_.handle(), SKR_F64, 0,
                                     is_last() ? nullptr : &result));
  });
}

TEST_F(Mistake, ATicketServesOnceAndForOneType) {
  const mpi::Exchange begun = split_.begin_exchange(block_);
  expect_from_last(SKR_ERROR_TYPE, "the exchange began with f64", [&] {
    split_.end_exchange(begun, is_last() ? zeros(block_.shape(), DType::f32) : block_);
  });
  expect_error(SKR_ERROR_HANDLE, "no exchange", [&] { split_.end_exchange(begun, block_); });
}

TEST_F(Mistake, ASplitThatOneRankHasReleasedIsAnErrorOnAll) {
  auto other = std::make_unique<Split>(MPI_COMM_WORLD, Shape{12});
  const skr_mpi_split handle = other->handle();
  const Array block = zeros(other->block_shape(), DType::f64);
  if (is_last()) {
    other.reset();
  }
  expect_from_last(SKR_ERROR_HANDLE, "the split has been released",
                   [&] { detail::check_mpi(skr_mpi_exchange(handle, block.handle())); });
  EXPECT_EQ(skr_mpi_exchange(0, block.handle()), SKR_ERROR_HANDLE);
}

TEST_F(Mistake, NoMemoryOnOneRankIsAnErrorOnAll) {
  const Split vast(MPI_COMM_WORLD, {int64_t{1} << 25}, {{1}, {true}});
  const Array block = zeros(vast.block_shape(), is_last() ? DType::cf64 : DType::u8);
  trim_memory();
  set_setting("memory_limit", is_last() ? "1" : "");
  expect_from_last(SKR_ERROR_OUT_OF_MEMORY, "out of", [&] { vast.exchange(block); });
  set_setting("memory_limit", "");
}

TEST_F(Mistake, TheProgramsOwnFailureReachesEveryRank) {
  if (is_last()) {
    mpi::fail(Error(SKR_ERROR_LINALG, "the solver diverged"));
  }
  expect_from_last(SKR_ERROR_LINALG, "the solver diverged",
                   [&] { is_last() ? split_.agree() : split_.exchange(block_); });
  split_.agree();
  expect_from_last(SKR_ERROR_ARGUMENT, "no such lens", [&] {
    split_.filter(block_, {1}, Boundary::fill, [](const Array& image) {
      return is_last() ? throw std::runtime_error("no such lens") : image;
    });
  });
  expect_from_last(SKR_ERROR_SHAPE, "the filter was given shape", [&] {
    split_.filter(block_, {1}, Boundary::fill,
                  [](const Array& image) { return is_last() ? Array(sum(image)) : image; });
  });
}

TEST_F(Disagreement, NamesWhatBothRanksDid) {
  const std::string last = ", but rank " + std::to_string(count() - 1) + " has ";
  const auto differ = [](const std::string& words, const std::function<void()>& call) {
    expect_error(SKR_ERROR_ARGUMENT, words, call);
  };
  differ(last + "a new split of [41]",
         [] { const Split split(MPI_COMM_WORLD, {is_last() ? 41 : 40}); });
  differ("of f64" + last + "an exchange",
         [&] { split_.exchange(block_.astype(is_last() ? DType::f32 : DType::f64)); });
  differ(last + "a reduction",
         [&] { is_last() ? void(split_.sum(block_)) : split_.exchange(block_); });
  differ("to rank 0" + last + "a gather", [&] { split_.gather(block_, is_last() ? 1 : 0); });
  differ("correlate by [5, 3]", [&] { split_.correlate(block_, noise({is_last() ? 5 : 3, 3})); });
  const Split twin(MPI_COMM_WORLD, {60, 50}, {.halos = {1}, .periodic = {true}});
  differ(last + "an exchange on split", [&] { (is_last() ? twin : split_).exchange(block_); });
}

TEST_F(Disagreement, ARankThatFreesTheCommunicatorIsNotWaitedFor) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  const Split split(comm, {12});
  MPI_Comm_free(&comm);
  const Array block = zeros(split.block_shape(), DType::f64);
  for (int call = 0; call < 2 && !is_last(); ++call) {
    EXPECT_EQ(skr_mpi_exchange(split.handle(), block.handle()), SKR_ERROR_ARGUMENT);
    EXPECT_THAT(skr_mpi_last_error(),
                testing::HasSubstr("rank " + std::to_string(count() - 1) + " has left"));
  }
}

}  // namespace
}  // namespace ranks
