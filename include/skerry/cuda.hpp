// Arrays behind the `__device__` symbols of a program built with nvcc. It needs C++17.
//
// Everything here acts on the current CUDA device, in the order of Skerry's current stream, which
// is the legacy default stream unless you set one. Skerry doesn't see your launches: order those on
// other non-blocking streams yourself. Without a GPU, calls throw SKR_ERROR_NO_DEVICE.
#ifndef SKERRY_CUDA_HPP
#define SKERRY_CUDA_HPP

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "skerry/skerry.hpp"
#include "skerry/span.hpp"

namespace skerry {
namespace detail {

inline void check_cuda(cudaError_t error, skr_status status, const char* problem) {
  if (error != cudaSuccess) {
    // It is reported here, and shouldn't be taken for the failure of the program's next launch.
    static_cast<void>(cudaGetLastError());
    throw Error(status, std::string(problem) + ": " + cudaGetErrorString(error));
  }
}

/// The program may have reset the device since the last call, so this lets Skerry notice.
inline Device current_gpu() {
  int count = 0;
  check_cuda(cudaGetDeviceCount(&count), SKR_ERROR_NO_DEVICE, "a device symbol needs a GPU");
  int number = 0;
  check_cuda(cudaGetDevice(&number), SKR_ERROR_DEVICE, "CUDA has no current device");
  refresh_devices();
  return cuda_device(number);
}

/// Where a variable is on the current GPU, which a reset changes.
inline void* device_address(const void* variable, std::size_t bytes) {
  std::size_t actual = 0;
  const cudaError_t error = cudaGetSymbolSize(&actual, variable);
  if (error == cudaErrorInvalidSymbol) {
    check_cuda(error, SKR_ERROR_ARGUMENT, "this is not a __device__ or __constant__ variable");
  }
  check_cuda(error, SKR_ERROR_DEVICE, "CUDA could not find a variable");
  if (actual != bytes) {
    throw Error(SKR_ERROR_ARGUMENT, "the variable has " + std::to_string(actual) + " bytes, not " +
                                        std::to_string(bytes));
  }
  void* address = nullptr;
  check_cuda(cudaGetSymbolAddress(&address, variable), SKR_ERROR_DEVICE,
             "CUDA could not find a variable");
  return address;
}

/// Skerry's current stream if it is on the current GPU, and otherwise that GPU's legacy stream.
inline cudaStream_t variable_stream() {
  const Device gpu = current_gpu();
  const Stream stream = Stream::current();
  void* native = stream.handle() != 0 && stream.device() == gpu ? stream.native() : nullptr;
  return native != nullptr ? static_cast<cudaStream_t>(native) : cudaStreamLegacy;
}

inline void read_bytes(const void* variable, void* data, std::size_t bytes) {
  const char* problem = "CUDA could not read a variable";
  cudaStream_t stream = variable_stream();
  const void* address = device_address(variable, bytes);
  check_cuda(cudaMemcpyAsync(data, address, bytes, cudaMemcpyDeviceToHost, stream),
             SKR_ERROR_DEVICE, problem);
  check_cuda(cudaStreamSynchronize(stream), SKR_ERROR_DEVICE, problem);
}

/// CUDA has staged pageable `data` by the time that this returns.
inline void write_bytes(const void* variable, const void* data, std::size_t bytes) {
  cudaStream_t stream = variable_stream();
  device_address(variable, bytes);
  check_cuda(cudaMemcpyToSymbolAsync(variable, data, bytes, 0, cudaMemcpyHostToDevice, stream),
             SKR_ERROR_DEVICE, "CUDA could not write a variable");
}

template <class Symbol>
struct Pointee {
  static_assert(sizeof(Symbol) == 0, "a symbol is a __device__ T* or a __device__ skerry::Span<T>");
};
template <class T>
struct Pointee<T*> {
  using type = T;
};
template <class T>
struct Pointee<Span<T>> {
  using type = T;
};

/// A variable's value on the host: a built-in array's elements, in order, or the type itself.
template <class T>
using Contents =
    std::conditional_t<std::is_array_v<T>, std::vector<std::remove_all_extents_t<T>>, T>;

}  // namespace detail

/// Keeps an array behind a `__device__ T*` or `__device__ Span<T>`, and nulls the symbol at the end
/// of its life. A const T makes the array read-only to kernels. Give a symbol one Binding at a
/// time.
///
/// A call that throws leaves the old array bound. After cudaDeviceReset the array is lost, but the
/// Binding can still be destroyed, unbound or given a new one.
template <class Symbol>
class Binding {
  using Element = typename detail::Pointee<Symbol>::type;

