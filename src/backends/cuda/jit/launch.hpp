#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "backends/cuda/jit/arguments.cuh"
#include "base/small_vector.hpp"

namespace skr::cuda {

/// A kernel's one parameter: structs of jit/arguments.cuh, and 8-byte fields of those that vary.
class Arguments {
 public:
  template <class... T>
  void add(const T&... parts) {
    static_assert(((sizeof parts % 8 == 0 && std::is_trivially_copyable_v<T>) && ...));
    (std::memcpy(add_bytes(sizeof parts), static_cast<const void*>(&parts), sizeof parts), ...);
  }

  /// Room for an array, padded to a whole word.
  std::byte* add_bytes(size_t bytes) {
    const size_t first = words_.size();
    words_.resize(first + (bytes + 7) / 8);
    return reinterpret_cast<std::byte*>(words_.data() + first);
  }

  const void* data() const { return words_.data(); }
  size_t bytes() const { return words_.size() * 8; }

 private:
  SmallVector<uint64_t, 64> words_;
};

/// One for each place that generates kernels, so that no two places' keys can be equal.
enum class Family : uint8_t {
  Map,
  Search,
  TransposedMap,
  Custom,
  Accumulation,
  Rows,
  Stencil,
  Correlation,
  ThinCorrelation,
  SeparableCorrelation,
  FftCorrelation,
  FftJudging,
  FftAudit,
  FftColumnSums,
  Signal,
  SignalFft,
  Volume,
  Lines,
  LineStep,
  General,
  Fixed
};

/// Everything that decides a kernel's source, in a few bytes that are quick to look up.
class KernelKey {
 public:
  explicit KernelKey(Family family) {
    bytes_.reserve(192);
    bytes_.push_back(static_cast<char>(family));
  }

  template <class... T>
  void add(const T&... values) {
    static_assert((std::has_unique_object_representations_v<T> && ...));
    (bytes_.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  }

  void add_text(const std::string& text) {
    add(text.size());
    bytes_ += text;
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// One launch of a generated kernel, whose entry point is always `skerry_kernel`. Planning one
/// needs no GPU.
struct Launch {
  explicit Launch(Family family) : key(family) {}

  /// The source, with a check that the kernel's parameter is as large as `arguments`.
  std::string text() const;

  KernelKey key;
  /// Called only when the key is new, while the plan still exists.
  std::function<std::string()> source;
  /// The time of its compile matters more than its own.
  bool is_hasty = false;
  int64_t blocks = 1;
  int threads = 256;
  /// Dynamic shared memory, which the key must decide.
  int64_t shared_bytes = 0;
  Arguments arguments;
};

/// Launches of general kernels that do a tuned one's job.
struct StandIn {
  std::vector<Launch> launches;
  /// About how many instructions they interpret.
  double work = 0;
};

/// In a kernel's source, this ends the embedded files and starts what was generated.
constexpr std::string_view program_start = "\nusing namespace skr::portable;\n";

std::string generated_source(const Launch& launch);

/// For numbers below 2^31, or with `wide` below 2^63.
portable::Divisor divisor_of(int64_t value, bool wide = false);

/// Gives this many bytes of device memory, for the launches being planned.
using Scratch = std::function<std::byte*(size_t)>;

}  // namespace skr::cuda
