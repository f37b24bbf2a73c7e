// What NumPy wouldn't write, and what happens to files. tests/python compares with NumPy itself.
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "api/exchange/npy_files.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using skerry::Array;
using skerry::load_npy;
using skerry::save_npy;
using skerry::Slice;
using Bytes = std::vector<uint8_t>;

class NpyLoading : public NpyTest {
 protected:
  testing::AssertionResult refuses(const std::string& contents, const std::string& cause) const {
    ok(skr_stats_reset_peak());
    const int64_t before = stats().peak_bytes;
    auto result = raises([&] { load(contents); }, SKR_ERROR_FILE, cause);
    EXPECT_EQ(stats().peak_bytes, before) << cause;
    return result;
  }
};

TEST_F(NpyLoading, TakesAHeaderAsOtherWritersSpellIt) {
  for (const char* header : {R"({"shape":(1,2),"descr":"u1","fortran_order":False})",
                             "{'descr': '<u1', 'fortran_order': False, 'shape': (1L, 2L), }",
                             " {\t'descr' : '=u1' ,\n'fortran_order':True,'shape':( 1 , 2 , )}"}) {
    const Array array = load(npy_file(header, "\3\4"));
    EXPECT_EQ(array.shape(), skerry::Shape({1, 2})) << header;
    EXPECT_EQ(array.to_vector<uint8_t>(), Bytes({3, 4})) << header;
  }
}

TEST_F(NpyLoading, FortranOrderIsAColumnMajorArrayWithNoPassEitherWay) {
  const std::string file = npy_file(npy_header("|u1", "(2, 3)", "True"), "\1\2\3\4\5\6");
  Array array;
  EXPECT_EQ(passes([&] { save_npy(path_, array = load(file)); }), 0);
  EXPECT_EQ(array.strides(), skerry::Shape({1, 2}));
  EXPECT_EQ(load_npy(path_).to_vector<uint8_t>(), Bytes({1, 3, 5, 2, 4, 6}));
}

TEST_F(NpyLoading, ABoolOfAnyOtherValueIsTrue) {
  const Array flags = load(npy_file(npy_header("|b1", "(4,)"), {0, 2, '\xff', 1}));
  Bytes raw(4);
  ok(skr_array_download(flags.handle(), raw.data(), 4));
  EXPECT_EQ(raw, Bytes({0, 1, 1, 1}));
}

TEST_F(NpyLoading, ADeviceOtherThanTheDefaultIsKept) {
  load(npy_file(npy_header("|u1", "(100000,)"), std::string(100000, 7)));
  const Array array = load_npy(path_, skerry::Device::cpu);
  EXPECT_EQ((array + array).device(), skerry::Device::cpu);
  EXPECT_TRUE(raises([&] { load_npy(path_, skerry::Device{-1}); }, SKR_ERROR_ARGUMENT, "device"));
}

TEST_F(NpyLoading, EveryTruncationIsRefused) {
  for (const char version : {'\1', '\2', '\3'}) {
    const std::string file = npy_file(npy_header("<i2", "(2, 2)"), "12345678", version);
    EXPECT_EQ(load(file).size(), 4);
    for (size_t length = 0; length < file.size(); ++length) {
      EXPECT_TRUE(refuses(file.substr(0, length), length == 0 ? "empty" : "truncated")) << length;
    }
  }
}

TEST_F(NpyLoading, AClaimBeyondTheFileOrALimitIsRefusedBeforeAllocating) {
  const auto shaped = [](const char* shape) { return npy_file(npy_header("<f8", shape), "1234"); };
  EXPECT_TRUE(refuses(shaped("(100000000,)"), "needs 800000000 bytes, but only 4 are left"));
  EXPECT_TRUE(refuses(shaped("(4294967296, 4294967296)"), "overflows"));
  EXPECT_TRUE(refuses(shaped("(0, 9223372036854775807)"), "overflows"));
  EXPECT_TRUE(refuses(shaped("(9223372036854775808,)"), "an extent"));
  EXPECT_TRUE(refuses(shaped("(-1,)"), "an extent"));

  std::string header = npy_header("|u1", "()");
  header.resize(65534, ' ');
  EXPECT_EQ(load(npy_file(header, "\7", 2)).item<uint8_t>(), 7);
  EXPECT_TRUE(refuses(npy_file(header + ' ', "\7", 2), "65536 bytes, above the limit of 65535"));
  EXPECT_TRUE(refuses({"\x93NUMPY\3\0\xff\xff\xff\xff", 12}, "4294967295 bytes"));
}

TEST_F(NpyLoading, AMalformedHeaderIsRefusedWithItsFault) {
  const std::string good = npy_header("|u1", "(1,)");
  for (const auto& [header, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "expected '{'"},
           {"{'descr': '|u1', 'shape': ()}", "no 'fortran_order'"},
           {"{'shape': (), 'shape': ()}", "repeated key, 'shape'"},
           {"{'\xff\x1b': 1}", "unknown key, '\?\?'"},
           {"{'descr", "expected a string"},
           {npy_header("|u1", "(1)"), "expected ','"},
           {npy_header("|u1", "(1.0,)"), "expected ','"},
           {npy_header("|u1", "(1,)", "0"), "True or False"},
           {good + "x", "expected the end"}}) {
    EXPECT_TRUE(refuses(npy_file(header, "\1"), cause));
  }
  EXPECT_TRUE(refuses(npy_file(good, "\1", 4), "version is 4.0"));
  EXPECT_TRUE(refuses("1,2,3\n", "not a .npy file"));
  std::string sent_as_text = npy_file(good, "\1");
  EXPECT_TRUE(refuses(sent_as_text.insert(sent_as_text.size() - 2, "\r"), "newline"));
}

