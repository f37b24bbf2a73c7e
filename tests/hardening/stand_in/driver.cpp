// Its GPUs share one context. Every module has the kernel and the variables of the workloads'
// module.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "backends/cuda/driver/driver_api.hpp"
#include "hardening/stand_in/stand_in.hpp"

using namespace skr::cuda;
using namespace stand_in;

namespace {

char context;
thread_local int pushed = 0;
unsigned long long streams_made = 0;
std::atomic<bool> is_stalled = false;

struct Variables {
  uint64_t table;
  int32_t offset;
};

int setting(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? static_cast<int>(std::strtol(text, nullptr, 10)) : otherwise;
}

/// 0 past the last.
int architecture_of(int ordinal) {
  char* rest = std::getenv("STAND_IN_GPUS");
  long architecture = rest == nullptr && ordinal == 0 ? 90 : 0;
  for (; rest != nullptr && ordinal >= 0; --ordinal) {
    architecture = std::strtol(rest, &rest, 10);
  }
  return static_cast<int>(architecture);
}

void* pointer(Address address) { return reinterpret_cast<void*>(address); }
Address address_of(const void* object) { return reinterpret_cast<Address>(object); }

template <class Body>
int in_context(const Body& body) {
  require(pushed > 0, "its context is current");
  return Call()(body);
}

template <class Body>
int on_stream(void* stream, const Body& body) {
  return in_context([&] {
    if (address_of(stream) > 2) {
      require_live(stream, Kind::Stream);
    }
    body();
  });
}

int check(void* object, Kind kind) {
  return in_context([&] { require_live(object, kind); });
}

int create(void** object, Kind kind, size_t bytes = 1) {
  return in_context([&] { *object = make(kind, bytes); });
}

/// It takes any context, since entering one may have just been made to fail.
int destroy(void* object, Kind kind) {
  const Call call;
  end(object, kind);
  return call.status();
}

template <class T>
int give(T* result, T value) {
  return Call()([&] { *result = value; });
}

int queried(int status) { return status == 0 && is_stalled ? constants::not_ready : status; }

int awaited(int status) {
  require(!is_stalled, "a wait can end");
  return status;
}

}  // namespace

void stand_in::set_stalled(bool stalled) { is_stalled = stalled; }

int stand_in::pushed_contexts() { return pushed; }

