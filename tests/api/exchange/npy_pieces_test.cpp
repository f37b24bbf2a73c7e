#include "api/exchange/npy_files.hpp"

namespace test {
namespace {

using File = skerry::detail::Owner<skr_npy_file, skr_npy_release>;
using Shorts = std::vector<int16_t>;

class NpyPieces : public NpyTest {
 protected:
  File open() {
    File file;
    ok(skr_npy_open(path_.c_str(), &info_, file.out()));
    return file;
  }

  /// For [2, 3] of i16, in Fortran's order.
  File create() {
    info_ = {sizeof info_, SKR_I16, 2, 1, 0, {2, 3}};
    File file;
    ok(skr_npy_create(path_.c_str(), &info_, file.out()));
    return file;
  }

  skr_npy_info info_ = skerry::detail::sized<skr_npy_info>();
  Shorts values_{1, 2, 3, 4, 5, 6};
};

TEST_F(NpyPieces, AreReadInTheFilesOrderAndThisMachinesByteOrder) {
  clients::write_file(path_, npy_file(npy_header(">i2", "(1, 3)", "True"), "\1\2\3\4\xff\xfe"));
  const File file = open();
  EXPECT_EQ(info_.dtype, SKR_I16);
  EXPECT_EQ(info_.column_major, 1);
  EXPECT_EQ(skerry::Shape(info_.shape, info_.shape + info_.rank), skerry::Shape({1, 3}));
  ok(skr_npy_read(file.get(), values_.data(), 2));
  EXPECT_TRUE(failed(skr_npy_read(file.get(), &values_[1], 3), SKR_ERROR_ARGUMENT, {"whole"}));
  EXPECT_TRUE(failed(skr_npy_read(file.get(), &values_[1], 6), SKR_ERROR_ARGUMENT, {"4 left"}));
  EXPECT_TRUE(failed(skr_npy_write(file.get(), &values_[1], 2), SKR_ERROR_ARGUMENT, {"reading"}));
  ok(skr_npy_read(file.get(), &values_[1], 4));
  EXPECT_EQ(values_, Shorts({258, 772, -2, 4, 5, 6}));
}

TEST_F(NpyPieces, ReplaceTheOldFileOnlyWhenAllAreCommitted) {
  clients::write_file(path_, "old");
  const File file = create();
  ok(skr_npy_write(file.get(), values_.data(), 8));
  EXPECT_TRUE(failed(skr_npy_commit(file.get()), SKR_ERROR_ARGUMENT, {"4 bytes"}));
  ok(skr_npy_write(file.get(), &values_[4], 4));
  EXPECT_EQ(clients::read_file(path_), "old");
  ok(skr_npy_commit(file.get()));
  EXPECT_EQ(skerry::load_npy(path_).to_vector<int16_t>(), Shorts({1, 3, 5, 2, 4, 6}));
  EXPECT_TRUE(failed(skr_npy_commit(file.get()), SKR_ERROR_ARGUMENT, {"committed"}));
}

TEST_F(NpyPieces, ThatAreReleasedWithoutACommitLeaveNothing) {
  ok(skr_npy_write(create().get(), values_.data(), 12));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(NpyPieces, CanNotBeReadOutOfStepAfterAFailure) {
  clients::write_file(path_, npy_file(npy_header("<i2", "(3,)"), "123456"));
  const File file = open();
  std::filesystem::resize_file(path_, std::filesystem::file_size(path_) - 3);
  EXPECT_TRUE(failed(skr_npy_read(file.get(), values_.data(), 4), SKR_ERROR_FILE,
                     {"array.npy", "truncated"}));
  EXPECT_TRUE(failed(skr_npy_read(file.get(), values_.data(), 0), SKR_ERROR_ARGUMENT, {"failed"}));
}

TEST_F(NpyPieces, HaveCppFormsThatCheckTheType) {
  skerry::NpyWriter writer(path_, {3, 2}, skerry::DType::i16);
  const double wrong = 1;
  EXPECT_TRUE(raises([&] { writer.write(&wrong, 1); }, SKR_ERROR_TYPE, "i16"));
  writer.write(values_.data(), 6);
  writer.commit();

  skerry::NpyReader reader(path_);
  EXPECT_EQ(reader.shape(), skerry::Shape({3, 2}));
  EXPECT_FALSE(reader.is_column_major());
  reader.read(&values_[4], 2);
  EXPECT_EQ(values_, Shorts({1, 2, 3, 4, 1, 2}));
}

}  // namespace
}  // namespace test
