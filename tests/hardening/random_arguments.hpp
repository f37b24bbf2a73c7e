#pragma once

#include <array>
#include <deque>
#include <random>
#include <vector>

#include "skerry/skerry.h"

namespace hardening {

/// The handles of one kind that a random program has made.
struct Handles {
  skr_status (*release)(uint64_t);
  std::vector<uint64_t> live{};
  std::deque<uint64_t> released{};
};

/// Arguments for the C ABI: mostly sensible, so that calls get past their checks, and now and then
/// anything but. A pointer that it gives is NULL, or good for what the other arguments claim.
class RandomArguments {
 public:
  explicit RandomArguments(uint64_t seed) : random_(seed) {}

  /// Ends the life of the last call's arguments.
  void start_call();
  /// Whether this call was given a handle that can't be valid.
  bool has_bad_handle() const { return has_bad_handle_; }

  uint64_t bits() { return random_(); }
  int64_t below(size_t count) { return static_cast<int64_t>(random_() % count); }
  bool one_in(size_t count) { return below(count) == 0; }
  bool rarely() { return one_in(20); }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  template <class T>
  T* or_null(T* pointer) {
    return one_in(50) ? nullptr : pointer;
  }

  /// From `least` to `most`, or rarely extreme.
  int64_t number(int64_t least, int64_t most);
  /// One of `count` constants from 0, or rarely not.
  int32_t constant(int32_t count);
  /// The length of a list that has `usual` items: never more, unless it is past SKR_MAX_RANK.
  int32_t length(int32_t usual) { return rarely() ? one_of({0, -1, INT32_MIN}) : usual; }
  double real();
  skr_dtype dtype() { return one_in(2) ? SKR_F64 : constant(SKR_CF64 + 1); }
  skr_device device();
  int32_t rank();
  /// More than SKR_MAX_RANK numbers.
  int64_t* numbers(int64_t least, int64_t most);
  int64_t* shape();
  const char* text(std::initializer_list<const char*> usual);

  /// A live handle, or rarely a released one, one of `other`'s or a made-up one.
  uint64_t handle(const Handles& kind, const Handles& other);

  /// Zeroed room for a T, or for any larger one that its size could claim.
  template <class T>
  T* room() {
    return reinterpret_cast<T*>(scratch_.emplace_back().data());
  }

  /// A struct that begins with its size, which is rarely wrong.
  template <class Struct>
  Struct* sized() {
    auto* made = room<Struct>();
    made->size = one_in(50) ? one_of<int64_t>({0, -1, sizeof(Struct) + 8, 4096, 4097, INT64_MAX})
                            : int64_t{sizeof(Struct)};
    return made;
  }

 private:
  int64_t extreme();

  std::mt19937_64 random_;
  std::deque<std::array<int64_t, 512>> scratch_;
  bool has_bad_handle_ = false;
};

}  // namespace hardening
