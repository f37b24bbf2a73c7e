// Refusing a program from another version of flang, whose calls would have other arguments.
#include <elf.h>

#include <cstdio>
#include <cstdlib>
#include <flang/Version.inc>
#include <fstream>
#include <string>
#include <string_view>

#include "entry_points.hpp"

namespace {

template <class Record>
Record read_at(std::ifstream& file, uint64_t offset) {
  Record record{};
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

/// The program's .comment section, in which each compiler signs its name; "" if it can't be read.
std::string compilers_of_program() {
  constexpr uint64_t longest = 1 << 16;
  std::ifstream file("/proc/self/exe", std::ios::binary);
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  const auto section = [&](unsigned index) {
    return read_at<Elf64_Shdr>(file, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const uint64_t names = section(header.e_shstrndx).sh_offset;
  for (unsigned index = 0; index < header.e_shnum && file; ++index) {
    const Elf64_Shdr candidate = section(index);
    std::string text;
    file.seekg(static_cast<std::streamoff>(names + candidate.sh_name));
    if (std::getline(file, text, '\0') && text == ".comment" && candidate.sh_size <= longest) {
      text.resize(candidate.sh_size);
      file.seekg(static_cast<std::streamoff>(candidate.sh_offset));
      file.read(text.data(), static_cast<std::streamsize>(text.size()));
      return text;
    }
  }
  return "";
}

// It runs before the allocators are registered with what might be another runtime.
[[gnu::constructor(101)]] void require_matching_flang() {
  constexpr std::string_view mark = "flang version ";
  const std::string compilers = compilers_of_program();
  for (size_t at = compilers.find(mark); at != std::string::npos;
       at = compilers.find(mark, at + 1)) {
    const long major = std::strtol(&compilers[at + mark.size()], nullptr, 10);
    if (major != FLANG_VERSION_MAJOR) {
      std::fprintf(stderr,
                   "libskerry_cuf is built for LLVM %d, but this program has code from flang %ld\n",
                   FLANG_VERSION_MAJOR, major);
      std::_Exit(EXIT_FAILURE);
    }
  }
}

}  // namespace

static_assert(FLANG_VERSION_MAJOR == 22, "flang's runtime interface changes with each version");

int skr_cuf_llvm_version() { return FLANG_VERSION_MAJOR; }
