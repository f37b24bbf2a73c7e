// The host's side of `print` and `stop` in device code.
#pragma once

#include "kernel_abi.hpp"

namespace skr::cuf {

/// It is in memory that both sides can use. One that isn't `for_printing` has room only for a
/// `stop`.
Mailbox& mailbox(bool for_printing);

/// Call it before launching a kernel that may print.
void expect_messages();
bool messages_are_due();

/// Prints what has come, and ends the program if a kernel stopped. No kernel may be running.
void deliver_messages();

}  // namespace skr::cuf