TEST_F(NpyLoading, OnlyARegularFileIsReadOrReplaced) {
  const Array array = load(npy_file(npy_header("|u1", "()"), "\1"));
  const std::string pipe = folder_ / "pipe";
  const std::string loop = folder_ / "loop";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  fs::create_symlink("loop", loop);
  for (const auto& bad : std::vector<std::pair<std::string, std::string>>{
           {pipe, "pipe\": it is a device, a pipe"},
           {folder_.path(), "a folder"},
           {loop, "symbolic links"},
           {folder_ / "none/array.npy", "No such file"},
           {"", "No such file"}}) {
    EXPECT_TRUE(raises([&] { load_npy(bad.first); }, SKR_ERROR_FILE, bad.second));
    EXPECT_TRUE(raises([&] { save_npy(bad.first, array); }, SKR_ERROR_FILE, bad.second));
  }
  EXPECT_TRUE(fs::is_fifo(pipe));
  EXPECT_TRUE(raises([&] { save_npy(path_ + '\0' + "x", array); }, SKR_ERROR_ARGUMENT, "null"));
  EXPECT_TRUE(failed(skr_npy_save(nullptr, array.handle()), SKR_ERROR_NULL_POINTER, {"path"}));
}

class NpySaving : public NpyTest {
 protected:
  void expect_only_the_old_file() const {
    EXPECT_EQ(load_npy(path_).to_vector<uint8_t>(), Bytes({1, 2, 3, 4}));
    EXPECT_EQ(std::distance(fs::directory_iterator(folder_.path()), {}), 1);
  }

  static Array filled(int64_t count, uint8_t value) {
    return skerry::full<uint8_t>({count}, value);
  }

  const Array old_ = load(npy_file(npy_header("|u1", "(4,)"), "\1\2\3\4"));
};

TEST_F(NpySaving, AViewIsSavedAsItReads) {
  save_npy(path_, old_.slice({Slice::counted(3, 2, -2)}).broadcast({2, 2}));
  EXPECT_EQ(load_npy(path_).to_vector<uint8_t>(), Bytes({4, 2, 4, 2}));
  save_npy(path_, filled(int64_t{1} << 50, 9).slice({Slice::counted(5, 2)}));
  EXPECT_EQ(load_npy(path_).to_vector<uint8_t>(), Bytes({9, 9}));
}

TEST_F(NpySaving, ALimitOnFileSizeIsAnErrorAndNotASignal) {
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit low{4096, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &low), 0);
  const auto result = raises([&] { save_npy(path_, filled(4096, 0)); }, SKR_ERROR_FILE, "is 4096");
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_TRUE(result);
  expect_only_the_old_file();
}

TEST_F(NpySaving, AFailureAfterTheHeaderLeavesTheOldFileAndNothingElse) {
  const Array huge = filled(int64_t{1} << 50, 0);
  EXPECT_TRUE(raises([&] { save_npy(path_, huge); }, SKR_ERROR_OUT_OF_MEMORY, path_));
  expect_only_the_old_file();
}

TEST_F(NpySaving, AnOldFileKeepsItsPermissionsAndANewOneFollowsTheUmask) {
  const mode_t usual = umask(027);
  fs::permissions(path_, fs::perms{0604});
  save_npy(path_, old_);
  save_npy(folder_ / "new.npy", old_);
  umask(usual);
  EXPECT_EQ(fs::status(path_).permissions(), fs::perms{0604});
  EXPECT_EQ(fs::status(folder_ / "new.npy").permissions(), fs::perms{0640});
}

TEST_F(NpySaving, AWriteProtectedFileIsNotReplaced) {
  fs::permissions(folder_.path(), fs::perms::all);
  fs::permissions(path_, fs::perms{0444});
  const uid_t user = geteuid();
  constexpr uid_t nobody = 65534;
  if (user == 0 && seteuid(nobody) != 0) {
    GTEST_SKIP() << "root may write to any file, and can't become another user here";
  }
  const auto result = raises([&] { save_npy(path_, filled(1, 0)); }, SKR_ERROR_FILE, "denied");
  ASSERT_EQ(seteuid(user), 0);
  EXPECT_TRUE(result);
  expect_only_the_old_file();
}

TEST_F(NpySaving, LinksStayAndTheirTargetIsWrittenEvenIfItIsNew) {
  fs::create_directory(folder_ / "links");
  for (const std::string& name : {std::string("array.npy"), std::string(255, 'n')}) {
    fs::create_symlink("../" + name, folder_ / "links/inner");
    fs::create_symlink(folder_ / "links/inner", folder_ / "links/outer");
    save_npy(folder_ / "links/outer", filled(1, 8));
    EXPECT_EQ(load_npy(folder_ / name).item<uint8_t>(), 8);
    for (const char* link : {"links/inner", "links/outer"}) {
      EXPECT_TRUE(fs::is_symlink(folder_ / link));
      fs::remove(folder_ / link);
    }
  }
}

TEST_F(NpySaving, ThreadsThatShareAPathAlwaysReadAWholeFile) {
  const auto save_and_load = [&](uint8_t value) {
    for (int round = 0; round < 10; ++round) {
      save_npy(path_, filled(value * 30000, value));
      const Bytes found = load_npy(path_).to_vector<uint8_t>();
      EXPECT_TRUE(found == Bytes(found.at(0) * size_t{30000}, found.at(0)));
    }
  };
  const std::jthread other(save_and_load, 3);
  save_and_load(5);
}

}  // namespace
}  // namespace test
