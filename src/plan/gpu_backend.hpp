#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "plan/backend.hpp"
#include "skerry/module.h"

/// What a GPU's back end offers for users' own code. All of it is thread-safe.
namespace skr {

/// As skr_module_compile takes it.
struct ModuleSource {
  std::string text;
  std::string file_name;
  std::vector<std::string> options;
  std::vector<std::string> include_paths;
  std::vector<std::string> instantiations;
};

struct Grid {
  std::array<int64_t, 3> blocks;
  std::array<int64_t, 3> threads;
  int64_t shared_bytes;
  bool cooperative = false;
};

/// A kernel, which must not outlive its module.
class LoadedKernel {
 public:
  struct Parameter {
    int32_t bytes;
    skr_parameter_kind kind;
  };

  LoadedKernel(std::string kernel_name, std::vector<Parameter> list)
      : name(std::move(kernel_name)), parameters(std::move(list)) {}
  LoadedKernel(const LoadedKernel&) = delete;
  LoadedKernel& operator=(const LoadedKernel&) = delete;
  virtual ~LoadedKernel() = default;

  virtual skr_kernel_info describe(int threads, int shared_bytes) const = 0;
  /// Throws unless the kernel can run on such a grid.
  virtual void check(const Grid& grid) const = 0;
  /// `arguments` has the address of each parameter's value.
  virtual void launch(const Grid& grid, void** arguments, Stream& stream) const = 0;

  const std::string name;
  const std::vector<Parameter> parameters;
};

struct Variable {
  std::byte* address;
  size_t bytes;
};

/// Destroying one never waits: its launches still run.
class LoadedModule {
 public:
  LoadedModule() = default;
  LoadedModule(const LoadedModule&) = delete;
  LoadedModule& operator=(const LoadedModule&) = delete;
  virtual ~LoadedModule() = default;

  /// These throw if there is none of that name.
  virtual std::unique_ptr<LoadedKernel> find_kernel(const std::string& name) const = 0;
  virtual Variable find_variable(const std::string& name) const = 0;
};

/// Stores `text` of some values of a simplified expression to the expression's last operand.
struct CustomPlan {
  Expression expression;
  std::vector<uint16_t> values;
  std::vector<std::string> parameters;  ///< what `text` calls each of those
  std::string text;
};

class GpuBackend : public Backend {
 public:
  using Backend::Backend;
  using Backend::run;

  /// `which` is a cudaDeviceAttr.
  virtual int attribute(int which) = 0;
  virtual std::unique_ptr<LoadedModule> compile(const ModuleSource& source) = 0;
  virtual std::unique_ptr<LoadedModule> load(std::string image) = 0;
  virtual void run(const CustomPlan& plan, Stream& stream) = 0;
  /// Enqueues a store of a few words. Unlike an upload, it can never make the host wait.
  virtual void enqueue_store(std::byte* target, std::span<const uint64_t> words,
                             Stream& stream) = 0;
};

}  // namespace skr
