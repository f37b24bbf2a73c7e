// What a loop does with the variables that it uses.
#pragma once

#include "builder.hpp"

namespace skr::cuf {

/// One operation's use of a variable's data, or of a part of it.
struct Access {
  Operation* op;
  Value part;
  bool reads;
  bool writes;  ///< for certain, or as far as a callee's intent shows
  bool is_call = false;
  bool may_write = false;
};

/// Those inside `construct`, in the order of the source. An inquiry such as `size` is none.
SmallVector<Access> accesses_to(Value variable, Operation* construct, const Unit& unit);

/// Whether `value` can differ with `index`, as far as the code in `loop` shows.
bool depends_on(Value value, Value index, Operation* loop);

/// Whether anything but `loop` might read what the loop leaves in the variable.
bool is_read_after(Value variable, Operation* loop, const Unit& unit);

}  // namespace skr::cuf
