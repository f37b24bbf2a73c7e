#include "api/modules.hpp"
#include "modules/foreign_binding.hpp"
#include "ops/view.hpp"
#include "schedule/write.hpp"

using namespace skr;
using namespace skr::api;

namespace {

struct BindingKind {
  using Object = std::shared_ptr<ForeignBinding>;
  static constexpr const char* name = "a binding";
  static constexpr uint8_t tag = 0x20;
};
using BoundSymbols = HandleTable<BindingKind>;

/// An entry point that calls `body(module, name)`.
template <class Body>
skr_status with_variable(skr_module module, const char* name, const Body& body) {
  return guarded([&] { body(*get_from_gpu<Modules>(module), to_text(name, "name")); });
}

void bind_new(Module& module, const std::string& name, const KernelArray& made, skr_array* array) {
  module.bind(name, made);
  if (array != nullptr) {
    *array = Arrays::add(made.array);
  }
}

}  // namespace

skr_status skr_symbol_allocate(skr_module module, const char* name, skr_dtype dtype, int32_t rank,
                               const int64_t* shape, const void* data, skr_array* array) {
  return with_variable(module, name, [&](Module& found, const std::string& symbol) {
    found.find_symbol(symbol);
    const DType type = to_dtype(dtype);
    const Dims dims = to_shape(rank, shape, type);
    const Place place{found.gpu(), true};
    const Array made = data != nullptr ? upload(place, type, dims, data) : zeros(place, type, dims);
    bind_new(found, symbol, {made, true}, array);
  });
}

skr_status skr_symbol_bind(skr_module module, const char* name, skr_array array, int32_t writable) {
  return with_variable(module, name, [&](Module& found, const std::string& symbol) {
    found.bind(symbol, KernelArray{Arrays::get(array), writable != 0});
  });
}

skr_status skr_symbol_resize(skr_module module, const char* name, int64_t extent,
                             skr_array* array) {
  return with_variable(module, name, [&](Module& found, const std::string& symbol) {
    const std::optional<KernelArray> bound = found.bound(symbol);
    if (!bound) {
      fail(SKR_ERROR_ARGUMENT, "can't resize the symbol {}: no array is bound to it", symbol);
    }
    const Array& old = bound->array;
    Dims shape = old.shape();
    if (shape.empty()) {
      fail(SKR_ERROR_SHAPE, "can't resize the symbol {}: its array has rank 0", symbol);
    }
    const int64_t kept = std::min(std::exchange(shape[0], extent), extent);
    check_shape(shape, old.type());
    const Array made = zeros({found.gpu(), true}, old.type(), shape);
    write(narrow(made, 0, 0, kept), narrow(old, 0, 0, kept).source());
    bind_new(found, symbol, {made, bound->writable}, array);
  });
}

skr_status skr_symbol_get(skr_module module, const char* name, skr_array* array) {
  return with_variable(module, name, [&](Module& found, const std::string& symbol) {
    skr_array& result = required(array, "array");
    const std::optional<KernelArray> bound = found.bound(symbol);
    result = bound ? Arrays::add(bound->array) : 0;
  });
}

skr_status skr_symbol_unbind(skr_module module, const char* name) {
  return with_variable(module, name, [&](Module& found, const std::string& symbol) {
    found.bind(symbol, std::nullopt);
  });
}

skr_status skr_variable_size(skr_module module, const char* name, int64_t* bytes) {
  return with_variable(module, name, [&](const Module& found, const std::string& variable) {
    required(bytes, "bytes") = static_cast<int64_t>(found.loaded().find_variable(variable).bytes);
  });
}

skr_status skr_variable_read(skr_module module, const char* name, void* data, int64_t bytes) {
  return with_variable(module, name, [&](Module& found, const std::string& variable) {
    found.read(variable, {&required(static_cast<std::byte*>(data), "data"), byte_count(bytes)});
  });
}

skr_status skr_variable_write(skr_module module, const char* name, const void* data,
                              int64_t bytes) {
  return with_variable(module, name, [&](Module& found, const std::string& variable) {
    found.write(variable,
                {&required(static_cast<const std::byte*>(data), "data"), byte_count(bytes)});
  });
}

skr_status skr_binding_set(void* symbol, int64_t bytes, skr_array array, int32_t writable,
                           skr_binding* binding) {
  return guarded([&] {
    skr_binding& result = required(binding, "binding");
    const Array found = Arrays::get(array);
    if (found.backend().device().is_host()) {
      require_some_gpu();
      fail(SKR_ERROR_ARGUMENT,
           "an array for a symbol must be on the GPU, but this one is on the cpu: copy it across");
    }
    const Variable variable{&required(static_cast<std::byte*>(symbol), "symbol"),
                            byte_count(bytes)};
    const auto replaced = result != 0 ? BoundSymbols::get(result) : nullptr;
    const skr_binding made = BoundSymbols::add(std::make_shared<ForeignBinding>(
        variable, KernelArray{found, writable != 0}, replaced.get()));
    if (const skr_binding old = std::exchange(result, made); old != 0) {
      BoundSymbols::remove(old);
    }
  });
}

skr_status skr_binding_release(skr_binding binding) {
  return guarded([&] { BoundSymbols::remove(binding); });
}
