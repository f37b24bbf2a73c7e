#include "ops/host_borrow.hpp"

#include "base/error.hpp"
#include "graph/residency.hpp"
#include "schedule/evaluate.hpp"

namespace skr {
namespace {

/// Makes `backend` the storage's own. `buffer` holds the contents of `old`, its current version, on
/// the host. The next version takes that over, unless something else could still read it.
void hand_to(Backend& backend, Storage& storage, const NodePtr& old,
             std::shared_ptr<Buffer> buffer) {
  const GraphLock lock;
  const bool is_kept = buffer == old->home || buffer == old->away;
  if (!is_kept || (old.use_count() == 2 && buffer.use_count() == 2)) {
    storage.move_to(make_data(backend, old->type, old->shape, std::move(buffer)));
  } else {
    storage.move_to(make_copy(backend, old->type, whole(old)));
  }
}

void bring_to_host(Storage& storage) {
  Backend& gpu = storage.backend();
  gpu.device().require_usable();
  const NodePtr old = storage.node();
  {
    const GraphLock lock;
    if (storage.by_hand() || old->borrows > 0) {
      fail(SKR_ERROR_NOT_SUPPORTED, "the array is {} on {}, so the host can't borrow it: copy it",
           storage.by_hand() ? "placed by hand" : "borrowed", gpu.device().name());
    }
    if (old->kind == Node::Kind::Constant) {
      storage.move_to(make_constant(gpu.host(), old->type, old->shape, old->bits));
      storage.visiting_from = &gpu;
      return;
    }
  }
  evaluate_in_company(old);
  hand_to(gpu.host(), storage, old, resident(*old, gpu.host()));
  storage.visiting_from = &gpu;
}

}  // namespace

HostBorrow::Visit::Visit(std::shared_ptr<Storage> storage)
    : storage_(std::move(storage)), arriving_(storage_->write_mutex()) {
  if (!storage_->backend().device().is_host()) {
    bring_to_host(*storage_);
  }
}

HostBorrow::Visit::~Visit() {
  const std::scoped_lock writing(storage_->write_mutex());
  const NodePtr old = storage_->node();
  const GraphLock lock;
  if (storage_->visiting_from == nullptr || old->borrows > 0 || !old->home ||
      storage_.use_count() == 1) {
    return;
  }
  try {
    storage_->visiting_from->device().require_usable();
    hand_to(*storage_->visiting_from, *storage_, old, old->home);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is as right on the CPU
  }
  storage_->visiting_from = nullptr;
}

HostBorrow::HostBorrow(const Array& array, bool writable)
    : visit_(array.storage), loan_(array, writable) {
  visit_.settle();
}

}  // namespace skr
