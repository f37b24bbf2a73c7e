#pragma once

#include <string>
#include <string_view>

/// The calling thread's record of the passes that it runs, behind skr_explain_begin.
namespace skr::trace {

/// A numbered list of passes, for people to read.
class Listing {
 public:
  /// `reason`, if there is one, is why the pass ends where it does.
  void add_pass(std::string_view device, std::string_view summary, const char* reason);
  /// Belongs to the last pass. One that launches a kernel several times shows it once.
  void add_source(std::string_view source);
  std::string text() const;

 private:
  int passes_ = 0;
  std::string text_;
};

bool active();
/// These two throw when they are called out of turn.
void begin();
std::string end();

/// Only while active().
void add_pass(std::string_view device, std::string_view summary, const char* reason = nullptr);
void add_source(std::string_view source);

}  // namespace skr::trace
