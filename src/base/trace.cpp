#include "base/trace.hpp"

#include "base/error.hpp"
#include "base/thread_owned.hpp"

namespace skr::trace {
namespace {

struct Recording {
  bool active = false;
  Listing listing;
};
using Current = ThreadOwned<Recording>;

}  // namespace

void Listing::add_pass(std::string_view device, std::string_view summary, const char* reason) {
  text_ += fmt::format("\npass {} on {}: {}", passes_ + 1, device, summary);
  if (reason != nullptr) {
    text_ += fmt::format("  cut here because {}\n", reason);
  }
  ++passes_;
}

void Listing::add_source(std::string_view source) {
  if (!source.empty() && !text_.ends_with(source)) {
    text_ += fmt::format("generated source:\n{}", source);
  }
}

std::string Listing::text() const {
  return fmt::format("{} {}\n{}", passes_, passes_ == 1 ? "pass" : "passes", text_);
}

bool active() { return Current::peek() != nullptr && Current::peek()->active; }

void begin() {
  if (active()) {
    fail(SKR_ERROR_ARGUMENT, "this thread is already explaining its passes, and that doesn't nest");
  }
  Current::get().active = true;
}

std::string end() {
  if (!active()) {
    fail(SKR_ERROR_ARGUMENT, "skr_explain_end was called without skr_explain_begin");
  }
  std::string text = Current::get().listing.text();
  Current::get() = {};
  return text;
}

void add_pass(std::string_view device, std::string_view summary, const char* reason) {
  Current::get().listing.add_pass(device, summary, reason);
}

void add_source(std::string_view source) { Current::get().listing.add_source(source); }

}  // namespace skr::trace
