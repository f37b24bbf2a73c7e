/* Native::Loan: an object that owns a borrow of an array's memory. */
#pragma once

#include <ruby.h>

void define_loan(VALUE native);
