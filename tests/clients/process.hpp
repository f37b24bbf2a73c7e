// Running programs as a user would, on files in a scratch folder.
#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

namespace clients {

/// A new folder, removed with its contents at the end of the scope.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();
  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

struct Outcome {
  int status;  ///< 128 plus the signal, if one ended it
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// Runs a command, which may begin with NAME=VALUE settings, and waits for it.
Outcome run(const std::vector<std::string>& command);

/// A path in the build folder or GPU kit whose bin/ holds this program.
std::filesystem::path built(const std::string& relative);

std::string read_file(const std::filesystem::path& path);

/// Makes the file's folder too.
void write_file(const std::filesystem::path& path, const std::string& contents);

}  // namespace clients
