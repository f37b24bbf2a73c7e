#pragma once

#include <vector>

#include "base/counters.hpp"
#include "base/trace.hpp"
#include "graph/residency.hpp"
#include "plan/summary.hpp"

namespace skr {

/// The memory that one piece of work touches, from planning until it is enqueued. It keeps that
/// memory alive, orders the stream after other streams' work on it, and tells writers on other
/// threads what must not change yet.
class Pass {
 public:
  /// On the calling thread's current stream.
  explicit Pass(Backend& backend);
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  ~Pass();

  Backend& backend() const { return backend_; }
  Stream& stream() const { return stream_; }

  /// Declares a read of a node that has memory. Under the GraphLock. Returns the read's number.
  size_t declare(Source source);
  size_t read_count() const { return reads_.size(); }
  /// The address of a read's first element on `where`, copied there if need be.
  std::byte* locate(size_t read, Backend& where);

  /// New memory for the pass to fill.
  std::shared_ptr<Buffer> allocate(size_t bytes);
  void write(std::shared_ptr<Buffer> buffer) { writes_.push_back(std::move(buffer)); }

  /// Calls `enqueue` with the stream ordered after earlier work on the memory.
  template <class Enqueue>
  void order(const Enqueue& enqueue) {
    begin();
    try {
      enqueue();
    } catch (...) {
      end();  // some of it may have been enqueued
      throw;
    }
    end();
  }

  /// `reason` is why the result is stored, if nobody asked for it.
  template <class Plan>
  void run(const Plan& plan, const char* reason = nullptr) {
    if (trace::active()) [[unlikely]] {
      trace::add_pass(backend_.device().name(), summary(plan), reason);
    }
    order([&] { backend_.run(plan, stream_); });
    counters::kernels.fetch_add(1, std::memory_order_relaxed);
  }

  /// How many there have been. Under the GraphLock.
  static uint64_t count();

  /// Whether a located read shares any memory with `buffer`.
  bool reads_from(const Buffer& buffer) const;
  /// Whether another pass has yet to enqueue a read of part of `region`. Under the GraphLock.
  bool others_are_reading(const Source& region) const;
  /// Whether any pass has yet to enqueue a read of the node. Under the GraphLock.
  static bool any_is_reading(const Node& node);

 private:
  friend struct IntrusiveList<Pass>;

  struct Read {
    explicit Read(Source what) : source(std::move(what)) {}

    Source source;
    std::shared_ptr<Buffer> buffer;
    bool is_part = false;    ///< the buffer has only the view's span
    bool must_wait = false;  ///< for another thread's write in place
  };

  void begin();
  void end();

  Backend& backend_;
  Stream& stream_;
  SmallVector<Read, 4> reads_;
  SmallVector<std::shared_ptr<Buffer>, 2> writes_;
  Pass** link = nullptr;
  Pass* next = nullptr;
};

/// A node with new memory, for the pass to fill.
NodePtr make_output(Pass& pass, DType type, const Dims& shape);

}  // namespace skr
