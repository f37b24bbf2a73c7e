// Exchanging arrays with other libraries, by DLPack and in .npy files.
#ifndef SKERRY_CPP_EXCHANGE_HPP
#define SKERRY_CPP_EXCHANGE_HPP

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "skerry/cpp/array.hpp"
#include "skerry/exchange.h"

namespace skerry {
namespace detail {

struct CallDeleter {
  void operator()(DLManagedTensorVersioned* tensor) const noexcept {
    if (const auto deleter = reinterpret_cast<skr_dlpack_tensor*>(tensor)->deleter) {
      deleter(tensor);
    }
  }
};

/// DLPack's stream -1.
inline void* no_hand_over() { return reinterpret_cast<void*>(~std::uintptr_t{0}); }

inline const char* c_path(const std::string& path) {
  if (path.find('\0') != std::string::npos) {
    throw Error(SKR_ERROR_ARGUMENT, "a path can't contain a null character");
  }
  return path.c_str();
}

}  // namespace detail

/// Owns a tensor. `release()` it to a consumer that takes it over.
using DLPackTensor = std::unique_ptr<DLManagedTensorVersioned, detail::CallDeleter>;

/// Takes the tensor only on success. `native_stream` is the producer's cudaStream_t; without it the
/// contents must be ready on the current stream.
inline Array from_dlpack(DLPackTensor&& tensor, void* native_stream = detail::no_hand_over()) {
  Array array = detail::array_of(skr_dlpack_import, tensor.get(), native_stream);
  [[maybe_unused]] const auto* now_skerrys = tensor.release();
  return array;
}

/// `native_stream` is the consumer's cudaStream_t; without it the consumer uses the current stream.
inline DLPackTensor to_dlpack(const Array& array, bool writable,
                              void* native_stream = detail::no_hand_over()) {
  return DLPackTensor(detail::result_of<DLManagedTensorVersioned*>(
      skr_dlpack_export, array.handle(), writable ? 1 : 0, native_stream));
}

inline Array load_npy(const std::string& path, Device device = Device::automatic) {
  return detail::array_of(skr_npy_load, detail::c_path(path), static_cast<skr_device>(device));
}

inline void save_npy(const std::string& path, const Array& array) {
  check(skr_npy_save(detail::c_path(path), array.handle()));
}

/// Reads a .npy file a piece at a time, in the order in which its elements are stored.
class NpyReader {
 public:
  explicit NpyReader(const std::string& path) {
    check(skr_npy_open(detail::c_path(path), &info_, file_.out()));
  }

  Shape shape() const { return {info_.shape, info_.shape + info_.rank}; }
  DType dtype() const { return static_cast<DType>(info_.dtype); }
  bool is_column_major() const { return info_.column_major != 0; }

  /// T must be the file's type.
  template <class T>
  void read(T* data, std::size_t count) {
    detail::require_dtype<T>(dtype());
    check(skr_npy_read(file_.get(), data, static_cast<std::int64_t>(count * sizeof(T))));
  }

 private:
  skr_npy_info info_ = detail::sized<skr_npy_info>();
  detail::Owner<skr_npy_file, skr_npy_release> file_;
};

/// Writes one in the same way. Unless `commit` succeeds, what is at `path` stays as it was.
class NpyWriter {
 public:
  NpyWriter(const std::string& path, const Shape& shape, DType type, bool column_major = false)
      : type_(type) {
    auto info = detail::sized<skr_npy_info>();
    info.dtype = static_cast<skr_dtype>(type);
    info.rank = detail::count_of(shape);
    info.column_major = column_major ? 1 : 0;
    std::copy_n(shape.begin(), std::min<std::size_t>(shape.size(), SKR_MAX_RANK), info.shape);
    check(skr_npy_create(detail::c_path(path), &info, file_.out()));
  }

  template <class T>
  void write(const T* data, std::size_t count) {
    detail::require_dtype<T>(type_);
    check(skr_npy_write(file_.get(), data, static_cast<std::int64_t>(count * sizeof(T))));
  }

  void commit() { check(skr_npy_commit(file_.get())); }

 private:
  DType type_;
  detail::Owner<skr_npy_file, skr_npy_release> file_;
};

}  // namespace skerry

#endif
