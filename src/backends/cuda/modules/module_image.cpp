#include "backends/cuda/modules/module_image.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <sstream>

#include "backends/cuda/jit/disk_cache.hpp"
#include "backends/cuda/modules/included_files.hpp"
#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "base/settings.hpp"
#include "embedded/span.inc"

namespace skr::cuda {
namespace {

using Names = std::map<std::string, std::string>;

/// Some editors start a file with one, and neither NVRTC nor the driver takes it.
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

std::string without_byte_order_mark(const std::string& text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

/// NVRTC opens headers itself, and its log quotes a mark there as a token that no one can see.
Compiler::Product compile_explaining(const Compiler& compiler, const Compiler::Job& job) {
  try {
    return compiler.compile(job);
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(byte_order_mark) == std::string_view::npos) {
      throw;
    }
    fail(error.status(), "a header starts with a byte order mark; save it without one. {}",
         error.what());
  }
}

/// A stream would otherwise take a failed allocation for the end of its text.
std::istringstream reader_of(const std::string& text) {
  std::istringstream reader(text);
  reader.exceptions(std::ios::badbit);
  return reader;
}

skr_parameter_kind kind_of(const std::string& declaration) {
  const auto has = [&](std::initializer_list<const char*> parts) {
    return std::ranges::any_of(
        parts, [&](auto part) { return declaration.find(part) != std::string::npos; });
  };
  if (has({"["})) {
    return SKR_PARAMETER_UNKNOWN;
  }
  if (has({".f32", ".f64"})) {
    return SKR_PARAMETER_FLOAT;
  }
  return has({".u", ".s", ".ptr"}) ? SKR_PARAMETER_INTEGER : SKR_PARAMETER_UNKNOWN;
}

/// Reads each ".entry name(.param .u64 a, ...)".
Names parameter_kinds(const std::string& ptx) {
  Names kinds;
  constexpr std::string_view entry = ".entry";
  for (size_t at = ptx.find(entry); at != std::string::npos; at = ptx.find(entry, at)) {
    at += entry.size();
    std::istringstream head = reader_of(ptx.substr(at, ptx.find_first_of("){", at) - at));
    std::string name;
    std::getline(head >> std::ws, name, '(');
    std::string& digits = kinds[name.substr(0, name.find_first_of(" \t\r\n"))] = {};
    for (std::string declaration; std::getline(head, declaration, ',');) {
      if (declaration.find(".param") != std::string::npos) {
        digits += static_cast<char>('0' + kind_of(declaration));
      }
    }
  }
  return kinds;
}

/// Each name and value ends with a zero byte, and each table with one more.
std::string serialize(const ModuleImage& image) {
  std::string text;
  for (const Names* names : {&image.mangled, &image.kinds}) {
    for (const auto& [name, value] : *names) {
      text += name.empty() ? "" : fmt::format("{0}{2}{1}{2}", name, value, '\0');
    }
    text += '\0';
  }
  return text + image.bytes;
}

ModuleImage deserialize(const std::string& text) {
  ModuleImage image;
  std::istringstream input = reader_of(text);
  for (Names* names : {&image.mangled, &image.kinds}) {
    for (std::string name; std::getline(input, name, '\0') && !name.empty();) {
      std::getline(input, (*names)[name], '\0');
    }
  }
  image.bytes = text.substr(static_cast<size_t>(input.tellg()));
  return image;
}

std::vector<std::string> options_for(const Compiler& compiler, const ModuleSource& source,
                                     int architecture) {
  std::vector<std::string> options = source.options;
  if (std::ranges::none_of(options, [](const std::string& option) {
        return option.starts_with("-arch") || option.starts_with("--gpu-architecture");
      })) {
    options.push_back(compiler.target_option(architecture));
  }
  for (const std::string& folder : source.include_paths) {
    options.push_back("--include-path=" + folder);
  }
  // The toolkit's own headers, which change only with NVRTC's version. For CUDA 12, pip puts each
  // package in a folder of its own.
  std::error_code error;
  const auto root = std::filesystem::canonical(compiler.path(), error).parent_path().parent_path();
  for (const auto& [folder, sign] : {std::pair("include", "cuda_fp16.h"),
                                     {"include/cccl", "cuda/std"},
                                     {"../cuda_runtime/include", "cuda_fp16.h"},
                                     {"../cuda_cccl/include", "cuda/std"}}) {
    if (!root.empty() && std::filesystem::exists(root / folder / sign, error)) {
      options.push_back("--include-path=" + (root / folder).string());
    }
  }
  return options;
}

template <class Header>
bool read_at(const std::string& bytes, uint64_t offset, Header& header) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof header) {
    return false;
  }
  std::memcpy(&header, bytes.data() + offset, sizeof header);
  return true;
}

