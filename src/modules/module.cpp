#include "modules/module.hpp"

#include "base/error.hpp"
#include "device/current_stream.hpp"

namespace skr {
namespace {

void check_arguments(const Backend& gpu, const LoadedKernel& kernel,
                     std::span<const Argument> arguments) {
  const size_t count = kernel.parameters.size();
  if (arguments.size() != count) {
    fail(SKR_ERROR_ARGUMENT, "the kernel {} takes {} argument{}, not {}", kernel.name, count,
         count == 1 ? "" : "s", arguments.size());
  }
  for (size_t i = 0; i < count; ++i) {
    const auto [bytes, kind] = kernel.parameters[i];
    const auto what = [&] { return fmt::format("argument {} of the kernel {}", i, kernel.name); };
    if (const std::optional<KernelArray>& array = arguments[i].array) {
      if ((bytes != 8 && bytes != 16) || kind == SKR_PARAMETER_FLOAT) {
        fail(SKR_ERROR_ARGUMENT,
             "{} is an array, which needs a pointer of 8 bytes or a span of 16, but the parameter "
             "is {}of {} bytes",
             what(), kind == SKR_PARAMETER_FLOAT ? "a float " : "", bytes);
      }
      array->check(gpu, what);
    } else if (std::ssize(arguments[i].value) != bytes) {
      fail(SKR_ERROR_ARGUMENT, "{} has {} bytes, but the parameter has {}", what(),
           arguments[i].value.size(), bytes);
    }
  }
}

}  // namespace

void check_symbol_size(const std::string& what, size_t bytes) {
  if (bytes != 8 && bytes != sizeof(SpanWords)) {
    fail(SKR_ERROR_ARGUMENT,
         "{} has {} bytes, but an array needs a pointer of 8 bytes or a skerry::Span of 16", what,
         bytes);
  }
}

Module::Module(GpuBackend& gpu, std::unique_ptr<LoadedModule> loaded)
    : gpu_(gpu),
      loaded_(std::move(loaded)),
      bindings_(std::make_shared<Bindings::element_type>()),
      variables_(gpu.memory(), nullptr, 0, current_stream_on(gpu.device())) {}

Module::Bindings Module::bindings() {
  const std::scoped_lock lock(mutex_);
  return bindings_;
}

template <class Enqueue>
void Module::exclusively(Stream& stream, const Enqueue& enqueue) {
  variables_.begin_write(stream);
  enqueue();
  variables_.end_write(stream);
}

void Module::point(Variable symbol, SpanWords span, Stream& stream) {
  if (const auto known = stored_.find(symbol.address);
      known != stored_.end() && known->second == span) {
    return;
  }
  stored_.erase(symbol.address);  // in case only some of the words get there
  exclusively(stream,
              [&] { gpu_.enqueue_store(symbol.address, {span.data(), symbol.bytes / 8}, stream); });
  stored_[symbol.address] = span;
}

void Module::launch(const LoadedKernel& kernel, const Grid& grid,
                    std::span<const Argument> arguments) {
  gpu_.device().require_usable();
  check_arguments(gpu_, kernel, arguments);
  kernel.check(grid);
  for (bool done = grid.blocks[0] == 0; !done;) {
    const Bindings bound = bindings();
    SmallVector<const KernelArray*, 8> used;
    for (const Argument& argument : arguments) {
      if (argument.array) {
        used.push_back(&*argument.array);
      }
    }
    for (const auto& [address, binding] : *bound) {
      binding.array.check(gpu_, [] { return "an array that is bound to a symbol"; });
      used.push_back(&binding.array);
    }
    LaunchArrays arrays(gpu_, {used.data(), used.size()});
    SmallVector<void*, 16> values;
    size_t next = 0;
    for (const Argument& argument : arguments) {
      values.push_back(argument.array ? static_cast<void*>(arrays.span(next++).data())
                                      : const_cast<std::byte*>(argument.value.data()));
    }
    std::unique_lock lock(mutex_);
    done = bindings_ == bound;
    if (done) {
      arrays.order([&](Stream& stream) {
        for (const auto& [address, binding] : *bound) {
          point(binding.symbol, arrays.span(next++), stream);
        }
        variables_.begin_read(stream);
        kernel.launch(grid, values.data(), stream);
        variables_.end_read(stream);
      });
      lock.unlock();
      arrays.publish();
    }
  }
}

Variable Module::find_symbol(const std::string& name) const {
  const Variable symbol = loaded_->find_variable(name);
  check_symbol_size("the symbol " + name, symbol.bytes);
  return symbol;
}

void Module::bind(const std::string& name, const std::optional<KernelArray>& array) {
  const Variable symbol = find_symbol(name);
  SpanWords span{};
  if (array) {
    array->check(gpu_, [&] { return "the array for the symbol " + name; });
    const KernelArray reading{array->array, false};
    span = LaunchArrays(gpu_, std::array{&reading}).span(0);
  }
  Bindings old;  // dropped after the lock, and after the symbol has changed
  const std::scoped_lock lock(mutex_);
  auto changed = std::make_shared<std::map<std::byte*, Binding>>(*bindings_);
  changed->erase(symbol.address);
  stored_.erase(symbol.address);
  point(symbol, span, current_stream_on(gpu_.device()));
  if (array) {
    Binding binding{symbol, *array};
    changed->emplace(symbol.address, std::move(binding));
  }
  old = std::exchange(bindings_, std::move(changed));
}

std::optional<KernelArray> Module::bound(const std::string& name) {
  const Bindings all = bindings();
  const auto found = all->find(find_symbol(name).address);
  return found != all->end() ? std::optional(found->second.array) : std::nullopt;
}

Variable Module::find_sized(const std::string& name, size_t bytes) const {
  const Variable variable = loaded_->find_variable(name);
  if (variable.bytes != bytes) {
    fail(SKR_ERROR_ARGUMENT, "the variable {} has {} bytes, not {}", name, variable.bytes, bytes);
  }
  return variable;
}

void Module::read(const std::string& name, std::span<std::byte> data) {
  const Variable variable = find_sized(name, data.size());
  Stream& stream = current_stream_on(gpu_.device());
  variables_.begin_write(stream);  // since kernels may write it
  gpu_.memory().download(data.data(), variable.address, variable.bytes, stream);
}

void Module::write(const std::string& name, std::span<const std::byte> data) {
  const Variable variable = find_sized(name, data.size());
  Stream& stream = current_stream_on(gpu_.device());
  const std::scoped_lock lock(mutex_);
  if (bindings_->contains(variable.address)) {
    fail(SKR_ERROR_ARGUMENT, "the variable {} is bound to an array: unbind it first", name);
  }
  exclusively(stream,
              [&] { gpu_.memory().upload(variable.address, data.data(), data.size(), stream); });
}

}  // namespace skr
