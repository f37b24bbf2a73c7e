#include "kernels/kernel.hpp"

#include <cstring>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "cuda_error.hpp"
#include "device.hpp"
#include "entry_points.hpp"
#include "kernels/messages.hpp"
#include "skerry/memory.h"

namespace skr::cuf {
namespace {

struct Registry {
  std::mutex mutex;
  std::unordered_map<const void*, KernelCode*> by_procedure;
  std::vector<Kernel*> unloaded;
};

Registry& registry() {
  static auto* only = new Registry;
  return *only;
}

}  // namespace

Parameters::Parameters(const KernelCode& code, const void* arguments, bool for_gpu)
    : bytes_(small_) {
  if (code.parameter_bytes > std::ssize(small_)) {
    large_.resize(static_cast<size_t>(code.parameter_bytes) / sizeof(Word));
    bytes_ = reinterpret_cast<std::byte*>(large_.data());
  }
  std::memcpy(bytes_, arguments, static_cast<size_t>(code.argument_bytes));
  services() = {&mailbox(code.prints != 0), nullptr, {}};
  for (const VariableUse& use :
       std::span(code.variables, static_cast<size_t>(code.variable_count))) {
    if (use.kind == VariableUse::Address) {
      set_address(use.offset, SKR_CUF(GetDeviceAddress)(use.variable, nullptr, 0));
      continue;
    }
    if (use.kind == VariableUse::Identity) {
      set_address(use.offset, use.variable);
      continue;
    }
    std::memcpy(bytes_ + use.offset, use.variable, static_cast<size_t>(use.bytes));
    if (for_gpu && use.kind == VariableUse::HostDescriptor &&
        !is_reachable(static_cast<const CFI_cdesc_t*>(use.variable)->base_addr)) {
      host_data_ = use.name;
    }
  }
}

Kernel& Kernel::of(KernelCode& code) { return *static_cast<Kernel*>(code.loaded); }

void Kernel::add(KernelCode& code) {
  code.loaded = new Kernel(code);
  const std::scoped_lock lock(registry().mutex);
  registry().by_procedure[code.procedure] = &code;
  if (code.ptx != nullptr) {
    registry().unloaded.push_back(&of(code));
  }
}

void Kernel::load_all() {
  if (current_device() == SKR_DEVICE_CPU) {
    return;
  }
  const std::scoped_lock lock(registry().mutex);
  for (Kernel* kernel : std::exchange(registry().unloaded, {})) {
    kernel->loaded();
  }
}

const Kernel::Loaded& Kernel::loaded() {
  const skr_device device = current_device();
  if (const Loaded* latest = latest_; latest != nullptr && latest->device == device) {
    return *latest;
  }
  const std::scoped_lock lock(mutex_);
  if (!loaded_.contains(device)) {
    if (code_.ptx == nullptr) {
      throw Failure(std::string("the kernel ") + code_.name + " has no code for a GPU, since " +
                    code_.why_no_ptx);
    }
    skr_module module = 0;
    check(
        skr_module_load(code_.ptx, static_cast<int64_t>(std::strlen(code_.ptx)), device, &module));
    skr_kernel handle = 0;
    const skr_status status =
        skr_kernel_find(module, (std::string(code_.name) + "_").c_str(), &handle);
    std::ignore = skr_module_release(module);
    check(status);
    loaded_[device] = {device, handle, describe_device(device).processors};
    check_at_exit();
  }
  return *(latest_ = &loaded_[device]);
}

skr_kernel_info Kernel::describe(int threads, int shared_bytes) {
  skr_kernel_info info{sizeof info,
                       most_threads,
                       0,
                       static_cast<int32_t>(code_.stack_bytes),
                       static_cast<int32_t>(code_.shared_bytes),
                       0,
                       1};
  if (current_device() != SKR_DEVICE_CPU) {
    check(skr_kernel_describe(loaded().handle, threads, shared_bytes, &info));
  }
  return info;
}

Word Kernel::resident_blocks(int threads, int shared_bytes) {
  const skr_device device = current_device();
  return describe(threads, shared_bytes).resident_blocks *
         (device == SKR_DEVICE_CPU ? describe_device(device).processors : loaded().processors);
}

void Kernel::launch_on_gpu(const Geometry& geometry, const Parameters& parameters,
                           intptr_t stream) {
  const auto& [grid, block, shared_bytes] = geometry;
  const skr_launch_options options{sizeof options,
                                   {grid[0], grid[1], grid[2]},
                                   {block[0], block[1], block[2]},
                                   shared_bytes,
                                   stream_for(stream)};
  const skr_argument argument{SKR_ARGUMENT_VALUE, 0, parameters.data(), code_.parameter_bytes};
  const skr_kernel handle = loaded().handle;
  if (code_.prints != 0) {
    expect_messages();
  }
  check((code_.is_cooperative != 0 ? skr_kernel_launch_cooperative : skr_kernel_launch)(
      handle, &options, 1, &argument));
  note_work(stream);
}

KernelCode* find_kernel(const void* procedure) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().by_procedure.find(procedure);
  return procedure != nullptr && found != registry().by_procedure.end() ? found->second : nullptr;
}

KernelCode& require_code(KernelCode* code) {
  if (code == nullptr) {
    throw Failure("This program's kernels were never compiled: link it with skerry-cuf");
  }
  return *code;
}

bool is_reachable(const void* address) {
  skr_memory_info info{};
  info.size = sizeof info;
  return address == nullptr || (skr_memory_describe(address, &info) == SKR_OK &&
                                info.device != SKR_DEVICE_CPU && info.kind != SKR_MEMORY_HOST);
}

skr_device_info describe_device(skr_device device) {
  skr_device_info info{};
  info.size = sizeof info;
  check(skr_device_describe(device, &info));
  return info;
}

}  // namespace skr::cuf

using namespace skr::cuf;

void skr_cuf_register_kernels(KernelCode* const* kernels, Word count) {
  for (KernelCode* code : std::span(kernels, static_cast<size_t>(count))) {
    Kernel::add(*code);
  }
}

void skr_cuf_refuse_call(const char* procedure) {
  Statement{}.report(
      CFI_INVALID_DESCRIPTOR,
      (std::string("The host called '") + procedure + "', which only a device can run").c_str());
}
