#include "loop_plan.h"

typedef struct Planning {
  Plan* plan;
  const Function* function;
  const VALUE* inputs;
  int input_count; /* of those that aren't settings */
  VALUE reduced;
} Planning;

static Operand* add_operand(Plan* plan, VALUE value, bool is_written, int own_rank) {
  if (plan->count == MOST_OPERANDS) {
    rb_raise(rb_eArgError, "a native loop may have %d arrays at most", MOST_OPERANDS);
  }
  Operand* operand = &plan->operands[plan->count++];
  operand->value = value;
  operand->is_written = is_written;
  operand->own_rank = is_array(value) ? own_rank : 0;
  return operand;
}

/* How many of its axes the loop goes through. */
static int outer_rank(const Operand* operand) {
  return is_array(operand->value) ? header_of(operand->value)->rank - operand->own_rank : 0;
}

static void take_inputs(Planning* planning) {
  for (int i = 0; i < planning->function->input_count; ++i) {
    const InputRule rule = planning->function->inputs[i];
    VALUE value = planning->inputs[i];
    if (SYMBOL_P(rule.type)) {
      planning->reduced = rule.type == sym_reduce ? value : planning->reduced;
      planning->plan->option = rule.type == sym_option ? value : planning->plan->option;
      continue;
    }
    if (RB_TYPE_P(rule.type, T_CLASS) && rb_obj_class(value) != rule.type) {
      value = rb_funcall(rule.type, rb_intern("cast"), 1, value);
    }
    if (outer_rank(add_operand(planning->plan, value, rule.type == Qtrue, rule.rank)) < 0) {
      rb_raise(nary_eDimensionError, "the array needs %d axes or more, but has %d", rule.rank,
               header_of(value)->rank);
    }
  }
  planning->input_count = planning->plan->count;
}

static void broadcast_inputs(Plan* plan) {
  plan->rank = 0;
  for (int i = 0; i < plan->count; ++i) {
    const int rank = outer_rank(&plan->operands[i]);
    while (plan->rank < rank) {
      plan->extents[plan->rank++] = 1;
    }
  }
  for (int i = 0; i < plan->count; ++i) {
    const int rank = outer_rank(&plan->operands[i]);
    for (int axis = 0; axis < rank; ++axis) {
      const size_t extent = header_of(plan->operands[i].value)->extents[axis];
      size_t* common = &plan->extents[plan->rank - rank + axis];
      if (extent != 1 && *common != 1 && extent != *common) {
        rb_raise(nary_eShapeError, "extents %zu and %zu don't broadcast, on axis %d", *common,
                 extent, plan->rank - rank + axis);
      }
      *common = extent == 1 ? *common : extent;
    }
  }
}

static bool has(const Planning* planning, unsigned flag) {
  return (planning->function->flags & flag) != 0;
}

static VALUE output_class(const Planning* planning, VALUE type) {
  if (!FIXNUM_P(type)) {
    return type;
  }
  const int input = FIX2INT(type);
  if (input < 0 || input >= planning->function->input_count) {
    rb_raise(rb_eArgError, "a native loop's output takes its type from input %d, which it lacks",
             input);
  }
  const VALUE declared = planning->function->inputs[input].type;
  return RB_TYPE_P(declared, T_CLASS) ? declared : rb_obj_class(planning->inputs[input]);
}

/* The first input that is marked to take such a result, or nil. */
static VALUE marked_input(const Planning* planning, VALUE type, int rank, const size_t* extents) {
  for (int i = 0; i < planning->input_count; ++i) {
    const VALUE value = planning->plan->operands[i].value;
    const Header* header = rb_obj_class(value) == type ? header_of(value) : NULL;
    if (header != NULL && (header->marks & MARK_INPLACE) != 0 && header->rank == rank &&
        memcmp(header->extents, extents, (size_t)rank * sizeof *extents) == 0) {
      return value;
    }
  }
  return Qnil;
}

/* The loop sees a reduced axis with an extent of 1, whether or not the result keeps it. */
static void add_output(const Planning* planning, int index) {
  Plan* plan = planning->plan;
  const OutputRule rule = planning->function->outputs[index];
  if (plan->rank + rule.rank > MOST_AXES) {
    rb_raise(nary_eDimensionError, "the result would have over %d axes", MOST_AXES);
  }
  size_t seen[MOST_AXES];
  size_t kept[MOST_AXES];
  int kept_rank = 0;
  const int rank = plan->rank + rule.rank;
  for (int axis = 0; axis < rank; ++axis) {
    const bool is_own = axis >= plan->rank;
    const bool is_reduced =
        !is_own && !has(planning, CUMULATES) && nary_test_reduce(planning->reduced, axis);
    seen[axis] = is_reduced ? 1 : is_own ? rule.extents[axis - plan->rank] : plan->extents[axis];
    if (!is_reduced || has(planning, KEEPS_AXES)) {
      kept[kept_rank++] = seen[axis];
    }
  }
  const VALUE type = output_class(planning, rule.type);
  VALUE result = index == 0 && has(planning, MAY_WORK_IN_PLACE)
                     ? marked_input(planning, type, kept_rank, kept)
                     : Qnil;
  result = NIL_P(result) ? nary_new(type, kept_rank, kept) : result;
  rb_ary_push(plan->results, result);
  if (kept_rank != rank) {
    result = rb_funcall(rb_funcall(result, rb_intern("view"), 0), rb_intern("reshape!"), 1,
                        list_of(rank, seen));
  }
  add_operand(plan, result, true, rule.rank);
}

