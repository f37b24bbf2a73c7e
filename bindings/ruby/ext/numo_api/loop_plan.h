/* Works out a gem's loop: casts and broadcasts the inputs, makes the outputs, and finds each
 * argument's steps. Every argument will be lent in row-major order. */
#pragma once

#include "abi.h"

enum { MOST_OPERANDS = 24 };

typedef struct Operand {
  VALUE value; /* what is lent: an input, an output, or a view of one with its axes reordered */
  bool is_written;
  int own_rank; /* of the axes that the function goes through */
  ssize_t steps[MOST_AXES];
} Operand;

/* It must be on the stack, where the GC finds its objects. */
typedef struct Plan {
  int rank;
  size_t extents[MOST_AXES];
  /* The function goes through the last axis. If it reduces, all the reduced axes are that one. */
  bool has_inner_axis;
  int count;
  Operand operands[MOST_OPERANDS];
  VALUE option;
  VALUE results; /* an Array */
} Plan;

void plan_loop(Plan* plan, const Function* function, long count, const VALUE* inputs);
