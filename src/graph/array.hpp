#pragma once

#include <memory>
#include <mutex>

#include "base/recycler.hpp"
#include "graph/node.hpp"

namespace skr {

/// What an array's views share: the name of the current version of the contents.
class Storage {
 public:
  Storage(NodePtr node, bool by_hand, bool read_only = false)
      : backend_(&node->backend),
        type_(node->type),
        by_hand_(by_hand),
        read_only_(read_only),
        node_(std::move(node)) {
    node_->named.store(true, std::memory_order_relaxed);
  }
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() {
    if (node_.use_count() > 1) {
      node_->lose_name();
    }
  }

  Backend& backend() const { return *backend_.load(std::memory_order_relaxed); }
  DType type() const { return type_; }
  /// The user chose the device.
  bool by_hand() const { return by_hand_; }
  /// The memory is someone else's, who allows no writes.
  bool read_only() const { return read_only_; }

  NodePtr node() const {
    const GraphLock lock;
    return node_;
  }

  /// Under the GraphLock.
  Node& current() const { return *node_; }

  /// Under write_mutex().
  void set_node(NodePtr node) {
    const GraphLock lock;
    node_->lose_name();
    node_ = std::move(node);
    node_->named.store(true, std::memory_order_relaxed);
  }

  /// As set_node, for a version on another device.
  void move_to(NodePtr node) {
    backend_.store(&node->backend, std::memory_order_relaxed);
    set_node(std::move(node));
  }

  /// Held by a call that updates the contents, from before it reads them until its write is
  /// enqueued, so that no other update comes in between. Taken before the GraphLock, and several in
  /// the order of their addresses.
  std::recursive_mutex& write_mutex() { return write_mutex_; }

  /// The stream that schedule/held.hpp lists it for, or null. Under the GraphLock.
  const Stream* held_for = nullptr;
  /// How many patches have covered most of it, up to 2. Under write_mutex().
  int large_writes = 0;
  /// A loop over its strips last ended too soon to repay moving it. Under the GraphLock.
  bool walked_in_vain = false;
  /// The GPU that it goes back to when the host no longer borrows it. Under write_mutex().
  Backend* visiting_from = nullptr;

 private:
  std::atomic<Backend*> backend_;
  const DType type_;
  const bool by_hand_;
  const bool read_only_;
  NodePtr node_;
  std::recursive_mutex write_mutex_;
};

/// A view of a storage. Copying it shares the storage.
struct Array {
  Array() = default;
  Array(std::shared_ptr<Storage> shown, Layout layout)
      : storage(std::move(shown)), view(std::move(layout)) {}

  std::shared_ptr<Storage> storage;
  Layout view;

  /// All of a new storage.
  static Array of(NodePtr node, bool by_hand) {
    Array array;
    array.view.shape = node->shape;
    array.view.strides = dense_strides(node->shape);
    array.storage = make_recycled<Storage>(std::move(node), by_hand);
    return array;
  }

  DType type() const { return storage->type(); }
  const Dims& shape() const { return view.shape; }
  Backend& backend() const { return storage->backend(); }
  bool is_lent() const {
    const GraphLock lock;
    return storage->current().borrows > 0;
  }
  /// The contents as they are now.
  Source source() const { return {storage->node(), view}; }
};

}  // namespace skr
