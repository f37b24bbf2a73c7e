// Kernels of your own that are compiled or loaded at run time, and their symbols. These need a GPU.
#ifndef SKERRY_CPP_MODULE_HPP
#define SKERRY_CPP_MODULE_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "skerry/cpp/create.hpp"
#include "skerry/symbol.h"

namespace skerry {

/// Marks an array that kernels only read: `ReadOnly{array}`.
struct ReadOnly {
  Array array;
};

struct Extent {
  Extent(std::int64_t along_x, std::int64_t along_y = 1, std::int64_t along_z = 1)
      : x(along_x), y(along_y), z(along_z) {}

  std::int64_t x, y, z;
};

struct LaunchOptions {
  Extent grid;   ///< In blocks.
  Extent block;  ///< In threads.
  std::int64_t shared_bytes = 0;
  const Stream* stream = nullptr;  ///< The current stream if null.
  bool cooperative = false;        ///< As skr_kernel_launch_cooperative.
};

class Kernel {
 public:
  std::vector<skr_parameter_info> parameters() const { return parameters_; }

  /// An argument is an Array, a ReadOnly, or a value of exactly its parameter's size and kind.
  template <class... Arguments>
  void launch(const LaunchOptions& options, const Arguments&... arguments) const {
    [[maybe_unused]] std::size_t index = 0;
    const std::array<skr_argument, sizeof...(Arguments)> plain{argument(index++, arguments)...};
    enqueue(options, detail::count_of(plain), plain.data());
  }

  /// Its needs, and how many blocks of that size fit on a multiprocessor.
  skr_kernel_info info(int threads = 1, int shared_bytes = 0) const {
    return detail::struct_of<skr_kernel_info>(skr_kernel_describe, handle(), threads, shared_bytes);
  }

  skr_kernel handle() const noexcept { return owner_.get(); }

 private:
  friend class Module;

  Kernel(skr_module module, const std::string& name) {
    check(skr_kernel_find(module, name.c_str(), owner_.out()));
    const auto count = detail::result_of<std::int32_t>(skr_kernel_parameter_count, handle());
    for (std::int32_t index = 0; index < count; ++index) {
      parameters_.push_back(
          detail::struct_of<skr_parameter_info>(skr_kernel_parameter, handle(), index));
    }
  }

  template <class T>
  skr_argument argument([[maybe_unused]] std::size_t index, const T& value) const {
    if constexpr (std::is_base_of_v<Array, T>) {
      return {SKR_ARGUMENT_ARRAY, value.handle(), nullptr, 0};
    } else if constexpr (std::is_same_v<T, ReadOnly>) {
      return {SKR_ARGUMENT_CONST_ARRAY, value.array.handle(), nullptr, 0};
    } else {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_array_v<T>,
                    "a kernel takes a value as its bytes");
      if constexpr (std::is_scalar_v<T>) {
        require_kind(index, std::is_floating_point_v<T>);
      }
      return {SKR_ARGUMENT_VALUE, 0, std::addressof(value), sizeof(T)};
    }
  }

  // The ABI sees only bytes, so it can't tell an int from a float.
  void require_kind(std::size_t index, bool is_float) const {
    const skr_parameter_kind wrong = is_float ? SKR_PARAMETER_INTEGER : SKR_PARAMETER_FLOAT;
    if (index < parameters_.size() && parameters_[index].kind == wrong) {
      throw Error(SKR_ERROR_ARGUMENT, "the kernel's parameter at index " + std::to_string(index) +
                                          (is_float ? " isn't a float, but its argument is"
                                                    : " is a float, but its argument isn't"));
    }
  }

  void enqueue(const LaunchOptions& options, std::int32_t count,
               const skr_argument* arguments) const {
    auto plain = detail::sized<skr_launch_options>();
    const Extent& grid = options.grid;
    // The ABI reads a y or z of 0 as 1, but here it can only mean an empty grid.
    plain.grid[0] = grid.y == 0 || grid.z == 0 ? 0 : grid.x;
    plain.grid[1] = grid.y;
    plain.grid[2] = grid.z;
    plain.block[0] = options.block.y == 0 || options.block.z == 0 ? 0 : options.block.x;
    plain.block[1] = options.block.y;
    plain.block[2] = options.block.z;
    plain.shared_bytes = options.shared_bytes;
    // To a launch 0 is the current stream, so the default stream needs a handle of its own.
    Stream default_stream;
    if (options.stream != nullptr && options.stream->handle() == 0) {
      default_stream = Stream::wrap(nullptr);
      plain.stream = default_stream.handle();
    } else if (options.stream != nullptr) {
      plain.stream = options.stream->handle();
    }
    check((options.cooperative ? skr_kernel_launch_cooperative : skr_kernel_launch)(
        handle(), &plain, count, arguments));
  }

  detail::Owner<skr_kernel, skr_kernel_release> owner_;
  std::vector<skr_parameter_info> parameters_;
};

struct CompileOptions {
  std::vector<std::string> options{};  ///< NVRTC's, such as "-DN=4".
  std::vector<std::string> include_paths{};
  std::vector<std::string> instantiations{};  ///< Of templates, such as "scale<float>".
  std::string file_name{};
  Device device = Device::automatic;
};

