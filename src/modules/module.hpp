#pragma once

#include <map>
#include <mutex>

#include "modules/launch_arrays.hpp"
#include "plan/gpu_backend.hpp"

namespace skr {

/// One argument of a launch: an array, or else some bytes.
struct Argument {
  std::optional<KernelArray> array;
  std::span<const std::byte> value;
};

/// Throws unless a symbol of this size is a pointer or a span.
void check_symbol_size(const std::string& what, size_t bytes);

/// A user's module, and the arrays behind its symbols. Work goes on the current stream.
/// Thread-safe.
///
/// A bound array is an argument like any other, so it may move between launches. Each launch looks
/// at where it now is, and rewrites the symbol if that has changed.
class Module {
 public:
  Module(GpuBackend& gpu, std::unique_ptr<LoadedModule> loaded);

  GpuBackend& gpu() const { return gpu_; }
  const LoadedModule& loaded() const { return *loaded_; }

  void launch(const LoadedKernel& kernel, const Grid& grid, std::span<const Argument> arguments);

  /// A variable that can be bound.
  Variable find_symbol(const std::string& name) const;
  /// With no array, it unbinds.
  void bind(const std::string& name, const std::optional<KernelArray>& array);
  std::optional<KernelArray> bound(const std::string& name);

  void read(const std::string& name, std::span<std::byte> data);
  void write(const std::string& name, std::span<const std::byte> data);

 private:
  struct Binding {
    Variable symbol;
    KernelArray array;
  };
  /// By the symbol's address. It is replaced, never changed, so a launch can prepare without a
  /// lock.
  using Bindings = std::shared_ptr<const std::map<std::byte*, Binding>>;

  Bindings bindings();
  Variable find_sized(const std::string& name, size_t bytes) const;
  /// These two need the lock.
  void point(Variable symbol, SpanWords span, Stream& stream);
  template <class Enqueue>
  void exclusively(Stream& stream, const Enqueue& enqueue);

  GpuBackend& gpu_;
  const std::unique_ptr<LoadedModule> loaded_;

  std::mutex mutex_;
  Bindings bindings_;
  std::map<std::byte*, SpanWords> stored_;  ///< what each bound symbol was last given
  /// Has no memory. A launch reads it and a change to a variable writes it, which orders streams.
  Buffer variables_;
};

}  // namespace skr