bool is_whole_cubin(const std::string& bytes) {
  const auto holds = [&](uint64_t offset, uint64_t size) {
    return offset <= bytes.size() && size <= bytes.size() - offset;
  };
  Elf64_Ehdr file{};
  if (!read_at(bytes, 0, file) || !holds(file.e_phoff, uint64_t{file.e_phnum} * file.e_phentsize) ||
      file.e_shstrndx >= file.e_shnum || file.e_shentsize != sizeof(Elf64_Shdr)) {
    return false;
  }
  for (uint64_t i = 0; i < file.e_shnum; ++i) {
    // NVIDIA has types of its own for sections with no contents.
    Elf64_Shdr section{};
    if (!read_at(bytes, file.e_shoff + i * sizeof section, section) ||
        (section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC &&
         !holds(section.sh_offset, section.sh_size))) {
      return false;
    }
  }
  return true;
}

bool is_whole_fatbin(const std::string& bytes) {
  struct {
    uint32_t magic;
    uint16_t version;
    uint16_t header_bytes;
    uint64_t body_bytes;
  } header{};
  return read_at(bytes, 0, header) && header.header_bytes <= bytes.size() &&
         header.body_bytes <= bytes.size() - header.header_bytes;
}

}  // namespace

ModuleImage ModuleImage::compile(const Compiler& compiler, const ModuleSource& source,
                                 int architecture) {
  const Compiler::Job job{without_byte_order_mark(source.text),
                          source.file_name,
                          options_for(compiler, source, architecture),
                          source.instantiations,
                          {{"skerry/span.hpp", std::string(embedded::span)}}};
  const std::optional<std::string> files = included_files(source);
  const DiskCache cache(files ? settings::cache_dir() : "", settings::cache_limit());
  const std::string key = fmt::format("module\n{}{}", files.value_or(""), compiler.key_of(job));
  if (const std::optional<std::string> cached = cache.load(key)) {
    return deserialize(*cached);
  }
  const Compiler::Product product = compile_explaining(compiler, job);
  const ModuleImage image{product.cubin.empty() ? product.ptx : product.cubin, product.mangled,
                          parameter_kinds(product.ptx)};
  cache.store(key, serialize(image));
  return image;
}

ModuleImage ModuleImage::check(std::string bytes) {
  const bool is_cubin = bytes.starts_with("\177ELF");
  if (is_cubin || bytes.starts_with("\x50\xed\x55\xba")) {
    if (!(is_cubin ? is_whole_cubin(bytes) : is_whole_fatbin(bytes))) {
      fail(SKR_ERROR_ARGUMENT,
           "the module is a damaged {}: its {} bytes don't hold all that it lists",
           is_cubin ? "cubin" : "fatbin", bytes.size());
    }
    return {std::move(bytes), {}, {}};
  }
  if (bytes.find(".version") >= std::strlen(bytes.c_str())) {
    fail(SKR_ERROR_ARGUMENT,
         "the module's {} bytes are damaged, or aren't PTX, a cubin or a fatbin", bytes.size());
  }
  ModuleImage image{without_byte_order_mark(bytes), {}, parameter_kinds(bytes)};
  return image;
}

}  // namespace skr::cuda
