#pragma once

#include "builder.hpp"

namespace skr::cuf {

bool is_inside(Value value, Operation* construct);

bool is_pure_function_call(Operation* op);

/// Whether the two are the same value, or are computed in the same way from the same variables.
bool is_same_expression(Value a, Value b);

/// Whether `op` runs whenever the body of `construct` does, inner loops apart.
bool is_unconditional(Operation* op, Operation* construct);

/// Replaces the values with equal ones from before `construct`, if all are the same throughout it.
bool hoist_values(Operation* construct, llvm::MutableArrayRef<Value> values, const Unit& unit);

/// Moves out of `construct` the references to components of host structures, such as `grid%u`,
/// that are the same throughout it, and leaves one of each.
void hoist_components(Operation* construct, const Unit& unit);

}  // namespace skr::cuf
