// Where data lives, and where code runs.
#pragma once

#include "builder.hpp"

namespace skr::cuf {

Memory memory_for(::cuf::DataAttribute attribute);

/// Nothing if it has no CUDA attribute of its own.
std::optional<Memory> memory_of_component(fir::RecordType type, StringRef component,
                                          const Unit& unit);

/// The address or descriptor that `value` is derived from in one step, or null.
Value source_of(Value value);

/// As component_key gives it.
std::string key_of(fir::RecordType type, StringRef component);

Value descriptor_of(Builder& builder, Value variable);

/// The memory that an address points into, or that a descriptor or its address describes.
Memory memory_of(Value value, const Unit& unit);

/// The name of the variable that `value` is a part of, in quotes.
std::string variable_name(Value value);

/// Whether it is the address of an allocatable's or a pointer's descriptor.
bool is_descriptor_address(Value value);

/// Whether it is an address or a descriptor of any sort.
bool designates(Value value);

/// Whether it is a named constant or a literal, which device code has a copy of.
bool is_constant(Value value);

bool is_array(Value value);

/// Whether a derived type has allocatable or pointer components, however deep.
bool has_descriptors(Type type);

/// Whether copying one of a derived type copies device memory.
bool has_device_components(Type type, const Unit& unit);

/// Of a dummy argument; null if the function is defined elsewhere.
hlfir::DeclareOp declaration_of(FuncOp function, unsigned position);

/// Whether it has any of them. A null declaration has none.
bool has_flag(hlfir::DeclareOp declaration, fir::FortranVariableFlagsEnum flags);

bool is_optional(Value variable);

/// On a kernel loop that stands for a `do concurrent`. It is the `else` of an `if` whose `then` is
/// the serial loop.
constexpr llvm::StringLiteral concurrent_attribute = "skerry.concurrent";

bool has_attribute(FuncOp function, ::cuf::ProcAttribute attribute);
bool is_kernel(FuncOp function);
bool is_pure(FuncOp function);

/// Whether it is in a kernel loop, or in a procedure that is meant for a device.
bool is_device_code(Operation* op);

}  // namespace skr::cuf
