#include "api/modules.hpp"
#include "device/current_stream.hpp"
#include "modules/custom.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

struct KernelKind {
  struct Object {
    std::shared_ptr<Module> module;
    std::shared_ptr<const LoadedKernel> kernel;
  };
  static constexpr const char* name = "a kernel";
  static constexpr uint8_t tag = 0x1f;
};
using Kernels = HandleTable<KernelKind>;

std::vector<std::string> to_texts(int32_t count, const char* const* texts, const char* name) {
  std::vector<std::string> all;
  for (const char* text : to_span(count, texts, name)) {
    all.push_back(to_text(text, name));
  }
  return all;
}

Argument to_argument(const skr_argument& given) {
  if (given.kind == SKR_ARGUMENT_VALUE) {
    require_address(given.value, "an argument's value");
    return {std::nullopt, {static_cast<const std::byte*>(given.value), byte_count(given.bytes)}};
  }
  if (given.kind != SKR_ARGUMENT_ARRAY && given.kind != SKR_ARGUMENT_CONST_ARRAY) {
    fail(SKR_ERROR_ARGUMENT, "{} is not a kind of argument", given.kind);
  }
  return {KernelArray{Arrays::get(given.array), given.kind == SKR_ARGUMENT_ARRAY}, {}};
}

Grid to_grid(const skr_launch_options& options, bool cooperative) {
  const auto extents = [](const int64_t* given) {
    return std::array{given[0], given[1] == 0 ? 1 : given[1], given[2] == 0 ? 1 : given[2]};
  };
  return {extents(options.grid), extents(options.block), options.shared_bytes, cooperative};
}

StreamLease stream_on(const Device& device, skr_stream handle) {
  StreamLease stream = usable_stream(handle);
  if (&stream->device() != &device) {
    device.require_usable();
    fail(SKR_ERROR_ARGUMENT, "the kernel is on {}, but the stream is on {}", device.name(),
         stream->device().name());
  }
  return stream;
}

skr_status launch(skr_kernel kernel, const skr_launch_options* options, int32_t count,
                  const skr_argument* arguments, bool cooperative) {
  return guarded([&] {
    const auto found = get_from_gpu<Kernels>(kernel);
    const skr_launch_options given = read_options(&required(options, "options"));
    SmallVector<Argument, 4> converted;
    for (const skr_argument& argument : to_span(count, arguments, "arguments")) {
      converted.push_back(to_argument(argument));
    }
    send_held();
    std::optional<CurrentStreamScope> scope;
    if (given.stream != 0) {
      scope.emplace(stream_on(found.module->gpu().device(), given.stream));
    }
    found.module->launch(*found.kernel, to_grid(given, cooperative),
                         {converted.data(), converted.size()});
  });
}

}  // namespace

void skr::api::require_some_gpu() { runtime().find_gpu(SKR_DEVICE_CUDA); }

skr_status skr_module_compile(const char* source, const skr_compile_options* options,
                              skr_module* module) {
  return guarded([&] {
    skr_module& result = required(module, "module");
    const skr_compile_options given = read_options(options);
    const ModuleSource request{
        to_text(source, "source"), given.file_name != nullptr ? given.file_name : "module.cu",
        to_texts(given.option_count, given.options, "options"),
        to_texts(given.include_path_count, given.include_paths, "include_paths"),
        to_texts(given.instantiation_count, given.instantiations, "instantiations")};
    GpuBackend& gpu = runtime().find_gpu(given.device);
    result = Modules::add(std::make_shared<Module>(gpu, gpu.compile(request)));
  });
}

skr_status skr_module_load(const void* image, int64_t bytes, skr_device device,
                           skr_module* module) {
  return guarded([&] {
    skr_module& result = required(module, "module");
    require_address(image, "image");
    std::string copy(static_cast<const char*>(image), byte_count(bytes));
    GpuBackend& gpu = runtime().find_gpu(device);
    result = Modules::add(std::make_shared<Module>(gpu, gpu.load(std::move(copy))));
  });
}

skr_status skr_module_release(skr_module module) {
  return guarded([&] { Modules::remove(module); });
}

skr_status skr_kernel_find(skr_module module, const char* name, skr_kernel* kernel) {
  return guarded([&] {
    skr_kernel& result = required(kernel, "kernel");
    const auto found = get_from_gpu<Modules>(module);
    Kernels::Object made{found, found->loaded().find_kernel(to_text(name, "name"))};
    result = Kernels::add(std::move(made));
  });
}

skr_status skr_kernel_release(skr_kernel kernel) {
  return guarded([&] { Kernels::remove(kernel); });
}

skr_status skr_kernel_parameter_count(skr_kernel kernel, int32_t* count) {
  return guarded([&] {
    required(count, "count") =
        static_cast<int32_t>(get_from_gpu<Kernels>(kernel).kernel->parameters.size());
  });
}

skr_status skr_kernel_parameter(skr_kernel kernel, int32_t index, skr_parameter_info* info) {
  return guarded([&] {
    const auto found = get_from_gpu<Kernels>(kernel).kernel;
    if (index < 0 || index >= std::ssize(found->parameters)) {
      fail(SKR_ERROR_INDEX, "the kernel {} has {} parameters, and so none with index {}",
           found->name, found->parameters.size(), index);
    }
    const auto [bytes, kind] = found->parameters[static_cast<size_t>(index)];
    fill(info, {0, bytes, kind}, "info");
  });
}

skr_status skr_kernel_launch(skr_kernel kernel, const skr_launch_options* options, int32_t count,
                             const skr_argument* arguments) {
  return launch(kernel, options, count, arguments, false);
}

skr_status skr_kernel_launch_cooperative(skr_kernel kernel, const skr_launch_options* options,
                                         int32_t count, const skr_argument* arguments) {
  return launch(kernel, options, count, arguments, true);
}

skr_status skr_kernel_describe(skr_kernel kernel, int32_t threads, int32_t shared_bytes,
                               skr_kernel_info* info) {
  return guarded([&] {
    const auto found = get_from_gpu<Kernels>(kernel).kernel;
    if (threads < 1 || shared_bytes < 0) {
      fail(SKR_ERROR_ARGUMENT, "a block can't have {} threads and {} bytes of shared memory",
           threads, shared_bytes);
    }
    fill(info, found->describe(threads, shared_bytes), "info");
  });
}

skr_status skr_apply_custom(const char* parameters, const char* expression, int32_t count,
                            const skr_array* operands, skr_dtype dtype, skr_array* result) {
  return returning_array(result, [&] {
    std::vector<Array> arrays;
    skr_device device = SKR_DEVICE_DEFAULT;
    for (const skr_array handle : to_span(count, operands, "operands")) {
      const Array& operand = arrays.emplace_back(Arrays::get(handle));
      const Device& place = operand.backend().device();
      if (!place.is_host() && (device == SKR_DEVICE_DEFAULT || operand.storage->by_hand())) {
        device = place.id();
      }
    }
    return apply_custom(runtime().find_gpu(device), to_text(parameters, "parameters"),
                        to_text(expression, "expression"), arrays, to_dtype(dtype));
  });
}
