#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "base/dtype.hpp"
#include "base/shared_library.hpp"

namespace skr::cpu {

/// One of LAPACK's routines. It takes numbers and letters by value, and returns its `info`, which
/// is never negative. LAPACK ends the process over a bad argument, so it must be given none.
class LapackRoutine {
 public:
  explicit LapackRoutine(void (*address)()) : address_(address) {}

  template <class... Arguments>
  int operator()(Arguments... arguments) const {
    static_assert((!std::is_same_v<Arguments, int64_t> && ...), "LAPACK counts in int");
    // The lengths of its strings come last, and x86-64 lets a caller pass too many.
    using Signature = void(decltype(by_address(arguments))..., int*, size_t, size_t, size_t);
    int info = 0;
    reinterpret_cast<Signature*>(address_)(by_address(arguments)..., &info, 1, 1, 1);
    return checked(info);
  }

 private:
  template <class Argument>
  static auto by_address(Argument& argument) {
    if constexpr (std::is_pointer_v<Argument>) {
      return argument;
    } else {
      return &argument;
    }
  }

  static int checked(int info);

  void (*address_)();
};

/// The system's LAPACK: the one inside its BLAS, if that has one.
class Lapack {
 public:
  /// Opens it on first use. Throws if there is none, or `ulimit` leaves it no room.
  static const Lapack& get();
  /// Whether `get` would succeed.
  static bool is_installed() { return open() != nullptr; }

  /// Which is in use. Throws like `get`.
  static std::string describe();

  /// `name` lacks the letter of the type.
  LapackRoutine find(std::string_view name, DType type) const;

 private:
  static const Lapack* open();
  explicit Lapack(SharedLibrary library) : library_(std::move(library)) {}

  SharedLibrary library_;
};

}  // namespace skr::cpu
