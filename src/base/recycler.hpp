#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/thread_owned.hpp"

namespace skr {

/// An allocator for the records that every operation makes. A garbage collector frees them by the
/// thousand, which overflows malloc's thread cache, so each thread keeps spare blocks of its own.
/// Any thread may free any block.
template <class T>
class Recycler {
 public:
  using value_type = T;

  Recycler() = default;
  template <class Other>
  explicit Recycler(const Recycler<Other>& /*other*/) {}

  static T* allocate(size_t count) {
    Spares& spares = ThreadOwned<Spares>::get();
    if (count != 1 || spares.first == nullptr) [[unlikely]] {
      return static_cast<T*>(::operator new(count * sizeof(T)));
    }
    --spares.count;
    Spare* block = std::exchange(spares.first, spares.first->next);
    // The next one has lain unused since the last collection.
    for (size_t offset = 0; offset < sizeof(T); offset += cache_line) {
      __builtin_prefetch(reinterpret_cast<void*>(address_of(spares.first) + offset), 1);
    }
    return reinterpret_cast<T*>(block);
  }

  static void deallocate(T* block, size_t count) noexcept {
    Spares* spares = ThreadOwned<Spares>::peek();
    if (count != 1 || spares == nullptr || spares->count == most_spares) [[unlikely]] {
      ::operator delete(block);
      return;
    }
    ++spares->count;
    spares->first = new (block) Spare{spares->first};
  }

  friend bool operator==(const Recycler&, const Recycler&) = default;

 private:
  static constexpr size_t cache_line = 64;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  static constexpr size_t most_spares = 0;  // a sanitizer must see every block's life end
#else
  static constexpr size_t most_spares = 4096;
#endif

  struct Spare {
    Spare* next;
  };

  struct Spares {
    Spares() = default;
    Spares(const Spares&) = delete;
    Spares& operator=(const Spares&) = delete;
    ~Spares() {
      while (first != nullptr) {
        ::operator delete(std::exchange(first, first->next));
      }
    }

    Spare* first = nullptr;
    size_t count = 0;
  };
};

/// std::make_shared, in a recycled block.
template <class T, class... Arguments>
std::shared_ptr<T> make_recycled(Arguments&&... arguments) {
  return std::allocate_shared<T>(Recycler<T>(), std::forward<Arguments>(arguments)...);
}

}  // namespace skr
