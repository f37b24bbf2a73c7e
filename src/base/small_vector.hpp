#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>

namespace skr {

/// A vector of plain values that allocates only beyond N of them.
template <class T, size_t N>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;
  using const_iterator = const T*;

  SmallVector() = default;
  explicit SmallVector(size_t count, T value = T()) { resize(count, value); }
  SmallVector(std::initializer_list<T> values) { assign(values.begin(), values.size()); }
  SmallVector(const T* first, const T* last) { assign(first, static_cast<size_t>(last - first)); }
  SmallVector(const SmallVector& other) { *this = other; }
  SmallVector(SmallVector&& other) noexcept { *this = std::move(other); }
  ~SmallVector() = default;

  SmallVector& operator=(const SmallVector& other) {
    if (this == &other) {
      return *this;
    }
    if (heap_ || other.heap_) [[unlikely]] {
      assign(other.data(), other.size_);
    } else {
      local_ = other.local_;
      size_ = other.size_;
    }
    return *this;
  }

  SmallVector& operator=(SmallVector&& other) noexcept {
    local_ = other.local_;
    heap_ = std::move(other.heap_);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, N);
    return *this;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return heap_ ? heap_.get() : local_.data(); }
  const T* data() const { return heap_ ? heap_.get() : local_.data(); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](size_t i) { return data()[i]; }
  const T& operator[](size_t i) const { return data()[i]; }
  T& back() { return data()[size_ - 1]; }
  const T& back() const { return data()[size_ - 1]; }

  void push_back(T value) {
    reserve(size_ + 1);
    data()[size_++] = value;
  }

  void pop_back() { --size_; }

  void insert(size_t at, T value) {
    push_back(value);
    std::rotate(begin() + at, end() - 1, end());
  }

  void erase(size_t at) {
    std::rotate(begin() + at, begin() + at + 1, end());
    --size_;
  }

  void resize(size_t count, T value = T()) {
    reserve(count);
    for (size_t i = size_; i < count; ++i) {
      data()[i] = value;
    }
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
  void assign(const T* values, size_t count) {
    reserve(count);
    std::copy_n(values, count, data());
    size_ = static_cast<unsigned>(count);
  }

  void reserve(size_t count) {
    if (count > capacity_) [[unlikely]] {
      auto grown = std::make_unique<T[]>(count * 2);
      std::copy(begin(), end(), grown.get());
      heap_ = std::move(grown);
      capacity_ = static_cast<unsigned>(count * 2);
    }
  }

  std::array<T, N> local_{};
  std::unique_ptr<T[]> heap_;
  unsigned size_ = 0;
  unsigned capacity_ = N;
};

}  // namespace skr
