#include "ops/io/npy_file.hpp"

#include <cstring>
#include <span>

namespace skr {
namespace {

/// Runs `move` on the next `bytes` of the file's data. If that throws, nothing is left.
template <class Move>
void advance(std::optional<size_t>& left, size_t bytes, DType type, const Move& move) {
  if (!left) {
    fail(SKR_ERROR_ARGUMENT, "it has been committed, or an earlier call on it failed");
  }
  if (bytes % static_cast<size_t>(size_of(type)) != 0 || bytes > *left) {
    fail(SKR_ERROR_ARGUMENT, "a piece of {} bytes must be whole elements of {}, of the {} left",
         bytes, name_of(type), *left);
  }
  const size_t rest = *left - bytes;
  left.reset();
  move();
  left = rest;
}

template <class Word>
void swap_bytes(std::byte* data, size_t bytes) {
  constexpr size_t unused_bits = 64 - 8 * sizeof(Word);
  for (std::byte* place = data; place != data + bytes; place += sizeof(Word)) {
    Word word;
    std::memcpy(&word, place, sizeof word);
    word = static_cast<Word>(__builtin_bswap64(word) >> unused_bits);
    std::memcpy(place, &word, sizeof word);
  }
}

}  // namespace

NpyReader::NpyReader(const char* path)
    : file_(path),
      header_(read_npy_header(file_)),
      left_(static_cast<size_t>(header_.data_bytes())) {}

void NpyReader::read(std::byte* data, size_t bytes) {
  advance(left_, bytes, header_.type, [&] { file_.read(data, bytes); });
  if (header_.type == DType::Bool) {
    for (std::byte& flag : std::span(data, bytes)) {
      flag = static_cast<std::byte>(flag != std::byte{0});
    }
  } else if (header_.big_endian) {
    with_unsigned(size_of(real_of(header_.type)),
                  [&]<class Word>(Word) { swap_bytes<Word>(data, bytes); });
  }
}

NpyWriter::NpyWriter(const char* path, const NpyHeader& header, const std::string& start)
    : file_(path, start.size() + static_cast<size_t>(header.data_bytes())),
      type_(header.type),
      left_(static_cast<size_t>(header.data_bytes())) {
  file_.write(start.data(), start.size());
}

void NpyWriter::write(const std::byte* data, size_t bytes) {
  advance(left_, bytes, type_, [&] { file_.write(data, bytes); });
}

void NpyWriter::commit() {
  if (const size_t missing = left_.value_or(0); missing != 0) {
    fail(SKR_ERROR_ARGUMENT, "{} bytes of its data haven't been written", missing);
  }
  advance(left_, 0, type_, [&] { file_.commit(); });
  left_.reset();
}

}  // namespace skr
