#pragma once

#include "api/objects.hpp"
#include "modules/module.hpp"

/// What the entry points for modules and for symbols share.
namespace skr::api {

struct ModuleKind {
  using Object = std::shared_ptr<Module>;
  static constexpr const char* name = "a module";
  static constexpr uint8_t tag = 0x1e;
};
using Modules = HandleTable<ModuleKind>;

inline std::string to_text(const char* text, const char* name) { return &required(text, name); }

/// Throws that a GPU is needed if there is none, which says more than that a handle is no good.
void require_some_gpu();

/// The object behind a handle that only a GPU could have made.
template <class Table>
auto get_from_gpu(uint64_t handle) {
  try {
    return Table::get(handle);
  } catch (const Error&) {
    require_some_gpu();
    throw;
  }
}

}  // namespace skr::api
