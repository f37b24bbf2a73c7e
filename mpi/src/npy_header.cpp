#include "npy_header.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "error.hpp"

namespace skr::mpi {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// NumPy's, as in "f8".
std::string code_of(DType type) { return text(to_string(type).front(), bytes_of(type)); }

/// The text of a key's value in the header's dictionary, which has no blanks and only one kind of
/// quote. A value in quotes or brackets comes without them.
std::string value_of(const std::string& dictionary, const char* key, std::string_view opening,
                     const char* endings) {
  const std::string label = text("'", key, "':");
  const size_t place = dictionary.find(label);
  if (place == std::string::npos || place != dictionary.rfind(label)) {
    fail(SKR_ERROR_FILE, "its header doesn't have one '", key, "'");
  }
  const std::string rest = dictionary.substr(place + label.size());
  const size_t end = rest.find_first_of(endings, opening.size());
  if (!rest.starts_with(opening) || end == std::string::npos) {
    fail(SKR_ERROR_FILE, "its header's '", key, "' is malformed or not supported");
  }
  return rest.substr(opening.size(), end - opening.size());
}

DType type_of(std::string code) {
  code.erase(0, code.find_first_of("<>|=") == 0 ? 1 : 0);
  for (skr_dtype number = SKR_BOOL; number <= SKR_CF64; ++number) {
    if (code_of(static_cast<DType>(number)) == (code == "?" ? "b1" : code)) {
      return static_cast<DType>(number);
    }
  }
  fail(SKR_ERROR_FILE, "its type '", code.substr(0, 24), "' is not supported");
}

Shape shape_of(const std::string& list) {
  constexpr size_t most_digits = 18;
  Shape shape;
  std::istringstream items(list);
  for (std::string item; std::getline(items, item, ',');) {
    if (item.ends_with('L')) {
      item.pop_back();  // Python 2 wrote it
    }
    if (item.empty() || item.size() > most_digits || shape.size() == SKR_MAX_RANK ||
        item.find_first_not_of("0123456789") != std::string::npos) {
      fail(SKR_ERROR_FILE, "its header's 'shape' is malformed or too large");
    }
    shape.push_back(std::stoll(item));
  }
  return shape;
}

std::string read_dictionary(Reader& file) {
  std::array<char, magic.size() + 2> start{};
  file.read(start.data(), std::min(std::ssize(start), file.unread()));
  if (!std::string_view(start.data(), start.size()).starts_with(magic)) {
    fail(SKR_ERROR_FILE, "it is not a .npy file");
  }
  const char version = start[magic.size()];
  if (version < 1 || version > 3 || start.back() != 0) {
    fail(SKR_ERROR_FILE, "its format's version is not 1.0, 2.0 or 3.0");
  }
  uint32_t length = 0;
  file.read(&length, version == 1 ? 2 : 4);
  if (length > UINT16_MAX) {
    fail(SKR_ERROR_FILE, "its header is longer than ", UINT16_MAX, " bytes");
  }
  std::string dictionary(length, ' ');
  file.read(dictionary.data(), length);
  const bool ends_line = dictionary.ends_with('\n');
  std::erase_if(dictionary, [](char letter) {
    return std::string_view(" \t\r\n").find(letter) != std::string_view::npos;
  });
  std::ranges::replace(dictionary, '"', '\'');
  if (!ends_line || !dictionary.starts_with('{') || !dictionary.ends_with('}')) {
    fail(SKR_ERROR_FILE, "its header is malformed");
  }
  return dictionary;
}

}  // namespace

NpyHeader NpyHeader::read(Reader& file) {
  const std::string dictionary = read_dictionary(file);
  const std::string code = value_of(dictionary, "descr", "'", "'");
  const std::string order = value_of(dictionary, "fortran_order", "", ",}");
  if (order != "True" && order != "False") {
    fail(SKR_ERROR_FILE, "its header's 'fortran_order' is neither True nor False");
  }
  NpyHeader header{shape_of(value_of(dictionary, "shape", "(", ")")), type_of(code),
                   order == "True", code.starts_with('>')};
  if (std::ranges::count(header.shape, 0) == 0) {
    int64_t room = file.unread() / bytes_of(header.type);
    for (const int64_t extent : header.shape) {
      room /= extent;
    }
    if (room == 0) {
      fail(SKR_ERROR_FILE, "it is truncated: its ", file.unread(),
           " bytes of data are too few for ", skerry::detail::text_of(header.shape), " of ",
           to_string(header.type));
    }
  }
  return header;
}

std::string NpyHeader::bytes() const {
  const std::string list = skerry::detail::text_of(shape);
  std::string dictionary =
      text("{'descr': '", bytes_of(type) == 1 ? "|" : "<", code_of(type),
           "', 'fortran_order': ", column_major ? "True" : "False", ", 'shape': (",
           list.substr(1, list.size() - 2), shape.size() == 1 ? ",), }" : "), }");
  // The data starts at a multiple of 64 bytes.
  dictionary.append(63 - (magic.size() + 4 + dictionary.size()) % 64, ' ') += '\n';
  return text(magic, '\1', '\0', static_cast<char>(dictionary.size() & 0xff),
              static_cast<char>(dictionary.size() >> 8), dictionary);
}

}  // namespace skr::mpi
