#pragma once

#include <list>
#include <optional>
#include <vector>

#include "graph/pass.hpp"
#include "ops/exchange.hpp"

namespace skr {

/// An array that a user's kernel is to see.
struct KernelArray {
  Array array;
  bool writable;

  /// Throws unless a kernel on `gpu` can have it. `what` names it in the message.
  void check(const Backend& gpu, const std::function<std::string()>& what) const;
};

/// An array as a skerry::Span, whose first word is also the array as a plain pointer.
using SpanWords = std::array<uint64_t, 2>;

/// The arrays of one launch on the current stream, evaluated and on the GPU.
class LaunchArrays {
 public:
  /// The arrays must have been checked, and must outlive this.
  LaunchArrays(Backend& gpu, std::span<const KernelArray* const> arrays);

  SpanWords& span(size_t array) { return spans_[array]; }

  /// Calls `enqueue(stream)` with the stream ordered after earlier work on the arrays.
  template <class Enqueue>
  void order(const Enqueue& enqueue) {
    pass_.order([&] { enqueue(pass_.stream()); });
  }

  /// Call it once the kernel is enqueued.
  void publish();

 private:
  /// A storage that belongs on the CPU. The kernel writes to a copy, which then becomes its
  /// contents.
  struct Visitor {
    Storage* storage;
    std::shared_ptr<Buffer> copy;
  };

  const Visitor* find_visitor(const Array& array) const;

  SmallVector<std::unique_lock<std::recursive_mutex>, 8> writing_;
  SmallVector<SpanWords, 8> spans_;
  std::vector<Visitor> visitors_;
  std::list<Borrow> borrows_;
  /// It declares its reads after the borrows have begun, since they would wait for those.
  Pass pass_;
};

}  // namespace skr
