#include "backends/cpu/libraries/lapack.hpp"

#include "backends/cpu/libraries/blas.hpp"
#include "base/error.hpp"
#include "base/lists.hpp"
#include "plan/linalg_plan.hpp"

namespace skr::cpu {
namespace {

bool holds_lapack(const SharedLibrary& library) {
  void (*routine)() = nullptr;
  library.bind_optional(routine, "dgesdd_");
  return routine != nullptr;
}

}  // namespace

int LapackRoutine::checked(int info) {
  if (info < 0) {
    fail(SKR_ERROR_INTERNAL, "LAPACK refused its argument number {}", -info);
  }
  return info;
}

const Lapack* Lapack::open() {
  const Blas* blas = Blas::get();
  if (blas == nullptr) {
    return nullptr;
  }
  static const Lapack* const opened = [&]() -> const Lapack* {
    try {
      const SharedLibrary library =
          holds_lapack(blas->library())
              ? blas->library()
              : SharedLibrary(vector_of<std::string>("liblapack.so.3"), "");
      return holds_lapack(library) ? new Lapack(library) : nullptr;
    } catch (const Error&) {
      return nullptr;
    }
  }();
  return opened;
}

const Lapack& Lapack::get() {
  if (const Lapack* opened = open()) {
    return *opened;
  }
  if (!Blas::has_room_to_open()) {
    fail(SKR_ERROR_OUT_OF_MEMORY, "out of host memory: ulimit leaves LAPACK no room");
  }
  fail(SKR_ERROR_NO_DEVICE, "LAPACK was not found; install it with: {}", Blas::install_command());
}

std::string Lapack::describe() { return get().library_.path(); }

LapackRoutine Lapack::find(std::string_view name, DType type) const {
  void (*address)() = nullptr;
  library_.bind(address, fmt::format("{}{}_", blas_letter(type), name).c_str());
  return LapackRoutine(address);
}

}  // namespace skr::cpu
