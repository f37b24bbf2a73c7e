/* The work of statements.f90, through the C ABI. */
#include <skerry/skerry.h>
#include <stdio.h>
#include <stdlib.h>

static skr_array a, b, mask, result, flow;

static void ok(skr_status status) {
  if (status != SKR_OK) {
    fprintf(stderr, "%s\n", skr_last_error());
    exit(1);
  }
}

static void replace(skr_array* variable, skr_array value) {
  if (*variable != 0) {
    ok(skr_array_release(*variable));
  }
  *variable = value;
}

static void upload(skr_array* variable, int64_t side, const double* values) {
  skr_array made = 0;
  ok(skr_array_upload(SKR_F64, 2, (int64_t[]){side, side}, values, SKR_DEVICE_DEFAULT, &made));
  replace(variable, made);
}

static void apply_to(skr_array* variable, skr_op op, int32_t count, skr_array x, skr_array y) {
  skr_array made = 0;
  ok(skr_apply(op, count, (skr_array[]){x, y}, SKR_F64, &made));
  replace(variable, made);
}

void twin_set(int32_t side, const double* values, int32_t mask_side, const double* weights) {
  upload(&a, side, values);
  upload(&b, side, values);
  upload(&result, side, values);
  upload(&mask, mask_side, weights);
}

/* sqrt(a*a + b*b) - b/a */
void twin_expression(void) {
  skr_array left = 0;
  skr_array right = 0;
  apply_to(&left, SKR_OP_MULTIPLY, 2, a, a);
  apply_to(&right, SKR_OP_MULTIPLY, 2, b, b);
  apply_to(&left, SKR_OP_ADD, 2, left, right);
  apply_to(&left, SKR_OP_SQRT, 1, left, 0);
  apply_to(&right, SKR_OP_DIVIDE, 2, b, a);
  apply_to(&left, SKR_OP_SUBTRACT, 2, left, right);
  ok(skr_eval(left));
  ok(skr_array_release(right));
  replace(&result, left);
}

void twin_correlation(void) {
  const skr_convolve_options options = {.size = sizeof options, .mode = SKR_MODE_SAME};
  skr_array made = 0;
  ok(skr_correlate2d(a, mask, &options, &made));
  ok(skr_eval_later(made));
  replace(&result, made);
}

static void roll_to(skr_array* variable, int64_t shift, int64_t axis) {
  skr_array made = 0;
  ok(skr_roll(result, shift, axis, &made));
  replace(variable, made);
}

static void scale_to(skr_array* variable, skr_op op, skr_array x, double number) {
  skr_array scalar = 0;
  ok(skr_scalar(SKR_F64, &number, &scalar));
  apply_to(variable, op, 2, x, scalar);
  ok(skr_array_release(scalar));
}

/* flow = the four neighbours - 4*result; result = result + flow/8 */
void twin_step(void) {
  skr_array total = 0;
  skr_array term = 0;
  roll_to(&total, -1, 1);
  for (int i = 1; i < 4; ++i) {
    roll_to(&term, i % 2 == 0 ? -1 : 1, 1 - i / 2);
    apply_to(&total, SKR_OP_ADD, 2, total, term);
  }
  scale_to(&term, SKR_OP_MULTIPLY, result, 4);
  apply_to(&flow, SKR_OP_SUBTRACT, 2, total, term);
  ok(skr_array_release(total));
  ok(skr_eval_later(flow));
  scale_to(&term, SKR_OP_DIVIDE, flow, 8);
  apply_to(&result, SKR_OP_ADD, 2, result, term);
  ok(skr_array_release(term));
  ok(skr_eval_later(result));
}

double twin_total(void) {
  skr_array total = 0;
  double value = 0;
  ok(skr_reduce(SKR_REDUCE_SUM, result, SKR_F64, NULL, &total));
  ok(skr_array_download(total, &value, sizeof value));
  ok(skr_array_release(total));
  return value;
}
