#pragma once

#include "schedule/placement.hpp"

/// Getting data into and out of arrays.
namespace skr {

Array upload(const Place& place, DType type, const Dims& shape, const void* data);
Array full(const Place& place, DType type, const Dims& shape, const void* value);
Array zeros(const Place& place, DType type, const Dims& shape);

/// A number to use as an operand on any device.
template <class T>
Array scalar(Backends& backends, T value) {
  return full({backends.host(), false}, dtype_of<T>(), {}, &value);
}

/// An array over the caller's memory; `data` is the element at position zero. Its contents are
/// ready in the order of the current stream.
Array wrap(Backend& backend, DType type, const Dims& shape, const Dims& strides, std::byte* data,
           bool read_only = false);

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
  /// The borrower works on `stream`, whose native handle is used only during this call. Null stands
  /// for whichever stream is current, now and at the end.
  Borrow(const Array& array, bool writable, std::shared_ptr<Stream> stream = nullptr);
  Borrow(const Borrow&) = delete;
  Borrow& operator=(const Borrow&) = delete;
  /// Counts the work now on the borrower's stream as a use of the memory.
  ~Borrow();

  std::byte* data() const { return data_; }

 private:
  void record_use();
  void end_loan() noexcept;

  const bool writable_;
  const std::shared_ptr<Stream> stream_;
  NodePtr node_;
  std::shared_ptr<Buffer> buffer_;
  std::byte* data_ = nullptr;
};

}  // namespace skr
