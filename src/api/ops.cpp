#include <utility>

#include "api/objects.hpp"
#include "ops/elementwise.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

Op to_op(skr_op op) {
  if (op < 0 || op >= static_cast<skr_op>(public_op_count)) {
    fail(SKR_ERROR_ARGUMENT, "{} is not an operation", op);
  }
  return static_cast<Op>(op);
}

SmallVector<Array, 3> to_operands(Op op, int32_t count, const skr_array* handles) {
  const OpInfo& info = info_of(op);
  if (std::cmp_not_equal(count, info.arity)) {
    fail(SKR_ERROR_ARGUMENT, "{} takes {} operands, not {}", info.name, info.arity, count);
  }
  SmallVector<Array, 3> operands;
  for (const skr_array handle : to_span(count, handles, "operands")) {
    Arrays::inspect(handle, [&](const Array& operand) { operands.emplace_back(operand); });
  }
  return operands;
}

}  // namespace

skr_status skr_apply(skr_op op, int32_t count, const skr_array* operands, skr_dtype dtype,
                     skr_array* result) {
  return returning_array(result, [&] {
    return apply(runtime(), to_op(op), to_dtype(dtype), to_operands(to_op(op), count, operands));
  });
}

skr_status skr_apply_into(skr_op op, int32_t count, const skr_array* operands, skr_dtype dtype,
                          skr_array target) {
  return guarded([&] {
    apply_into(runtime(), to_op(op), to_dtype(dtype), to_operands(to_op(op), count, operands),
               Arrays::get(target));
  });
}

skr_status skr_op_count(int32_t* count) {
  return guarded([&] { required(count, "count") = public_op_count; });
}

skr_status skr_op_describe(skr_op op, skr_op_info* info) {
  return guarded([&] {
    const OpInfo& row = info_of(to_op(op));
    const auto gives = [&](OpInfo::Result result) { return row.result == result ? 1 : 0; };
    // C++ programs compare `dtypes` with the two floats' bits, so it has no complex one.
    fill(info,
         {0, row.name, static_cast<int32_t>(row.arity), gives(OpInfo::Result::Bool),
          static_cast<uint64_t>(row.types) & static_cast<uint64_t>(Types::Ordered),
          contains(row.types, DType::CF64) ? 1 : 0, gives(OpInfo::Result::Part),
          gives(OpInfo::Result::Joined), 0},
         "info", offsetof(skr_op_info, takes_complex));
  });
}
