#pragma once

#include <algorithm>
#include <cstdint>

#include "base/small_vector.hpp"

namespace skr::cpu {

/// Lets the values of a straight-line program share registers.
class Slots {
 public:
  explicit Slots(size_t steps) : values_(steps) {}

  /// Call these from the last step to the first. A step that may pass on its argument's register,
  /// rather than fill its own, keeps that in use for as long as its own value is.
  void read(size_t step, size_t by, bool passes_it_on) {
    size_t& last = values_[step].last_reader;
    last = std::max({last, by, passes_it_on ? values_[by].last_reader : 0});
  }
  void keep_to_end(size_t step) { values_[step].last_reader = values_.size(); }

  enum class Need : uint8_t {
    None,
    Own,  ///< which keeps its contents from one run to the next
    Shared,
  };

  /// Call this for every step, from the first to the last.
  size_t assign(size_t step, Need need) {
    Value& value = values_[step];
    if (need == Need::Shared && !vacant_.empty()) {
      value.slot = vacant_.back();
      vacant_.pop_back();
    } else if (need != Need::None) {
      value.slot = count_++;
    }
    if (need == Need::Shared && value.last_reader > step && value.last_reader < values_.size()) {
      value.next_ending = std::exchange(values_[value.last_reader].first_ending, step + 1);
    }
    for (size_t ended = value.first_ending; ended != 0; ended = values_[ended - 1].next_ending) {
      vacant_.push_back(values_[ended - 1].slot);
    }
    return value.slot;
  }

  size_t count() const { return count_; }

 private:
  struct Value {
    size_t last_reader = 0;
    size_t slot = 0;
    /// A list of the steps that one reads last, each numbered from 1.
    size_t first_ending = 0;
    size_t next_ending = 0;
  };

  SmallVector<Value, 24> values_;
  SmallVector<size_t, 8> vacant_;
  size_t count_ = 0;
};

}  // namespace skr::cpu