class Module {
 public:
  static Module compile(const std::string& source, const CompileOptions& options = {}) {
    const std::vector<const char*> flags = c_strings(options.options);
    const std::vector<const char*> paths = c_strings(options.include_paths);
    const std::vector<const char*> instantiations = c_strings(options.instantiations);
    auto plain = detail::sized<skr_compile_options>();
    plain.file_name = options.file_name.empty() ? nullptr : options.file_name.c_str();
    plain.options = flags.data();
    plain.option_count = detail::count_of(flags);
    plain.include_paths = paths.data();
    plain.include_path_count = detail::count_of(paths);
    plain.instantiations = instantiations.data();
    plain.instantiation_count = detail::count_of(instantiations);
    plain.device = static_cast<skr_device>(options.device);
    Module compiled;
    check(skr_module_compile(source.c_str(), &plain, compiled.owner_.out()));
    return compiled;
  }

  /// Loads PTX, a cubin or a fatbin.
  static Module load(const void* image, std::size_t bytes, Device device = Device::automatic) {
    Module loaded;
    check(skr_module_load(image, static_cast<std::int64_t>(bytes), static_cast<skr_device>(device),
                          loaded.owner_.out()));
    return loaded;
  }

  Kernel kernel(const std::string& name) const { return {handle(), name}; }

  /// Both put a new array behind a `T*` or `Span<T>` symbol: a copy of the values, or zeros.
  template <class T>
  Array allocate(const std::string& symbol, const std::vector<T>& values) {
    const auto count = static_cast<std::int64_t>(values.size());
    return detail::with_data(values, [&](const void* data) {
      return detail::array_of(skr_symbol_allocate, handle(), symbol.c_str(),
                              static_cast<skr_dtype>(dtype_of<T>), 1, &count, data);
    });
  }

  Array allocate(const std::string& symbol, const Shape& shape, DType type) {
    return detail::array_of(skr_symbol_allocate, handle(), symbol.c_str(),
                            static_cast<skr_dtype>(type), detail::count_of(shape), shape.data(),
                            nullptr);
  }

  void bind(const std::string& symbol, const Array& array) {
    check(skr_symbol_bind(handle(), symbol.c_str(), array.handle(), 1));
  }

  void bind(const std::string& symbol, const ReadOnly& input) {
    check(skr_symbol_bind(handle(), symbol.c_str(), input.array.handle(), 0));
  }

  /// Binds a copy whose first axis is cut short or padded with zeros.
  Array resize(const std::string& symbol, std::int64_t extent) {
    return detail::array_of(skr_symbol_resize, handle(), symbol.c_str(), extent);
  }

  std::optional<Array> bound(const std::string& symbol) const {
    Array array = detail::array_of(skr_symbol_get, handle(), symbol.c_str());
    return array.handle() != 0 ? std::optional<Array>(std::move(array)) : std::nullopt;
  }

  void unbind(const std::string& symbol) { check(skr_symbol_unbind(handle(), symbol.c_str())); }

  /// An ordinary `__device__` or `__constant__` variable, whose size must be exactly that given.
  std::int64_t variable_bytes(const std::string& name) const {
    return detail::result_of<std::int64_t>(skr_variable_size, handle(), name.c_str());
  }

  void read(const std::string& name, void* data, std::size_t bytes) const {
    check(skr_variable_read(handle(), name.c_str(), data, static_cast<std::int64_t>(bytes)));
  }

  void write(const std::string& name, const void* data, std::size_t bytes) {
    check(skr_variable_write(handle(), name.c_str(), data, static_cast<std::int64_t>(bytes)));
  }

  template <class T>
  T read(const std::string& name) const {
    static_assert(std::is_trivially_copyable_v<T>, "a variable is copied as its bytes");
    T value{};
    read(name, std::addressof(value), sizeof(T));
    return value;
  }

  template <class T>
  void write(const std::string& name, const T& value) {
    static_assert(std::is_trivially_copyable_v<T>, "a variable is copied as its bytes");
    write(name, std::addressof(value), sizeof(T));
  }

  skr_module handle() const noexcept { return owner_.get(); }

 private:
  Module() = default;

  static std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
    std::vector<const char*> pointers;
    pointers.reserve(strings.size());
    for (const std::string& each : strings) {
      pointers.push_back(each.c_str());
    }
    return pointers;
  }

  detail::Owner<skr_module, skr_module_release> owner_;
};

/// An elementwise function from one CUDA C++ expression. Operands keep their own types:
/// `apply_custom("x, slope", "x > 0 ? x : slope * x", {x, 0.1f}, DType::f32)`.
inline Computed apply_custom(const std::string& parameters, const std::string& expression,
                             std::initializer_list<Operand> operands, DType type) {
  const std::vector<skr_array> handles = detail::Operands::handles(operands);
  return detail::array_of(skr_apply_custom, parameters.c_str(), expression.c_str(),
                          detail::count_of(handles), handles.data(), static_cast<skr_dtype>(type));
}

}  // namespace skerry

#endif
