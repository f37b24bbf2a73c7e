// SKERRY_TEST_FUZZ_FILES sets the number of files, and SKERRY_TEST_FUZZ_SEED picks others.
#include <array>
#include <cstdlib>
#include <random>

#include "api/exchange/npy_files.hpp"

namespace test {
namespace {

uint64_t number_from(const char* variable, uint64_t otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoull(text) : otherwise;
}

/// Makes valid files, and damages them in the header's text, in their bytes, or not at all.
class Fuzzer {
 public:
  explicit Fuzzer(uint64_t seed) : random_(seed) {}

  std::string next() {
    constexpr std::array types{"|b1", "|i1", "<i2", ">i4", "<i8", "|u1",
                               ">u2", "<u4", ">u8", "<f4", ">f8"};
    const std::string type = types[below(types.size())];
    auto bytes = static_cast<size_t>(type[2] - '0');
    std::string shape = "(";
    for (size_t rank = below(5); rank > 0; --rank) {
      const size_t extent = below(5);
      bytes *= extent;
      shape += std::to_string(extent) + ", ";
    }
    std::string header = npy_header(type, shape + ")", below(2) == 0 ? "True" : "False");
    std::string data(bytes, '\0');
    std::ranges::generate(data, [&] { return static_cast<char>(random_()); });
    damaged_ = false;
    damage(header);
    std::string file = npy_file(header, data, static_cast<char>(1 + below(3)));
    damage(file);
    return file;
  }

  bool damaged() const { return damaged_; }

 private:
  size_t below(size_t bound) { return random_() % bound; }

  void damage(std::string& text) {
    constexpr std::array words{
        "{", "}",    "(",  ")",   "[",       ",",          ":",
        "'", "\"",   " ",  "\n",  "\\",      "L",          "-",
        "0", "True", "|O", "1, ", "'shape'", "4294967296", "9223372036854775807"};
    while (below(5) < 2) {
      damaged_ = true;
      const size_t at = below(std::min<size_t>(text.size(), 100) + 1);
      const size_t length = below(12);
      const std::string word = words[below(words.size())];
      switch (below(7)) {
        case 0: text.replace(at, 1, 1, static_cast<char>(random_())); break;
        case 1: text.replace(at, 1, 1, static_cast<char>('0' + below(10))); break;
        case 2: text.replace(at, length % 3, word); break;
        case 3: text.erase(at, length); break;
        case 4: text.resize(below(text.size() + 1)); break;
        case 5: text.insert(at, text.substr(below(text.size() + 1), length)); break;
        default:
          for (size_t copies = below(40); copies > 0; --copies) {
            text.insert(at, word);
          }
      }
    }
  }

  std::mt19937_64 random_;
  bool damaged_ = false;
};

using NpyFuzzing = NpyTest;

TEST_F(NpyFuzzing, AFileIsRefusedWithACauseOrGivesAnArrayThatItHasRoomFor) {
  const Setting device("device", "cpu");
  const uint64_t files = number_from("SKERRY_TEST_FUZZ_FILES", 5'000);
  Fuzzer fuzzer(number_from("SKERRY_TEST_FUZZ_SEED", 1));
  const int64_t live = stats().live_bytes;
  uint64_t refused = 0;
  for (uint64_t number = 0; number < files && !HasFailure(); ++number) {
    const std::string file = fuzzer.next();
    SCOPED_TRACE(testing::PrintToString(file));
    skerry::Array array;
    try {
      array = load(file);
    } catch (const skerry::Error& error) {
      ++refused;
      const std::string message = error.what();
      const std::string cause = message.substr(message.find("\": ") + 3);
      EXPECT_TRUE(fuzzer.damaged() && error.status() == SKR_ERROR_FILE) << message;
      EXPECT_TRUE(std::ranges::all_of(cause, [](char c) { return c >= ' ' && c <= '~'; })) << cause;
      continue;
    }
    EXPECT_LT(array.size(), std::ssize(file));
    const std::vector<double> values = array.astype(skerry::DType::f64).to_vector<double>();
    if (array.dtype() == skerry::dtype_of<bool>) {
      EXPECT_TRUE(std::ranges::all_of(values, [](double x) { return x == 0 || x == 1; }));
    }
  }
  EXPECT_EQ(stats().live_bytes, live);
  EXPECT_GT(refused, files / 4);
  EXPECT_LT(refused, files - files / 4);
}

}  // namespace
}  // namespace test
