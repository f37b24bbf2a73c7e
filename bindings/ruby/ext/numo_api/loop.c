/* na_ndloop and its kin, which call a gem's function over the elements of arrays on the host. */
#include <stdarg.h>

#include "loop_plan.h"

/* Copying this much is quicker than lending it. */
enum { MOST_COPIED_BYTES = 8 << 10 };

typedef struct Run {
  const Function* function;
  Plan plan;
  Loop loop;
  LoopArgument arguments[MOST_OPERANDS];
  VALUE holders[MOST_OPERANDS]; /* of the memory: each a loan, or a String that is a copy */
  int held;
} Run;

static VALUE holder_for(const Operand* operand) {
  const Header* header = header_of(operand->value);
  const VALUE type = rb_obj_class(operand->value);
  if (!operand->is_written && header->count * header->element_bytes <= MOST_COPIED_BYTES &&
      !RTEST(rb_class_inherited_p(type, numo_cBit)) &&
      !RTEST(rb_class_inherited_p(type, numo_cRObject))) {
    return rb_funcall(operand->value, rb_intern("to_binary"), 0);
  }
  return rb_funcall(numo_api, rb_intern("loop_loan"), 2, operand->value,
                    operand->is_written ? Qtrue : Qfalse);
}

static void prepare_argument(Run* run, int index, Walk* walks) {
  Plan* plan = &run->plan;
  const Operand* operand = &plan->operands[index];
  LoopArgument* argument = &run->arguments[index];
  *argument = (LoopArgument){.value = operand->value, .walks = walks};
  walks[0] = (Walk){0};
  if (!is_array(operand->value)) {
    return;
  }
  const VALUE holder = holder_for(operand);
  run->holders[run->held++] = holder;
  argument->data = RB_TYPE_P(holder, T_STRING) ? RSTRING_PTR(holder) : address_of(holder);
  const Header* header = header_of(operand->value);
  argument->element_size = header->element_bytes;
  if (plan->has_inner_axis) {
    argument->rank = 1;
    argument->extents = &plan->extents[plan->rank - 1];
    walks[0].step = operand->steps[plan->rank - 1];
    return;
  }
  argument->rank = operand->own_rank;
  argument->extents = header->extents + (header->rank - operand->own_rank);
  ssize_t step = argument->element_size;
  for (int axis = argument->rank - 1; axis >= 0; --axis) {
    walks[axis] = (Walk){.step = step};
    step *= (ssize_t)argument->extents[axis];
  }
}

static void go_through(Run* run, int axis) {
  const Plan* plan = &run->plan;
  if (axis == plan->rank - plan->has_inner_axis) {
    run->function->body(&run->loop);
    if (RTEST(run->loop.error_class)) {
      rb_raise(run->loop.error_class, "a native gem's loop failed");
    }
    return;
  }
  for (size_t index = 0; index < plan->extents[axis]; ++index) {
    go_through(run, axis + 1);
    for (int i = 0; i < plan->count; ++i) {
      run->arguments[i].walks[0].start += plan->operands[i].steps[axis];
    }
  }
  for (int i = 0; i < plan->count; ++i) {
    run->arguments[i].walks[0].start -=
        plan->operands[i].steps[axis] * (ssize_t)plan->extents[axis];
  }
}

static VALUE lend_and_run(VALUE argument) {
  Run* run = (Run*)argument;  // NOLINT(performance-no-int-to-ptr)
  Plan* plan = &run->plan;
  Walk walks[MOST_OPERANDS][MOST_AXES];
  size_t extents[MOST_AXES];
  for (int axis = 0; axis < MOST_AXES; ++axis) {
    extents[axis] = axis == 0 && plan->has_inner_axis ? plan->extents[plan->rank - 1] : 1;
  }
  /* The outputs come first, so that an input in the same array is lent the same memory. */
  for (int i = plan->count - 1; i >= 0; --i) {
    prepare_argument(run, i, walks[i]);
    run->loop.rank =
        run->arguments[i].rank > run->loop.rank ? run->arguments[i].rank : run->loop.rank;
  }
  run->loop.extents = extents;
  go_through(run, 0);
  return Qnil;
}

static VALUE release_one(VALUE loan) { return rb_funcall(loan, rb_intern("release"), 0); }

/* Writing a copy back may raise, and the other loans must end all the same. */
static VALUE release_all(VALUE argument) {
  Run* run = (Run*)argument;  // NOLINT(performance-no-int-to-ptr)
  while (run->held > 0) {
    const VALUE holder = run->holders[--run->held];
    if (!RB_TYPE_P(holder, T_STRING)) {
      return rb_ensure(release_one, holder, release_all, argument);
    }
  }
  return Qnil;
}

static VALUE outcome(const Function* function, VALUE results) {
  for (int i = 0; i < function->output_count && (function->flags & EXTRACTS) != 0; ++i) {
    rb_ary_store(results, i, rb_funcall(RARRAY_AREF(results, i), rb_intern("extract"), 0));
  }
  return function->output_count > 1 ? results : rb_ary_entry(results, 0);
}

static VALUE run_loop(const Function* function, void* context, long count, const VALUE* inputs) {
  Run run; /* An initialiser would clear kilobytes on each call. */
  run.function = function;
  run.held = 0;
  plan_loop(&run.plan, function, count, inputs);
  run.loop = (Loop){.argument_count = run.plan.count,
                    .arguments = run.arguments,
                    .option = run.plan.option,
                    .context = context,
                    .error_class = Qfalse};
  rb_ensure(lend_and_run, (VALUE)&run, release_all, (VALUE)&run);
  return outcome(function, run.plan.results);
}

NUMO_API VALUE na_ndloop4(Function* function, void* context, VALUE inputs) {
  Check_Type(inputs, T_ARRAY);
  const long count = RARRAY_LEN(inputs);
  VALUE buffer = 0;
  VALUE* copies = ALLOCV_N(VALUE, buffer, count);
  MEMCPY(copies, RARRAY_CONST_PTR(inputs), VALUE, count);
  const VALUE result = run_loop(function, context, count, copies);
  ALLOCV_END(buffer);
  return result;
}

NUMO_API VALUE na_ndloop2(Function* function, VALUE inputs) {
  return na_ndloop4(function, NULL, inputs);
}

static VALUE listed(int count, va_list values) {
  const VALUE list = rb_ary_new_capa(count);
  for (int i = 0; i < count; ++i) {
    rb_ary_push(list, va_arg(values, VALUE));
  }
  return list;
}

NUMO_API VALUE na_ndloop3(Function* function, void* context, int count, ...) {
  va_list values;
  va_start(values, count);
  const VALUE inputs = listed(count, values);
  va_end(values);
  return na_ndloop4(function, context, inputs);
}

NUMO_API VALUE na_ndloop(Function* function, int count, ...) {
  va_list values;
  va_start(values, count);
  const VALUE inputs = listed(count, values);
  va_end(values);
  return na_ndloop4(function, NULL, inputs);
}
