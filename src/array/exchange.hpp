#pragma once

#include "array/placement.hpp"

/// Getting data into and out of arrays.
namespace skr {

Array upload(const Place& place, DType type, const Dims& shape, const void* data);
Array full(const Place& place, DType type, const Dims& shape, const void* value);

/// A number to use as an operand on any device.
template <class T>
Array scalar(Backends& backends, T value) {
  return full({backends.host(), false}, dtype_of<T>(), {}, &value);
}

/// An array over the caller's memory; `data` is the element at position zero.
Array wrap(Backend& backend, DType type, const Dims& shape, const Dims& strides, std::byte* data);

/// Copies the elements, row-major, to host memory.
void download(const Source& source, void* data);

/// The one element of an array of T.
template <class T>
T value_of(const Array& array) {
  T value{};
  download(array.source(), &value);
  return value;
}

/// Evaluates the array into memory on its own device.
std::shared_ptr<Buffer> materialize(const Array& array);

/// Keeps an array's memory in place, and reads of it from being deferred.
class Borrow {
 public:
  Borrow(const Array& array, bool writable);
  Borrow(const Borrow&) = delete;
  Borrow& operator=(const Borrow&) = delete;
  /// Counts the work now on the current stream as a use of the memory.
  ~Borrow();

  std::byte* data() const { return data_; }

 private:
  void end_loan() noexcept;

  const bool writable_;
  NodePtr node_;
  std::shared_ptr<Buffer> buffer_;
  std::byte* data_ = nullptr;
};

}  // namespace skr
