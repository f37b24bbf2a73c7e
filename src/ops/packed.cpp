#include "ops/packed.hpp"

#include "graph/pass.hpp"
#include "ops/exchange.hpp"
#include "schedule/growth.hpp"

namespace skr {
namespace {

constexpr size_t largest_packed = 1 * KiB;
constexpr int64_t largest_cheap_step = 64 * KiB;

}  // namespace

bool Packed::suits(const Array& array) {
  if (array.storage.use_count() > 1 || !array.backend().device().is_host() ||
      array.storage->read_only()) {
    return false;
  }
  const GraphLock lock;
  Node& node = array.storage->current();
  return node.borrows == 0 && array.view == Layout::dense(array.shape()) &&
         array.view.count() == node.count && node.bytes() <= largest_packed &&
         (node.kind != Node::Kind::Pending || Census(node).largest_step <= largest_cheap_step);
}

Packed::Packed(const Array& array)
    : backend_(&array.backend()),
      shape_(array.shape()),
      type_(array.type()),
      by_hand_(array.storage->by_hand()) {}

std::optional<Packed> Packed::of(const Array& array) {
  if (!suits(array)) {
    return std::nullopt;
  }
  const GraphLock lock;
  const Node& node = array.storage->current();
  Packed packed(array);
  if (node.kind == Node::Kind::Constant) {
    const auto* bits = reinterpret_cast<const std::byte*>(node.bits.data());
    packed.bytes_ = {bits, bits + sizeof node.bits};
    packed.is_constant_ = true;
  } else if (node.home) {
    packed.bytes_ = {node.home->data(), node.home->data() + node.bytes()};
  } else {
    return std::nullopt;
  }
  return packed;
}

Array Packed::unpacked() const {
  return (is_constant_ ? full : upload)({*backend_, by_hand_}, type_, shape_, bytes_.data());
}

}  // namespace skr
