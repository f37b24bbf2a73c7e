#include "ops/elementwise.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "ops/view.hpp"
#include "plan/portable/numbers.hpp"
#include "schedule/growth.hpp"
#include "schedule/walk.hpp"
#include "schedule/write.hpp"

namespace skr {
namespace {

Dims check_operands(Op op, DType working, std::span<const Array> operands) {
  const OpInfo& info = info_of(op);
  if (!contains(info.types, working)) {
    fail(SKR_ERROR_TYPE, "{} isn't defined for {}", info.name, name_of(working));
  }
  for (size_t k = 0; k < operands.size(); ++k) {
    require_cast(operands[k].type(), operand_type(op, working, k));
  }
  Dims shape = operands[0].shape();
  for (const Array& operand : operands.subspan(1)) {
    if (!operand.shape().empty() && operand.shape() != shape) {
      shape = broadcast_shapes(shape, operand.shape());
      check_shape(shape, working);
    }
  }
  return shape;
}

/// Under the GraphLock.
bool is_scalar_two(const Node& node) {
  return node.kind == Node::Kind::Constant && node.shape.empty() &&
         with_type(node.type, [&](auto value) {
           std::memcpy(&value, node.bits.data(), sizeof value);
           const auto [re, im] = portable::cast<portable::cf64>(value);
           return re == 2 && im == 0;
         });
}

/// An integer scalar as `type`, so that no pass casts it for each element. Any other node is given
/// back: the devices' casts of a NaN may differ. Under the GraphLock.
NodePtr precast(NodePtr node, DType type) {
  if (node->kind != Node::Kind::Constant || node->type == type || !node->shape.empty() ||
      !is_integer(node->type)) [[likely]] {
    return node;
  }
  ScalarBits bits{};
  with_real(node->type, [&](auto value) {
    std::memcpy(&value, node->bits.data(), sizeof value);
    with_type(type, [&]<class T>(T) {
      const T result = portable::cast<T>(value);
      std::memcpy(bits.data(), &result, sizeof result);
    });
  });
  return make_constant(node->backend, type, {}, bits);
}

/// Under the GraphLock.
NodePtr build(Backend& backend, Op op, DType working, const Dims& shape,
              std::span<const Array> operands) {
  if (op == Op::pow && is_scalar_two(*operands[1].storage->node())) {
    op = Op::square;
  }
  NodePtr node = start_pending(backend, {.op = op, .working = working}, shape);
  for (size_t k = 0; k < info_of(op).arity; ++k) {
    node->add_input(precast(operands[k].storage->node(), operand_type(op, working, k)),
                    operands[k].view);
  }
  return node;
}

/// The operands with copies for those in borrowed memory, if that is far less than the `count`
/// elements of a result that would otherwise have to be computed at once. If not, it gives none.
std::vector<Array> with_snapshots(std::span<const Array> operands, int64_t count) {
  const auto is_large = [&](const Array& operand) {
    return operand.is_lent() && distinct_part(operand.view).count() > count / 8;
  };
  constexpr int64_t fewest_worth_a_pass = 1 << 14;
  if (count < fewest_worth_a_pass || std::ranges::none_of(operands, &Array::is_lent) ||
      std::ranges::any_of(operands, is_large)) {
    return {};
  }
  std::vector<Array> copies(operands.begin(), operands.end());
  for (Array& copy : copies) {
    if (!copy.is_lent()) {
      continue;
    }
    const Array lent = copy;
    const Place place{lent.backend(), lent.storage->by_hand()};
    const Layout part = distinct_part(lent.view);
    if (const Source all = whole(lent.storage->node()); all.node->count <= 2 * part.count()) {
      const Array snapshot = copy_to(place, {lent.storage, all.view}, lent.type());
      for (Array& other : copies) {
        other.storage = other.storage == lent.storage ? snapshot.storage : other.storage;
      }
    } else {
      copy = broadcast(copy_to(place, {lent.storage, part}, lent.type()), lent.shape());
    }
  }
  return copies;
}

}  // namespace

Array apply(Backends& backends, Op op, DType working, std::span<const Array> operands) {
  const Dims shape = check_operands(op, working, operands);
  const Place place = place_op(backends, operands, element_count(shape));
  NodePtr node;
  bool can_wait = false;
  {
    const GraphLock lock;
    node = build(place.backend, op, working, shape, operands);
    can_wait = is_within_limits(*node);
  }
  if (!can_wait) {
    if (const std::vector<Array> copies = with_snapshots(operands, node->count); !copies.empty()) {
      const GraphLock lock;
      node = build(place.backend, op, working, shape, copies);
    }
    limit_growth(node);
  }
  return Array::of(std::move(node), place.by_hand);
}

void apply_into(Backends& backends, Op op, DType working, std::span<const Array> operands,
                const Array& target) {
  const Dims shape = check_operands(op, working, operands);
  const Place place = place_op(backends, operands, element_count(shape));
  note_step({&target, 1});
  const std::scoped_lock writing(target.storage->write_mutex());
  NodePtr node;
  {
    const GraphLock lock;
    node = build(place.backend, op, working, shape, operands);
  }
  write(target, whole(std::move(node)));
}

Array copy_to(const Place& place, const Array& array, DType type) {
  array.backend().device().require_usable();
  NodePtr node = make_copy(place.backend, type, array.source());
  limit_growth(node);
  return Array::of(std::move(node), place.by_hand);
}

Array copy_as(Backends& backends, const Array& array, DType type) {
  return apply(backends, Op::copy, type, {array});
}

Array dense(const Place& place, const Array& array, DType type) {
  return array.view.is_dense() && array.type() == type ? array : copy_to(place, array, type);
}

Array dense_row(const Place& place, const Array& array, DType type) {
  return reshape(dense(place, array, type), {array.view.count()});
}

}  // namespace skr
