#include "backends/cuda/modules/included_files.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>

#include "base/arithmetic.hpp"

namespace skr::cuda {
namespace {

namespace fs = std::filesystem;

/// The values of an option, which may be joined to its name or come next.
std::vector<std::string> values_of(const std::vector<std::string>& options,
                                   std::initializer_list<std::string_view> names) {
  std::vector<std::string> values;
  for (size_t i = 0; i < options.size(); ++i) {
    for (const std::string_view name : names) {
      if (options[i] == name && i + 1 < options.size()) {
        values.push_back(options[i + 1]);
      } else if (options[i].starts_with(name)) {
        const size_t start = options[i].find_first_not_of("= ", name.size());
        values.push_back(options[i].substr(std::min(start, options[i].size())));
      }
    }
  }
  return values;
}

class Scan {
 public:
  explicit Scan(const ModuleSource& source)
      : folders_(values_of(source.options, {"-I", "--include-path"})) {
    folders_.insert(folders_.end(), source.include_paths.begin(), source.include_paths.end());
    const fs::path folder = fs::path(source.file_name).parent_path();
    for (const std::string& name : values_of(source.options, {"-include", "--pre-include"})) {
      follow(name, folder);
      follow(name, {});
    }
    scan(source.text, folder);
  }

  std::optional<std::string> key() const { return complete_ ? std::optional(key_) : std::nullopt; }

 private:
  /// Looks at each `include`, so as to take in `include_next` and `__has_include` too.
  void scan(std::string_view text, const fs::path& folder) {
    constexpr std::string_view word = "include";
    constexpr size_t none = std::string_view::npos;
    for (size_t at = text.find(word); at != none; at = text.find(word, at + 1)) {
      const size_t before = at == 0 ? none : text.find_last_not_of(" \t", at - 1);
      const bool is_directive = before != none && text[before] == '#';
      if (!is_directive && !text.substr(0, at).ends_with("__has_")) {
        continue;
      }
      std::string_view rest = text.substr(at + word.size());
      rest.remove_prefix(rest.starts_with("_next") ? 5 : 0);
      rest.remove_prefix(std::min(rest.find_first_not_of(" \t("), rest.size()));
      if (rest.starts_with('"') || rest.starts_with('<')) {
        follow(std::string(rest.substr(1, rest.find_first_of("\">\n", 1) - 1)), folder);
      } else if (is_directive) {
        complete_ = false;
      }
    }
  }

  /// Every file of that name counts, not just the one that the search would find.
  void follow(const std::string& name, const fs::path& beside) {
    take(beside / name);
    for (const std::string& folder : folders_) {
      take(fs::path(folder) / name);
    }
  }

  void take(const fs::path& path) {
    std::error_code error;
    if (!fs::is_regular_file(path, error) ||
        !seen_
             .emplace(fs::canonical(fs::absolute(path, error).parent_path(), error) /
                      path.filename())
             .second) {
      return;
    }
    // Not through an output stream, which would take a failed allocation for the file's end.
    std::ifstream file(path, std::ios::binary);
    const std::string contents(std::istreambuf_iterator<char>(file), {});
    key_ += fmt::format("{} {:x}\n", path.string(), hash_bytes(contents));
    scan(contents, path.parent_path());
  }

  std::vector<std::string> folders_;
  std::set<fs::path> seen_;
  std::string key_;
  bool complete_ = true;
};

}  // namespace

std::optional<std::string> included_files(const ModuleSource& source) { return Scan(source).key(); }

}  // namespace skr::cuda