 public:
  using value_type = std::remove_cv_t<Element>;

  /// Binds nothing yet.
  explicit Binding(Symbol& symbol) : symbol_(static_cast<const void*>(std::addressof(symbol))) {}
  Binding(Symbol& symbol, const std::vector<value_type>& values) : Binding(symbol) {
    allocate(values);
  }
  Binding(Symbol& symbol, const Array& existing) : Binding(symbol) { bind(existing); }

  Binding(Binding&&) noexcept = default;
  // In `binding = Binding(symbol, ...)` the old binding would end last, and null the symbol.
  Binding& operator=(Binding&&) = delete;
  ~Binding() = default;

  /// Binds a new array on the current GPU, with a copy of the values.
  void allocate(const std::vector<value_type>& values) {
    bind(upload(values, detail::current_gpu()));
  }

  /// Binds an array of T that is on the current GPU, row-major with no gaps.
  void bind(const Array& existing) {
    detail::current_gpu();
    detail::require_dtype<value_type>(existing);
    Array shared = existing;
    check(skr_binding_set(detail::device_address(symbol_, sizeof(Symbol)), sizeof(Symbol),
                          shared.handle(), std::is_const_v<Element> ? 0 : 1, owner_.out()));
    array_ = std::move(shared);
  }

  /// Binds a copy whose first axis has `extent`: cut short, or padded with zeros. If nothing is
  /// bound, that is `extent` zeros.
  void resize(std::int64_t extent) {
    const Device gpu = detail::current_gpu();
    Shape shape = bound() ? array_.shape() : Shape{0};
    if (shape.empty()) {
      throw Error(SKR_ERROR_SHAPE, "an array of rank 0 has no axis to resize");
    }
    const std::int64_t kept = std::min(std::exchange(shape.front(), extent), extent);
    const Array resized = zeros(shape, dtype_of<value_type>, gpu);
    if (kept > 0) {
      resized.slice({Slice::counted(0, kept)}).assign(array_.slice({Slice::counted(0, kept)}));
    }
    bind(resized);
  }

  /// Nulls the symbol, and only then lets go of the array.
  void unbind() {
    const Array last = std::move(array_);
    if (bound()) {
      check(skr_binding_release(owner_.release()));
    }
  }

  bool bound() const noexcept { return owner_.get() != 0; }

  /// The bound array, which shares its elements with the kernels.
  Array array() const {
    if (!bound()) {
      throw Error(SKR_ERROR_ARGUMENT, "no array is bound to the symbol");
    }
    return array_;
  }

  /// Waits for the current stream's launches.
  std::vector<value_type> to_vector() const { return array().template to_vector<value_type>(); }

 private:
  const void* symbol_;  // The host's stand-in for the symbol, which is how CUDA names it.
  Array array_;
  detail::Owner<skr_binding, skr_binding_release> owner_;
};

/// Waits for and reads a whole `__device__` or `__constant__` variable. A built-in array comes as a
/// std::vector of its elements.
template <class T>
detail::Contents<T> read_variable(const T& variable) {
  static_assert(std::is_trivially_copyable_v<T>, "a variable is copied as its bytes");
  using Item = std::remove_all_extents_t<T>;
  constexpr std::size_t bytes = sizeof(T);
  constexpr std::size_t count = bytes / sizeof(Item);
  const auto items = std::make_unique<Item[]>(count);
  detail::read_bytes(static_cast<const void*>(std::addressof(variable)),
                     static_cast<void*>(items.get()), bytes);
  if constexpr (std::is_array_v<T>) {
    return std::vector<Item>(items.get(), items.get() + count);
  } else {
    return items[0];
  }
}

/// Writes a whole variable. A built-in array takes a std::vector of exactly its size.
template <class T>
void write_variable(T& variable, const detail::Contents<T>& value) {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "a variable is copied as its bytes, and can't be const");
  const void* symbol = static_cast<const void*>(std::addressof(variable));
  if constexpr (std::is_array_v<T>) {
    const std::size_t bytes = value.size() * sizeof(std::remove_all_extents_t<T>);
    detail::with_data(value, [&](const void* data) { detail::write_bytes(symbol, data, bytes); });
  } else {
    const T pageable = value;
    detail::write_bytes(symbol, static_cast<const void*>(std::addressof(pageable)), sizeof(T));
  }
}

}  // namespace skerry

#endif
