#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>

namespace skr {

/// A vector that allocates only beyond N elements. Moving it moves those that it holds in place.
template <class T, size_t N>
class SmallVector {
  static_assert(std::is_nothrow_move_constructible_v<T>);

 public:
  using value_type = T;
  using const_iterator = const T*;

  SmallVector() noexcept {
    if constexpr (is_tiny) {
      local_ = {};
    }
  }
  explicit SmallVector(size_t count) : SmallVector() { resize(count); }
  SmallVector(size_t count, T value) : SmallVector() { resize(count, value); }
  SmallVector(std::initializer_list<T> values) : SmallVector(values.begin(), values.end()) {}
  SmallVector(const T* first, const T* last) : SmallVector() { assign(first, last); }
  SmallVector(const SmallVector& other) : SmallVector() { copy(other); }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  ~SmallVector() { release(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      copy(other);
    }
    return *this;
  }

  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      release();
      take(other);
    }
    return *this;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  void push_back(T value) { emplace_back(std::move(value)); }

  /// The arguments mustn't refer to its own elements.
  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    reserve(size_ + size_t{1});
    T* made = std::construct_at(end(), std::forward<Arguments>(arguments)...);
    ++size_;
    return *made;
  }

  void pop_back() { std::destroy_at(data_ + --size_); }

  void insert(size_t at, T value) {
    push_back(std::move(value));
    std::rotate(begin() + at, end() - 1, end());
  }

  void erase(size_t at) {
    std::move(begin() + at + 1, end(), begin() + at);
    pop_back();
  }

  void clear() { std::destroy_n(data_, std::exchange(size_, 0)); }

  /// New elements are made from `value`, if there is one.
  template <class... Value>
  void resize(size_t count, Value... value) {
    reserve(count);
    for (; size_ < count; ++size_) {
      std::construct_at(end(), value...);
    }
    std::destroy(data_ + count, end());
    size_ = static_cast<unsigned>(count);
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    if (a.size_ != b.size_) {
      return false;
    }
    for (size_t i = 0; i < a.size_; ++i) {
      if (!(a[i] == b[i])) {
        return false;
      }
    }
    return true;
  }

 private:
  /// Copying all of its room is quicker than counting.
  static constexpr bool is_tiny = std::is_trivially_copyable_v<T> && sizeof(T) * N <= 64;

  T* local() { return reinterpret_cast<T*>(local_.data()); }
  bool on_heap() const { return capacity_ > N; }

  void copy(const SmallVector& other) {
    if (is_tiny && !on_heap() && !other.on_heap()) [[likely]] {
      local_ = other.local_;
      size_ = other.size_;
    } else {
      assign(other.begin(), other.end());
    }
  }

  [[gnu::noinline]] void assign(const T* first, const T* last) {
    clear();
    reserve(static_cast<size_t>(last - first));
    size_ = static_cast<unsigned>(std::uninitialized_copy(first, last, data_) - data_);
  }

  /// This one must hold nothing, and the other is left so.
  void take(SmallVector& other) noexcept {
    size_ = std::exchange(other.size_, 0);
    capacity_ = other.capacity_;
    data_ = local();
    if (on_heap()) [[unlikely]] {
      data_ = std::exchange(other.data_, other.local());
      other.capacity_ = N;
    } else if constexpr (is_tiny) {
      local_ = other.local_;
    } else {
      std::uninitialized_move_n(other.data_, size_, data_);
      std::destroy_n(other.data_, size_);
    }
  }

  void release() noexcept {
    std::destroy_n(data_, size_);
    if (on_heap()) [[unlikely]] {
      std::allocator<T>().deallocate(data_, capacity_);
    }
  }

  void reserve(size_t count) {
    if (count > capacity_) [[unlikely]] {
      grow(count * 2);
    }
  }

  [[gnu::noinline]] void grow(size_t capacity) {
    T* grown = std::allocator<T>().allocate(capacity);
    std::uninitialized_move_n(data_, size_, grown);
    release();
    data_ = grown;
    capacity_ = static_cast<unsigned>(capacity);
  }

  T* data_ = local();
  unsigned size_ = 0;
  unsigned capacity_ = N;
  alignas(T) std::array<std::byte, sizeof(T) * N> local_;
};

}  // namespace skr
