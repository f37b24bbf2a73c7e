// From one use of a pending node to the uses of its inputs, for each primitive.
#include <algorithm>
#include <bit>

#include "schedule/fuser.hpp"

namespace skr {
namespace {

using Primitive = Recipe::Primitive;

/// An input as a view with the node's shape.
Layout spread(const Node& node, size_t input) {
  const Layout& view = node.inputs()[input].view;
  return {node.shape, view.strides_in(node.shape), view.offset};
}

/// Where an input of a Join or a Patch lies in the node.
Box place_of(const Node& node, size_t input) {
  Box box = Box::all(node.inputs()[input].view.shape);
  if (node.recipe.primitive == Primitive::Patch) {
    box.low = input == 0 ? box.low : index_at(node.recipe.place, node.shape);
    return box;
  }
  const auto axis = static_cast<size_t>(node.recipe.place);
  for (const Node::Input& earlier : node.inputs().first(input)) {
    box.low[axis] += earlier.view.shape[axis];
  }
  return box;
}

}  // namespace

void Fuser::expand(int32_t item, Use use) {
  const Item& found = graph_[item];
  const Node& node = *found.node;
  const Primitive primitive = node.recipe.primitive;
  if (primitive == Primitive::Reduce) {
    return expand_reduce(item, use);
  }
  const bool can_fetch = job_.form != Job::Form::Stencil;
  if (node.recipe.assembles()) {
    if (expand_parts(found, use) || finer_) {
      return;
    }
    // Each element is computed from every part, and in a time loop that multiplies at each step.
    constexpr int32_t dearest_picked = 64;
    constexpr size_t most_nodes_around = 48;
    if (!can_fetch || 64 * work_of(use) > static_cast<double>(node.count) ||
        found.cost > dearest_picked || graph_.open().size() > most_nodes_around) {
      return obstruct(item,
                      "it is put together from parts, and is read in an order that mixes them");
    }
    return pick_from_parts(found, position_of(use), use);
  }
  if (primitive == Primitive::Gather && !can_fetch) {
    return obstruct(item, "it is a gather, and a stencil reads it");
  }
  if (!use.position && (expand_map(found, use) || finer_)) {
    return;
  }
  // Finding each element by division pays only if that leaves most of them out.
  const bool is_sparse = 4 * work_of(use) <= static_cast<double>(node.count);
  if (!can_fetch || (!is_sparse && has_room_for(node))) {
    return obstruct(item, use.position ? "a gather reads much of it"
                                       : "it is read in an order that strides can't follow");
  }
  use.position = position_of(use);
  expand_map(found, use);
}

/// Counting from the node's first element.
Fuser::Value Fuser::position_of(const Use& use) {
  std::optional<Value> position = use.position;
  if (!position) {
    const int64_t start = start_of(use.view.strides, use.box);
    const uint16_t counter = program_.add_operand(DType::I64, use.view.strides, start);
    position =
        program_.add({Step::Kind::Count, Op::copy, DType::I64, DType::I64, {counter}, use.box});
  }
  return program_.arithmetic_with(Op::add, *position, use.view.offset, use.box);
}

std::optional<Layout> Fuser::view_through(const Node& node, size_t input, const Use& use) {
  const Layout& view = node.inputs()[input].view;
  if (view.shape == node.shape && (node.inputs()[input].is_whole || view.is_dense())) {
    return Layout{use.view.shape, use.view.strides, use.view.offset + view.offset};
  }
  if (use.view.shape == node.shape && use.view.is_dense()) {
    return spread(node, input);
  }
  const Layout inner = spread(node, input);
  std::optional<Layout> composed = compose(use.view, inner);
  if (!composed && may_split_ && use.box == 0) {
    finer_ = finer_shape(use.view, merge_axes(inner).shape);
  }
  return composed;
}

/// An input's value at a computed position of the node.
Fuser::Value Fuser::input_at(const Item& item, size_t input, Value position, uint16_t box) {
  const Layout& view = item.node->inputs()[input].view;
  const Layout runs = merge_axes(spread(*item.node, input));
  std::optional<Value> offset;
  for (size_t axis = runs.rank(); axis-- > 0;) {
    Value term = position;
    if (axis > 0) {
      term = program_.arithmetic_with(Op::remainder, position, runs.shape[axis], box);
      position = program_.arithmetic_with(Op::divide, position, runs.shape[axis], box);
    }
    if (runs.strides[axis] != 1) {
      term = program_.arithmetic_with(Op::multiply, term, runs.strides[axis], box);
    }
    offset = offset ? program_.arithmetic(Op::add, *offset, term, box) : term;
  }
  return request(item.inputs[input], view, box, offset);
}

/// For a Map or a Gather. A use's position counts from the node's first element here.
bool Fuser::expand_map(const Item& item, const Use& use) {
  const Node& node = *item.node;
  const Recipe& recipe = node.recipe;
  const bool gathers = recipe.primitive == Primitive::Gather;
  const size_t count = gathers ? 1 : node.inputs().size();
  const auto is_constant = [&](size_t k) {
    return graph_[item.inputs[k]].kind == Node::Kind::Constant;
  };
  std::array<Layout, Node::most_inputs> views;
  for (size_t k = 0; k < count && !use.position; ++k) {
    if (!is_constant(k)) {
      std::optional<Layout> view = view_through(node, k, use);
      if (!view) {
        return false;
      }
      views[k] = std::move(*view);
    }
  }
  Step step{Step::Kind::Apply, recipe.op, node.type, recipe.working, {}, use.box};
  for (size_t k = 0; k < count; ++k) {
    const Value value = use.position && !is_constant(k)
                            ? input_at(item, k, *use.position, use.box)
                            : request(item.inputs[k], std::move(views[k]), use.box);
    const DType wanted = gathers ? DType::I64 : operand_type(recipe.op, recipe.working, k);
    step.arguments[k] = program_.cast(value, node.inputs()[k].node->type, wanted, use.box);
  }
  if (gathers) {
    step.arguments[0] = request(item.inputs[1], node.inputs()[1].view, use.box, step.arguments[0]);
  }
  program_.define(use.value, step);
  return true;
}

/// For a Join or a Patch. Each input is read only at the positions that fall in it.
bool Fuser::expand_parts(const Item& item, const Use& use) {
  const Node& node = *item.node;
  const std::optional<IndexMap> map =
      use.position ? std::nullopt : IndexMap::of(use.view, node.shape);
  if (!map) {
    if (may_split_ && use.box == 0 && !use.position) {
      finer_ = finer_shape(use.view, node.shape);
    }
    return false;
  }
  struct Part {
    size_t input;
    Box place;
    Box positions;
  };
  SmallVector<Part, Node::most_inputs> parts;
  for (size_t k = 0; k < node.inputs().size(); ++k) {
    Box place = place_of(node, k);
    std::optional<Box> positions = map->positions_in(place);
    if (!positions) {
      return false;
    }
    if (positions->extent == use.view.shape) {
      parts.clear();  // this one covers those before it
    }
    if (element_count(positions->extent) > 0) {
      parts.push_back({k, std::move(place), std::move(*positions)});
    }
  }
  const Box domain = program_.box(use.box);
  std::optional<Value> result;
  for (auto& [k, place, positions] : parts) {
    const Source& input = node.inputs()[k];
    const int64_t origin =
        input.view.offset - part_of({node.shape, input.view.strides}, place).offset;
    Layout view = part_of(map->through(input.view.strides, origin), positions);
    std::ranges::transform(positions.low, domain.low, positions.low.begin(), std::plus());
    const uint16_t box = program_.number_of(positions);
    const Value value = program_.cast(request(item.inputs[k], std::move(view), box),
                                      input.node->type, node.type, box);
    result = !result ? value
                     : program_.add({Step::Kind::Choose,
                                     Op::copy,
                                     node.type,
                                     node.type,
                                     {value, *result, box},
                                     use.box});
  }
  // No part covers an empty view.
  program_.equate(use.value, result ? *result : program_.scalar(node.type, {}));
  return true;
}

/// For a Join or a Patch at computed positions. Each part is read at its nearest element, and the
/// last that holds the position is chosen.
void Fuser::pick_from_parts(const Item& item, Value position, const Use& use) {
  const Node& node = *item.node;
  const uint16_t box = use.box;
  const auto apply = [&](Op op, DType type, DType working, std::array<Value, 3> arguments) {
    return program_.add({Step::Kind::Apply, op, type, working, arguments, box});
  };
  SmallVector<Value, 4> index(node.shape.size(), position);
  for (size_t axis = index.size(); axis-- > 1;) {
    index[axis - 1] = program_.arithmetic_with(Op::divide, index[axis], node.shape[axis], box);
    index[axis] = program_.arithmetic_with(Op::remainder, index[axis], node.shape[axis], box);
  }
  Value result = 0;
  for (size_t k = 0; k < node.inputs().size(); ++k) {
    const Source& input = node.inputs()[k];
    const Box place = place_of(node, k);
    Value offset = program_.scalar(DType::I64, {});
    std::optional<Value> holds;
    for (size_t axis = 0; axis < index.size(); ++axis) {
      Value nearest = index[axis];
      if (place.extent[axis] < node.shape[axis]) {
        const Value within = program_.arithmetic_with(Op::subtract, nearest, place.low[axis], box);
        nearest = program_.arithmetic_with(Op::maximum, within, 0, box);
        nearest = program_.arithmetic_with(Op::minimum, nearest, place.extent[axis] - 1, box);
        const Value fits = apply(Op::equal, DType::Bool, DType::I64, {nearest, within});
        holds = holds ? apply(Op::bit_and, DType::Bool, DType::Bool, {*holds, fits}) : fits;
      }
      const Value term =
          program_.arithmetic_with(Op::multiply, nearest, input.view.strides[axis], box);
      offset = program_.arithmetic(Op::add, offset, term, box);
    }
    const Value value = program_.cast(request(item.inputs[k], input.view, box, offset),
                                      input.node->type, node.type, box);
    result =
        k > 0 && holds ? apply(Op::select, node.type, node.type, {*holds, value, result}) : value;
  }
  program_.equate(use.value, result);
}

void Fuser::expand_reduce(int32_t item, const Use& use) {
  const Node& node = *graph_[item].node;
  const Recipe& recipe = node.recipe;
  const Source& input = node.inputs()[0];
  Layout rows = input.view;
  rows.shape.back() = 1;
  std::optional<Layout> view;
  if (!use.position && use.box == 0 && use.view.strides.back() == 0 &&
      input.view.shape.back() == job_.shape.back()) {
    view = compose(use.view, rows);
  }
  if (!view) {
    return obstruct(item, "it is a reduction, and is read across the rows of the next pass");
  }
  if (is_inexact(recipe.working)) {
    if (draft_.source_bytes != 0 && draft_.source_bytes != recipe.source_bytes) {
      return obstruct(item, "it adds in another order than a later reduction, of a different type");
    }
    draft_.source_bytes = recipe.source_bytes;
  }
  view->strides.back() = input.view.strides.back();
  const Value value = program_.cast(request(graph_[item].inputs[0], std::move(*view), 0),
                                    input.node->type, recipe.working, 0);
  const auto divisor = static_cast<uint16_t>(draft_.expression.scalars.size());
  draft_.expression.scalars.push_back(std::bit_cast<uint64_t>(recipe.divisor));
  const std::array arguments{value, static_cast<uint16_t>(recipe.reduction), divisor};
  program_.define(use.value, {Step::Kind::Reduce, Op::copy, node.type, recipe.working, arguments});
}

}  // namespace skr
