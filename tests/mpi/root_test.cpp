// Scatter, gather and files, which all pass through one rank.
#include <sys/resource.h>

#include <filesystem>

#include "clients/process.hpp"
#include "ranks.hpp"

namespace ranks {
namespace {

namespace fs = std::filesystem;
using clients::read_file;
using clients::write_file;

TEST(Scatter, FillsEveryBlockWithItsHaloAndGatherUndoesIt) {
  const Array whole = noise({157, 211});
  for (const Shape& parts : grids()) {
    const Split split(MPI_COMM_WORLD, whole.shape(), {{2, 1}, {true, false}, parts});
    const Array block = split.scatter(is_last() ? whole : Array(), count() - 1);
    EXPECT_TRUE(same_bits(block, block_of(split, whole)));
    const Array gathered = split.gather(block * 2, count() / 2);
    EXPECT_TRUE(rank() == count() / 2 ? same_bits(gathered, whole * 2)
                                      : testing::AssertionResult(gathered.handle() == 0));
  }
}

TEST(Scatter, GoesToAndFromTheCpuAndTakesEmptyBlocks) {
  for (const Shape& shape : {Shape{2, 5}, {0, 5}, {3, 40'001}}) {
    const Split split(MPI_COMM_WORLD, shape, {.parts = {count(), 1}});
    const Array whole = noise(shape, DType::i16);
    const Array block = split.scatter(whole.to(Device::cpu));
    EXPECT_EQ(block.device(), whole.device());
    EXPECT_TRUE(same_bits(block, block_of(split, whole)));
    const Array gathered = split.gather(block, 0, Device::cpu);
    if (rank() == 0) {
      EXPECT_EQ(gathered.device(), Device::cpu);
      EXPECT_TRUE(same_bits(gathered, whole));
    }
  }
}

/// Every rank has a folder of its own, and only rank 0's is used.
class Npy : public testing::Test {
 protected:
  void write_raw(const std::string& dictionary, const std::string& data) const {
    const std::string length{static_cast<char>(dictionary.size() + 1), '\0'};
    write_file(path_, std::string("\x93NUMPY\1\0", 8) + length + dictionary + "\n" + data);
  }

  void expect_only_the_old_file() const {
    EXPECT_EQ(read_file(path_), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder_.path()), {}), 1);
  }

  const clients::ScratchFolder folder_;
  const std::string path_ = folder_ / "array.npy";
};

TEST_F(Npy, ASaveWritesTheFileThatOneProcessWould) {
  for (const auto& [shape, type] : {std::pair{Shape{157, 211}, DType::f64},
                                    {{3, 5, 7}, DType::boolean},
                                    {{2}, DType::cf32},
                                    {{4, 0}, DType::u16}}) {
    const Array whole = noise(shape, type);
    const Split split(MPI_COMM_WORLD, shape, {.halos = {shape[0] > 100 ? 2 : 0}});
    split.save_npy(path_, block_of(split, whole));
    if (rank() == 0) {
      save_npy(folder_ / "one.npy", whole);
      EXPECT_TRUE(read_file(path_) == read_file(folder_ / "one.npy")) << to_string(type);
    }
  }
}

TEST_F(Npy, ALoadTakesEitherOrderAndFillsTheHalos) {
  const Array columns = noise({37, 29, 41}, DType::f32).transpose();
  for (const Array& whole : {columns, Array(columns.copy())}) {
    save_npy(path_, whole);
    const Split split(MPI_COMM_WORLD, mpi::npy_shape(MPI_COMM_WORLD, path_), {{1}, {true}});
    EXPECT_EQ(split.shape(), (Shape{41, 29, 37}));
    EXPECT_TRUE(same_bits(split.load_npy(path_), block_of(split, whole)));
  }
}

TEST_F(Npy, ALoadTakesBigEndianNumbersAndAnyTrueByte) {
  const Split split(MPI_COMM_WORLD, {3});
  write_raw(R"({"shape": (3L,), "fortran_order": False, "descr": ">i2"})", "\1\2\3\4\xff\xfe");
  EXPECT_TRUE(same_bits(split.load_npy(path_), block_of(split, upload<int16_t>({258, 772, -2}))));
  write_raw("{'descr': '|b1', 'fortran_order': False, 'shape': (3,), }", {'\7', '\0', '\1'});
  EXPECT_TRUE(same_bits(split.load_npy(path_), block_of(split, upload({true, false, true}))));
}

TEST_F(Npy, NoRankHoldsTheWholeArray) {
  if (count() < 6) {
    GTEST_SKIP() << "with fewer than six ranks, a block and its buffers are as large as the array";
  }
  const Split split(MPI_COMM_WORLD, {1201, 500});
  const int64_t before = stats().live_bytes;
  reset_peak_bytes();
  split.save_npy(path_, full(split.block_shape(), 1.0));
  EXPECT_EQ(split.sum(split.load_npy(path_)).item<double>(), 1201 * 500);
  EXPECT_LT(stats().peak_bytes - before, 1201 * 500 * 8);
}

TEST_F(Npy, ABadFileIsAnErrorOnEveryRank) {
  const Split split(MPI_COMM_WORLD, {6});
  const auto refused = [&](skr_status status, const char* words) {
    expect_error(status, words, [&] { split.load_npy(path_); });
  };
  const auto with = [&](const std::string& type, const std::string& shape) {
    write_raw("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}", "123456");
  };
  refused(SKR_ERROR_FILE, "array.npy\": No such file");
  expect_error(SKR_ERROR_FILE, "not a regular file", [&] { split.load_npy(folder_.path()); });
  write_file(path_, "text");
  refused(SKR_ERROR_FILE, "not a .npy file");
  write_file(path_, std::string("\x93NUMPY\1\0\x40\0{", 11));
  refused(SKR_ERROR_FILE, "truncated");
  with("'<i2'", "(6,)");
  refused(SKR_ERROR_FILE, "truncated");
  with("'|u1'", "(4294967296, 4294967296)");
  refused(SKR_ERROR_FILE, "overflows");
  with("'<f2'", "(3,)");
  refused(SKR_ERROR_FILE, "'<f2' is not supported");
  with("[('a', '|u1')]", "(6,)");
  refused(SKR_ERROR_FILE, "structured type");
  with("'|u1'", "(-6,)");
  refused(SKR_ERROR_FILE, "an extent");
  with("'|u1'", "(2, 3)");
  refused(SKR_ERROR_SHAPE, "it has shape [2, 3], but the split has shape [6]");
}

TEST_F(Npy, AFailedSaveLeavesTheOldFileWhole) {
  const Split split(MPI_COMM_WORLD, {1 << 20});
  const Array block = full(split.block_shape(), 1.0).eval();
  write_file(path_, "old");

  // The last rank's cells are pending, and it finds no memory for them when their turn comes.
  const Array pending = block + 1;
  trim_memory();
  set_setting("memory_limit", is_last() ? "1" : "");
  std::vector<Array> ballast;
  if (is_last()) {
    EXPECT_THROW(while (true) { ballast.push_back((block * 3).eval()); }, Error);
  }
  expect_error(SKR_ERROR_OUT_OF_MEMORY, "memory", [&] { split.save_npy(path_, pending); });
  set_setting("memory_limit", "");
  expect_only_the_old_file();

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit low{1 << 20, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &low);
  expect_error(SKR_ERROR_FILE, "limit", [&] { split.save_npy(path_, block); });
  setrlimit(RLIMIT_FSIZE, &usual);
  expect_only_the_old_file();

  expect_error(SKR_ERROR_FILE, "No such file",
               [&] { split.save_npy(folder_ / "no/a.npy", block); });
  expect_error(SKR_ERROR_FILE, "not a regular", [&] { split.save_npy(folder_.path(), block); });
  expect_only_the_old_file();
}

TEST_F(Npy, ASaveFollowsALinkAndKeepsThePermissions) {
  const Split split(MPI_COMM_WORLD, {7});
  const auto permissions = static_cast<fs::perms>(0640);
  write_file(path_, "old");
  fs::permissions(path_, permissions);
  fs::create_symlink("array.npy", folder_ / "link");
  split.save_npy(folder_ / "link", full(split.block_shape(), 2.0));
  EXPECT_TRUE(fs::is_symlink(folder_ / "link"));
  EXPECT_EQ(fs::status(path_).permissions(), permissions);
  EXPECT_EQ(split.sum(split.load_npy(path_)).item<double>(), 14);
}

}  // namespace
}  // namespace ranks
