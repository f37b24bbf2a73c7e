#include "hooks.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "allocator.hpp"
#include "skerry/memory.h"

namespace {

/// torch::cuda::CUDAPluggableAllocator::CUDAPluggableAllocator, as far as it is needed.
struct Allocator {
  void** methods;
};

/// Those of its namespace, by the rest of their mangled names.
class Symbols {
 public:
  bool has_pytorch() const { return libraries_[0] != nullptr; }

  void* find(const char* prefix, const char* rest) const {
    const std::string name = std::string(prefix) + "5torch4cuda22CUDAPluggableAllocator" + rest;
    for (void* library : libraries_) {
      if (void* found = library != nullptr ? dlsym(library, name.c_str()) : nullptr) {
        return found;
      }
    }
    return nullptr;
  }

  template <class Function>
  Function* require(const char* rest) const {
    void* found = find("_ZN", rest);
    if (found == nullptr) {
      throw std::runtime_error(
          "Skerry: this PyTorch can't pass record_stream to the adapter, so it isn't safe to use");
    }
    return reinterpret_cast<Function*>(found);
  }

 private:
  void* const libraries_[2] = {dlopen("libtorch_cuda.so", RTLD_LAZY | RTLD_NOLOAD),
                               dlopen("libtorch_python.so", RTLD_LAZY | RTLD_NOLOAD)};
};

/// cuDNN's search then allocates up to this much, and must not fail.
void report_largest_block(Allocator* /*self*/, int8_t device, size_t* largest) {
  for (*largest = size_t{1} << 30; *largest > 0; *largest /= 4) {
    void* block = nullptr;
    if (skr_memory_allocate_native(static_cast<int64_t>(*largest), SKR_MEMORY_DEVICE,
                                   SKR_DEVICE_CUDA + device, nullptr, &block) == SKR_OK) {
      skr_torch_free(block, *largest, device, nullptr);
      return;
    }
  }
}

/// `cacheInfo` only raises an error and has no setter, so this one object gets a copy of its table
/// of virtual methods with another in its place. If the table isn't as expected, the error stays.
void replace_cache_info(const Symbols& symbols, Allocator& allocator) {
  constexpr size_t header = 2;  // an offset and the type's description
  auto* table = static_cast<void**>(symbols.find("_ZTVN", "22CUDAPluggableAllocatorE"));
  void* const method = symbols.find("_ZN", "22CUDAPluggableAllocator9cacheInfoEaPm");
  Dl_info where;
  void* entry = nullptr;
  if (table == nullptr || method == nullptr || allocator.methods != table + header ||
      dladdr1(static_cast<void*>(table), &where, &entry, RTLD_DL_SYMENT) == 0) {
    return;
  }
  const size_t count = static_cast<const ElfW(Sym)*>(entry)->st_size / sizeof *table;
  // Tensors are still freed while statics are destroyed.
  static void** const copy = new void*[count];
  std::replace_copy(table, table + count, copy, method,
                    reinterpret_cast<void*>(report_largest_block));
  allocator.methods = copy + header;
}

}  // namespace

void install_hooks() {
  const Symbols symbols;
  if (!symbols.has_pytorch()) {
    return;
  }
  const auto allocator = symbols.require<std::shared_ptr<Allocator>()>("19getCurrentAllocatorEv")();
  if (allocator == nullptr) {
    return;  // a MemPool is calling, behind which PyTorch's own allocator keeps track of streams
  }
  symbols.require<void(Allocator*, std::function<void(void*, void*)>)>(
      "22CUDAPluggableAllocator20set_record_stream_fnESt8functionIFvPvP11CUstream_stEE")(
      allocator.get(), skr_torch_record_stream);
  symbols.require<void(Allocator*, std::function<void()>)>(
      "22CUDAPluggableAllocator12set_reset_fnESt8functionIFvvEE")(allocator.get(),
                                                                  skr_torch_empty_cache);
  replace_cache_info(symbols, *allocator);
}