/* The input of an `init` setting fills the output whose number is its rank. */
static void initialize_outputs(const Planning* planning) {
  for (int i = 0; i < planning->function->input_count; ++i) {
    const InputRule rule = planning->function->inputs[i];
    if (rule.type == sym_init) {
      nary_store(rb_ary_entry(planning->plan->results, rule.rank), planning->inputs[i]);
    }
  }
}

/* Moves the reduced axes to the end of every operand, and returns how many they are. The inputs are
 * broadcast, so that one step goes through all those axes. */
static int move_reduced_last(const Planning* planning) {
  Plan* plan = planning->plan;
  size_t order[MOST_AXES];
  int placed = 0;
  int kept = 0;
  for (int reduced = 0; reduced <= 1; ++reduced) {
    kept = placed;
    for (int axis = 0; axis < plan->rank; ++axis) {
      if (nary_test_reduce(planning->reduced, axis) == reduced) {
        order[placed++] = (size_t)axis;
      }
    }
  }
  const VALUE shape = list_of(plan->rank, plan->extents);
  for (int i = 0; i < plan->count; ++i) {
    Operand* operand = &plan->operands[i];
    if (is_array(operand->value) && plan->rank > 0) {
      operand->value =
          rb_funcall(numo_api, rb_intern("reordered"), 3, operand->value,
                     i < planning->input_count ? shape : Qnil, list_of(plan->rank, order));
    }
  }
  for (int axis = 0; axis < plan->rank; ++axis) {
    plan->extents[axis] = NUM2SIZET(RARRAY_AREF(shape, (long)order[axis]));
  }
  return plan->rank - kept;
}

static void find_steps(const Plan* plan, Operand* operand) {
  MEMZERO(operand->steps, ssize_t, plan->rank);
  if (!is_array(operand->value)) {
    return;
  }
  const Header* header = header_of(operand->value);
  const int outer = outer_rank(operand);
  size_t step = header->element_bytes;
  for (int axis = header->rank - 1; axis >= 0; --axis) {
    if (axis < outer && header->extents[axis] != 1) {
      operand->steps[plan->rank - outer + axis] = (ssize_t)step;
    }
    step *= header->extents[axis];
  }
}

/* Makes the last two axes one, if every operand steps evenly through both. */
static bool join_last_axes(Plan* plan) {
  const int last = plan->rank - 1;
  const size_t inner = plan->extents[last];
  for (int i = 0; i < plan->count && inner != 1 && plan->extents[last - 1] != 1; ++i) {
    const ssize_t* steps = plan->operands[i].steps;
    if (steps[last - 1] != steps[last] * (ssize_t)inner) {
      return false;
    }
  }
  for (int i = 0; i < plan->count && inner != 1; ++i) {
    plan->operands[i].steps[last - 1] = plan->operands[i].steps[last];
  }
  plan->extents[last - 1] *= inner;
  plan->rank = last;
  return true;
}

void plan_loop(Plan* plan, const Function* function, long count, const VALUE* inputs) {
  if (count != function->input_count) {
    rb_raise(rb_eArgError, "a native loop of %d inputs was given %ld", function->input_count,
             count);
  }
  plan->count = 0;
  plan->option = Qnil;
  plan->results = rb_ary_new_capa(function->output_count);
  Planning planning = {plan, function, inputs, 0, Qnil};
  take_inputs(&planning);
  broadcast_inputs(plan);
  for (int i = 0; i < function->output_count; ++i) {
    add_output(&planning, i);
  }
  initialize_outputs(&planning);

  const bool reduces = RTEST(planning.reduced) && has(&planning, RUNS_REDUCED_AXES);
  int joined = reduces ? move_reduced_last(&planning) : plan->rank;
  plan->has_inner_axis = joined > 0 && (reduces || has(&planning, RUNS_LAST_AXIS));
  for (int i = 0; i < plan->count; ++i) {
    if (plan->has_inner_axis && plan->operands[i].own_rank > 0) {
      rb_raise(rb_eArgError, "a native loop can't take both a run of elements and whole axes");
    }
    find_steps(plan, &plan->operands[i]);
  }
  while (plan->has_inner_axis && joined > 1 && join_last_axes(plan)) {
    --joined;
  }
}
