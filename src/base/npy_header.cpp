// A file is the magic string, two bytes of version, the header's length in 2 bytes (version 1) or
// 4, and the header: a Python dictionary with 'descr', 'fortran_order' and 'shape', and a newline.
#include "base/npy_header.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "base/arithmetic.hpp"
#include "base/error.hpp"

namespace skr {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr uint32_t longest_header = 65535;

std::string code_of(const TypeInfo& type) {
  return fmt::format("{}{}", type.kind.npy_letter, type.bytes);
}

/// The start of some of a file's text, fit for a message.
std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 24));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return shown;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  NpyHeader parse() {
    constexpr std::array<std::string_view, 3> keys{"descr", "fortran_order", "shape"};
    std::array<bool, keys.size()> seen{};
    expect("{");
    while (!accept("}")) {
      const std::string_view key = read_string();
      const auto index = static_cast<size_t>(std::ranges::find(keys, key) - keys.begin());
      if (index == keys.size() || seen[index]) {
        fail(SKR_ERROR_FILE, "its header has {} key, '{}'",
             index == keys.size() ? "an unknown" : "a repeated", excerpt(key));
      }
      seen[index] = true;
      expect(":");
      index == 0 ? read_type() : index == 1 ? read_order() : read_shape();
      if (!accept(",")) {
        expect("}");
        break;
      }
    }
    skip_blanks();
    if (!rest_.empty()) {
      reject("the end");
    }
    if (const auto* missing = std::ranges::find(seen, false); missing != seen.end()) {
      fail(SKR_ERROR_FILE, "its header has no '{}'",
           keys[static_cast<size_t>(missing - seen.begin())]);
    }
    return header_;
  }

 private:
  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_blanks();
    const bool found = rest_.starts_with(token);
    rest_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      reject(fmt::format("'{}'", token));
    }
  }

  [[noreturn]] void reject(std::string_view wanted) const {
    fail(SKR_ERROR_FILE, "its header is malformed: expected {} at \"{}\"", wanted, excerpt(rest_));
  }

  std::string_view read_string() {
    skip_blanks();
    const bool quoted = rest_.starts_with('\'') || rest_.starts_with('"');
    const size_t end = quoted ? rest_.find(rest_[0], 1) : std::string_view::npos;
    if (end == std::string_view::npos) {
      reject("a string");
    }
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void read_type() {
    if (accept("[") || accept("(")) {
      fail(SKR_ERROR_FILE, "it has a structured type, which is not supported");
    }
    const std::string_view text = read_string();
    const std::string_view code = text.substr(text.find_first_of("<>|=") == 0 ? 1 : 0);
    if (code.starts_with('O')) {
      fail(SKR_ERROR_FILE, "it holds pickled Python objects, which are not supported");
    }
    const auto* found = std::ranges::find(type_table, code == "?" ? "b1" : code, code_of);
    if (found == type_table.end()) {
      fail(SKR_ERROR_FILE,
           "its type '{}' is not supported: Skerry reads b1, i1 to i8, u1 to u8, f4, f8, c8 and "
           "c16",
           excerpt(text));
    }
    header_.type = found->type;
    header_.big_endian = text.starts_with('>');
  }

  void read_order() {
    header_.fortran_order = accept("True");
    if (!header_.fortran_order && !accept("False")) {
      reject("True or False");
    }
  }

  void read_shape() {
    expect("(");
    while (!accept(")")) {
      if (header_.shape.size() == max_rank) {
        fail(SKR_ERROR_FILE, "its shape has more axes than the limit of {}", max_rank);
      }
      header_.shape.push_back(read_extent());
      if (header_.shape.size() == 1) {
        expect(",");  // or it would be a number in brackets
      } else if (!accept(",")) {
        expect(")");
        break;
      }
    }
  }

  int64_t read_extent() {
    int64_t extent = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
    if (error != std::errc() || extent < 0) {
      reject("an extent from 0 to 2^63 - 1");
    }
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    accept("L");  // as Python 2 wrote it
    return extent;
  }

  std::string_view rest_;
  NpyHeader header_;
};

void require_bytes(const InputFile& file, int64_t bytes, std::string_view part) {
  if (bytes > file.remaining()) {
    fail(SKR_ERROR_FILE, "it is truncated: {} needs {} bytes, but only {} are left", part, bytes,
         file.remaining());
  }
}

void read_part(InputFile& file, void* data, size_t bytes, std::string_view part) {
  require_bytes(file, static_cast<int64_t>(bytes), part);
  file.read(data, bytes);
}

void read_magic(InputFile& file) {
  std::string start(std::min(magic.size(), static_cast<size_t>(file.remaining())), '\0');
  file.read(start.data(), start.size());
  if (start.empty()) {
    fail(SKR_ERROR_FILE, "it is empty");
  }
  if (start.starts_with("PK")) {
    fail(SKR_ERROR_FILE, "it is a zip archive, such as .npz, and not a .npy file: unzip it first");
  }
  if (start.starts_with('\x80')) {
    fail(SKR_ERROR_FILE, "it looks like pickled Python objects, and is not a .npy file");
  }
  if (!magic.starts_with(start)) {
    fail(SKR_ERROR_FILE, "it is not a .npy file: it doesn't begin with \\x93NUMPY");
  }
}

}  // namespace

NpyHeader read_npy_header(InputFile& file) {
  read_magic(file);
  std::array<uint8_t, 2> version{};
  read_part(file, version.data(), version.size(), "the version");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    fail(SKR_ERROR_FILE, "its format version is {}.{}, but Skerry reads 1.0, 2.0 and 3.0",
         version[0], version[1]);
  }
  uint32_t length = 0;
  read_part(file, &length, version[0] == 1 ? 2 : 4, "the header's length");
  if (length > longest_header) {
    fail(SKR_ERROR_FILE, "its header has {} bytes, above the limit of {}", length, longest_header);
  }
  std::string text(length, '\0');
  read_part(file, text.data(), text.size(), "the header");
  NpyHeader header = Parser(text).parse();
  // With a wrong length, or after a conversion of line ends, the data would be read out of step.
  if (!text.ends_with('\n')) {
    fail(SKR_ERROR_FILE, "its header is malformed: it doesn't end with a newline");
  }
  try {
    check_shape(header.shape, header.type);
  } catch (const Error& error) {
    throw Error(SKR_ERROR_FILE, error.what());
  }
  require_bytes(file, header.data_bytes(),
                fmt::format("shape {} of {}", to_string(header.shape), name_of(header.type)));
  return header;
}

std::string format_npy_header(const NpyHeader& header) {
  std::string extents;
  for (const int64_t extent : header.shape) {
    extents += fmt::format("{}{}", extents.empty() ? "" : ", ", extent);
  }
  const char order = header.big_endian ? '>' : '<';
  std::string text = fmt::format(
      "{{'descr': '{}{}', 'fortran_order': {}, 'shape': ({}{}), }}",
      size_of(header.type) == 1 ? '|' : order, code_of(info_of(header.type)),
      header.fortran_order ? "True" : "False", extents, header.shape.size() == 1 ? "," : "");
  constexpr size_t preamble = magic.size() + 4;
  constexpr size_t data_alignment = 64;
  const size_t length = round_up(preamble + text.size() + 1, data_alignment) - preamble;
  text.resize(length - 1, ' ');
  const std::string fields{1, 0, static_cast<char>(length % 256), static_cast<char>(length / 256)};
  return std::string(magic) + fields + text + '\n';
}

}  // namespace skr
