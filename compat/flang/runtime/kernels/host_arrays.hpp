// The arrays of a loop that turn out to be in the host's memory, and their copies on a GPU.
#pragma once

#include <vector>

#include "data/memory.hpp"
#include "kernels/kernel.hpp"

namespace skr::cuf {

class HostArrays {
 public:
  explicit HostArrays(const Loop& loop);

  bool empty() const { return ranges_.empty() && have_known_sizes_; }
  bool have_known_sizes() const { return have_known_sizes_; }
  /// Whether the loop has managed arrays too.
  bool have_company() const { return have_company_; }

  /// Copies them to the device, and makes the parameters name the copies.
  void upload(const void* arguments, Parameters& parameters);
  /// Stores what the loop, which has finished, changed.
  void download() const;

 private:
  struct Range {
    std::byte* first;
    std::byte* end;
    bool may_change;
    bool has_whole_words;
    Scratch memory;
    std::byte* copy = nullptr;
    std::vector<std::byte> before;
  };

  void merge_overlaps();

  const Loop& loop_;
  std::vector<Range> ranges_;
  bool have_known_sizes_ = true;
  bool have_company_ = false;
};

}  // namespace skr::cuf
