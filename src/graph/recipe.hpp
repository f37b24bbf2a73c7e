#pragma once

#include "plan/reduce_plan.hpp"

namespace skr {

/// How a pending node's value follows from its inputs, each of which is a view. It never changes.
struct Recipe {
  enum class Primitive : uint8_t {
    /// `op` of the inputs, which broadcast to the node's shape.
    Map,
    /// The inputs one after another along the axis `place`.
    Join,
    /// The first input, except in a box that has the second's shape and values, and starts at the
    /// position `place`.
    Patch,
    /// The elements at the first input's offsets from the start of the second.
    Gather,
    /// `reduction` along the last axis of the input.
    Reduce,
    /// The correlation that the node's `window` describes, of the first input with the masks that
    /// follow. Each output takes `place` products.
    Window,
    /// The transform that the node's `fourier` describes, of the input.
    Fft,
  };

  Primitive primitive = Primitive::Map;
  Op op = Op::copy;
  /// What the inputs' values are cast to.
  DType working = DType::F64;
  Reduction reduction = Reduction::Sum;
  /// These two are as in a ReducePlan.
  uint8_t source_bytes = 0;
  double divisor = 1;
  int64_t place = 0;

  DType result_type() const {
    const bool is_index = primitive == Primitive::Reduce && gives_index(reduction);
    return is_index ? DType::I64 : skr::result_type(op, working);
  }
  /// Whether it is the core of a pass, with formulas before and after it.
  bool is_core() const { return primitive == Primitive::Window || primitive == Primitive::Fft; }
  bool assembles() const { return primitive == Primitive::Join || primitive == Primitive::Patch; }
};

/// Why a pending node is to be evaluated by the next wait, though nothing has asked for its values.
enum class Hold : uint8_t {
  None,
  /// It is a reduction, a gather or a core. A pending reader stands in for it.
  Result,
  /// It is an array's first write, so it may be a temporary. A pass that computes it is enough.
  Write,
  /// It is the latest value of a variable, and is stored.
  Variable,
};

/// An estimate of the pending graph under a node, kept up as it grows.
struct Lineage {
  /// The pending nodes, with this one.
  int32_t size = 0;
  /// How many nodes fitted the last stencil pass that was cut from it, or 0.
  int16_t capacity = 0;
  /// The small patches since the last large one.
  uint8_t patches = 0;
  /// Somewhere in it, parts are put together or a part of a pending node is read.
  bool has_shifts = false;
  /// It has had a core in it.
  bool has_core = false;
};

}  // namespace skr