extern "C" {

int cuInit(unsigned) { return Call().status(); }
int cuDriverGetVersion(int* version) { return give(version, 13000); }
int cuGetErrorName(int, const char** name) { return give(name, "CUDA_ERROR_UNKNOWN"); }
int cuGetErrorString(int, const char** text) { return give(text, "unknown error"); }
int cuDeviceGetCount(int* count) {
  int gpus = 0;
  while (architecture_of(gpus) != 0) {
    ++gpus;
  }
  return give(count, gpus);
}
int cuDeviceGet(int* device, int ordinal) { return give(device, ordinal); }
int cuDeviceGetName(char* name, int size, int) {
  return Call()([&] { std::strncpy(name, "Stand-in", static_cast<size_t>(size)); });
}
int cuDeviceGetAttribute(int* value, int which, int gpu) {
  switch (which) {
    case constants::capability_major: return give(value, architecture_of(gpu) / 10);
    case constants::capability_minor: return give(value, architecture_of(gpu) % 10);
    case constants::multiprocessor_count: return give(value, 132);
    case constants::concurrent_managed: return give(value, 1 - setting("STAND_IN_WSL", 0));
    case constants::shared_limit: return give(value, 232448);
    default: return give(value, 0);
  }
}
int cuDeviceTotalMem_v2(size_t* bytes, int) { return give(bytes, size_t{1} << 30); }

int cuMemGetInfo_v2(size_t* free_bytes, size_t* bytes) {
  *free_bytes = size_t{1} << 29;
  return cuDeviceTotalMem_v2(bytes, 0);
}

int cuDevicePrimaryCtxRetain(void** made, int gpu) {
  constexpr int unavailable = 46;
  return gpu == setting("STAND_IN_BUSY", -1) ? unavailable : give<void*>(made, &context);
}
int cuCtxGetCurrent(void** current) {
  return give<void*>(current, pushed > 0 ? &context : nullptr);
}
int cuCtxPushCurrent_v2(void*) {
  return Call()([] { ++pushed; });
}
int cuCtxPopCurrent_v2(void**) {
  require(pushed-- > 0, "a pop follows a push");
  return Call().status();
}
int cuCtxGetId(void*, unsigned long long* id) { return give(id, 1ULL); }
int cuCtxSynchronize() {
  return awaited(in_context([] {}));
}
int cuCtxRecordEvent(void*, void* event) { return check(event, Kind::Event); }

int cuMemAlloc_v2(void** base, size_t bytes) { return create(base, Kind::Device, bytes); }
int cuMemAllocManaged(void** base, size_t bytes, unsigned) {
  say("the driver maps managed memory");
  return create(base, Kind::Managed, bytes);
}
int cuMemHostAlloc(void** base, size_t bytes, unsigned) {
  return create(base, Kind::Pinned, bytes);
}
int cuMemFree_v2(Address base) { return destroy(pointer(base), Kind::Device); }
int cuMemFreeHost(void* base) { return destroy(base, Kind::Pinned); }
int cuPointerGetAttributes(unsigned count, const int* which, unsigned** values, Address address) {
  return in_context([&] {
    for (const Object& object : live_objects()) {
      for (unsigned i = 0; i < count && address - address_of(object.address) < object.bytes; ++i) {
        if (which[i] == constants::pointer_memory_type) {
          *values[i] = object.kind == Kind::Pinned ? constants::memory_type_host : 2;
        } else if (which[i] == constants::pointer_is_managed) {
          *values[i] = object.kind == Kind::Managed ? 1 : 0;
        }
      }
    }
  });
}
int cuMemcpyAsync(Address target, Address source, size_t bytes, void* stream) {
  return on_stream(stream, [&] { std::memmove(pointer(target), pointer(source), bytes); });
}
int cuMemsetD32Async(Address target, unsigned value, size_t count, void* stream) {
  return on_stream(stream,
                   [&] { std::fill_n(static_cast<unsigned*>(pointer(target)), count, value); });
}

int cuStreamCreate(void** stream, unsigned) {
  return in_context([&] {
    *stream = make(Kind::Stream, sizeof streams_made);
    *static_cast<unsigned long long*>(*stream) = ++streams_made;
  });
}
int cuStreamDestroy_v2(void* stream) { return destroy(stream, Kind::Stream); }
int cuStreamGetId(void* stream, unsigned long long* id) {
  return on_stream(stream, [&] { *id = *static_cast<unsigned long long*>(stream); });
}
int cuStreamGetCtx(void* stream, void** owner) {
  return on_stream(stream, [&] { *owner = &context; });
}
int cuStreamQuery(void* stream) {
  return queried(on_stream(stream, [] {}));
}
int cuStreamSynchronize(void* stream) { return awaited(cuStreamQuery(stream)); }
int cuStreamWaitEvent(void* stream, void* event, unsigned) {
  return on_stream(stream, [&] { require_live(event, Kind::Event); });
}

int cuEventCreate(void** event, unsigned) { return create(event, Kind::Event); }
int cuEventDestroy_v2(void* event) { return destroy(event, Kind::Event); }
int cuEventRecord(void* event, void* stream) { return cuStreamWaitEvent(stream, event, 0); }
int cuEventQuery(void* event) { return queried(check(event, Kind::Event)); }
int cuEventSynchronize(void* event) { return awaited(cuEventQuery(event)); }
int cuEventElapsedTime(float* milliseconds, void*, void*) { return give(milliseconds, 0.0F); }

int cuModuleLoadData(void** module, const char* bytes) {
  require(std::string_view(bytes) == image || std::string_view(bytes).starts_with(".entry"),
          "a module is what NVRTC made");
  return create(module, Kind::Module, sizeof(Variables));
}
int cuModuleLoadDataEx(void** module, const char* bytes, unsigned, int*, void**) {
  return cuModuleLoadData(module, bytes);
}
int cuModuleUnload(void* module) { return destroy(module, Kind::Module); }
int cuModuleGetGlobal_v2(Address* address, size_t* bytes, Variables* module, const char* name) {
  const bool is_table = std::string_view(name) == "table";
  if (!is_table && std::string_view(name) != "offset") {
    return constants::not_found;
  }
  *address = is_table ? address_of(&module->table) : address_of(&module->offset);
  *bytes = is_table ? sizeof module->table : sizeof module->offset;
  return check(module, Kind::Module);
}
int cuModuleGetFunction(void** found, void* module, const char*) {
  // Whoever keeps the function keeps the module.
  *found = module;
  return check(module, Kind::Module);
}
int cuModuleGetFunctionCount(unsigned* count, void*) { return give(count, 1U); }
int cuModuleEnumerateFunctions(void** functions, unsigned, void* module) {
  return give(functions, module);
}
int cuFuncGetName(const char** name, void*) { return give(name, "look_up"); }
int cuFuncGetParamInfo(void*, size_t index, size_t* offset, size_t* bytes) {
  *offset = 8 * index;
  return index < 2 ? give(bytes, size_t{8} >> index) : constants::invalid_value;
}
int cuFuncGetAttribute(int* value, int which, void*) {
  return give(value, which == constants::most_threads ? 1024 : 0);
}
int cuFuncSetAttribute(void* kernel, int, int) { return check(kernel, Kind::Module); }
int cuLaunchKernel(void* kernel, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned,
                   unsigned, unsigned, void* stream, void**, void**) {
  if (const int error = setting("STAND_IN_LAUNCH_ERROR", 0); error != 0) {
    return error;
  }
  return on_stream(stream, [&] {
    require_live(kernel, Kind::Module);
    require(blocks > 0 && threads > 0 && threads <= 1024, "a launch has a valid grid");
    run_kernel();
  });
}
int cuLaunchCooperativeKernel(void* kernel, unsigned blocks, unsigned, unsigned, unsigned threads,
                              unsigned, unsigned, unsigned, void* stream, void** arguments) {
  return cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr);
}
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void*, int threads, size_t) {
  return give(blocks, 2048 / threads);
}

}  // extern "C"
