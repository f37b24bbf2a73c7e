// The storage of module variables, and of the descriptors of local ones.
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <unordered_map>

#include "data/copy.hpp"
#include "data/descriptor.hpp"
#include "data/memory.hpp"
#include "device.hpp"
#include "entry_points.hpp"

using namespace skr::cuf;

namespace {

struct Variable {
  int64_t bytes;
  skr_memory_kind kind;
  /// Each is allocated at its first use, so that loading never starts a GPU. All devices share a
  /// managed variable, under SKR_DEVICE_DEFAULT.
  std::map<skr_device, void*> homes{};
};

struct Variables {
  std::mutex mutex;
  std::unordered_map<void*, Variable> by_host_address;
};

/// Never destroyed, since a program may use its variables while it exits.
Variables& variables() {
  static auto* all = new Variables;
  return *all;
}

}  // namespace

void skr_cuf_register_variable(void* begin, void* end, unsigned type) {
  Statement{}.run([&] {
    const Variable variable{static_cast<char*>(end) - static_cast<char*>(begin),
                            kind_of_type(type)};
    const std::scoped_lock lock(variables().mutex);
    variables().by_host_address.try_emplace(begin, variable);
  });
}

void* SKR_CUF(GetDeviceAddress)(void* host, const char* file, int line) {
  const std::scoped_lock lock(variables().mutex);
  const auto found = variables().by_host_address.find(host);
  if (found == variables().by_host_address.end()) {
    return host;
  }
  Variable& variable = found->second;
  void* address = nullptr;
  Statement{file, line}.run([&] {
    void*& home =
        variable.homes[variable.kind == SKR_MEMORY_DEVICE ? current_device() : SKR_DEVICE_DEFAULT];
    if (home == nullptr) {
      const int64_t default_stream = 0;
      home = allocate(static_cast<size_t>(variable.bytes), variable.kind, &default_stream);
      copy(home, host, variable.bytes);
    }
    address = home;
  });
  return address;
}

[[gnu::alias("_FortranACUFGetDeviceAddress")]] void* skr_cuf_find_variable(void* host,
                                                                           const char* file,
                                                                           int line);

CFI_cdesc_t* SKR_CUF(AllocDescriptor)(size_t bytes, const char* file, int line) {
  void* descriptor = std::calloc(1, bytes);
  if (descriptor == nullptr) {
    Statement{file, line}.report(CFI_ERROR_MEM_ALLOCATION, "There is no memory for a descriptor");
  }
  return static_cast<CFI_cdesc_t*>(descriptor);
}

void SKR_CUF(FreeDescriptor)(CFI_cdesc_t* descriptor, const char* /*file*/, int /*line*/) {
  std::free(descriptor);
}

void SKR_CUF(DescriptorSync)(CFI_cdesc_t* target, const CFI_cdesc_t* source, const char* file,
                             int line) {
  Statement{file, line}.run(
      [&] { copy(target, source, static_cast<int64_t>(descriptor_bytes(*source))); });
}

// A module variable has one descriptor, the host's, so there is nothing to bring up to date.
void SKR_CUF(SyncGlobalDescriptor)(void* /*descriptor*/, const char* /*file*/, int /*line*/) {}

void SKR_CUF(DescriptorCheckSection)(const CFI_cdesc_t* array, const char* file, int line) {
  Statement{file, line}.run([&] {
    if (array != nullptr && array->base_addr != nullptr &&
        !Section::of(*array, false).is_contiguous()) {
      throw Failure("A section of a device array must be contiguous here");
    }
  });
}
