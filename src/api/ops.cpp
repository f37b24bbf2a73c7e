#include <utility>

#include "api/objects.hpp"
#include "array/elementwise.hpp"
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

class Operands {
 public:
  Operands(Op op, int32_t count, const skr_array* handles) : count_(info_of(op).arity) {
    if (std::cmp_not_equal(count, count_)) {
      fail(SKR_ERROR_ARGUMENT, "{} takes {} operands, not {}", info_of(op).name, count_, count);
    }
    required(handles, "operands");
    for (size_t i = 0; i < count_; ++i) {
      arrays_[i] = Arrays::get(handles[i]);
    }
  }

  std::span<const Array> get() const { return {arrays_.data(), count_}; }

 private:
  std::array<Array, 3> arrays_;
  size_t count_;
};

}  // namespace

skr_status skr_apply(skr_op op, int32_t count, const skr_array* operands, skr_dtype dtype,
                     skr_array* result) {
  return returning_array(result, [&] {
    return apply(runtime(), to_op(op), to_dtype(dtype), Operands(to_op(op), count, operands).get());
  });
}

skr_status skr_apply_into(skr_op op, int32_t count, const skr_array* operands, skr_dtype dtype,
                          skr_array target) {
  return guarded([&] {
    apply_into(runtime(), to_op(op), to_dtype(dtype), Operands(to_op(op), count, operands).get(),
               Arrays::get(target));
  });
}

skr_status skr_op_count(int32_t* count) {
  return guarded([&] { required(count, "count") = public_op_count; });
}

skr_status skr_op_describe(skr_op op, skr_op_info* info) {
  return guarded([&] {
    const OpInfo& row = info_of(to_op(op));
    fill(info,
         {0, row.name, static_cast<int32_t>(row.arity), row.result == OpInfo::Result::Bool ? 1 : 0,
          static_cast<uint64_t>(row.types)},
         "info");
  });
}
