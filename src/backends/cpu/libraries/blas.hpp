#pragma once

#include <cstddef>
#include <string>

#include "base/dtype.hpp"
#include "base/shared_library.hpp"

namespace skr::cpu {

/// The system's BLAS. OpenBLAS waits for ever for memory that `ulimit` denies it, and ends the
/// process if a thread can't start, so it is opened and called only where it has room.
class Blas {
 public:
  /// Opens it on first use. Null if there is none, or no room for it now.
  static const Blas* get();

  /// Which is in use, or why none is, with the command that installs a fast one if need be.
  static std::string describe();
  static std::string install_command();

  static bool has_room_to_open();
  /// For this many threads to call it at once.
  static bool has_room_for(int64_t callers);

  const SharedLibrary& library() const { return library_; }

  /// Of OpenBLAS's own pool. It is 1 for a BLAS that has none, or uses the program's OpenMP.
  int thread_count() const { return has_pool_ ? get_threads_() : 1; }
  void set_thread_count(int count) const { set_threads_(count); }

  /// The Fortran interface, which every BLAS has. It ends with the lengths of the two strings.
  template <class T>
  using Gemm = void(const char*, const char*, const int*, const int*, const int*, const T*,
                    const T*, const int*, const T*, const int*, const T*, T*, const int*, size_t,
                    size_t);

  Gemm<float>* f32 = nullptr;
  Gemm<double>* f64 = nullptr;
  Gemm<Complex<float>>* cf32 = nullptr;
  Gemm<Complex<double>>* cf64 = nullptr;

 private:
  Blas();
  bool is_reference() const;

  SharedLibrary library_;
  int (*get_threads_)() = nullptr;
  void (*set_threads_)(int) = nullptr;
  bool has_pool_ = false;
};

}  // namespace skr::cpu
