#include "exchange/loan.h"

#include "arrays/exclusion.h"
#include "arrays/narray.h"
#include "base/errors.h"

typedef struct Loan {
  skr_borrow borrow; /* 0 once released */
  void* data;
  VALUE array;
  bool writes;
  bool on_host;
  bool is_tied; /* the array's owner keeps it alive */
} Loan;

static VALUE loan_class;

static void loan_mark(void* loan) { rb_gc_mark(((Loan*)loan)->array); }

/* The array may have been freed in the same sweep. */
static void loan_free(void* pointer) {
  const Loan* loan = pointer;
  if (loan->borrow != 0) {
    ignore_status(skr_borrow_release(loan->borrow));
  }
  ruby_xfree(pointer);
}

static const rb_data_type_t loan_type = {
    .wrap_struct_name = "Skerry::Native::Loan",
    .function = {.dmark = loan_mark, .dfree = loan_free},
    .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED,
};

typedef struct Lending {
  Loan* loan;
  NArray* array;
} Lending;

static skr_status lend(void* context) {
  const Lending* lending = context;
  Loan* loan = lending->loan;
  const skr_status status = (loan->on_host ? skr_array_borrow_host : skr_array_borrow)(
      lending->array->handle, loan->writes, &loan->data, &loan->borrow);
  if (status == SKR_OK && loan->writes) {
    atomic_fetch_add(&narray_owner(lending->array)->outside_writers, 1);
  }
  return status == SKR_ERROR_NOT_SUPPORTED ? SKR_OK : status;
}

/* Native.lend(array, writes, on_host) is nil unless the elements lie there in row-major order. */
static VALUE native_lend(VALUE native, VALUE value, VALUE writes, VALUE on_host) {
  (void)native;
  NArray* array = narray_of(value);
  if (RTEST(writes)) {
    narray_check_writable(value);
  }
  if (!narray_is_row_major(array)) {
    return Qnil;
  }
  Loan* loan = NULL;
  const VALUE object = TypedData_Make_Struct(loan_class, Loan, &loan_type, loan);
  RB_OBJ_WRITE(object, &loan->array, value);
  loan->writes = RTEST(writes);
  loan->on_host = RTEST(on_host);
  Lending lending = {loan, array};
  if (loan->writes) {
    call_to_write(array, lend, &lending, access_cost(array, 0));
  } else {
    call_library(lend, &lending, access_cost(array, 0));
  }
  narray_owner(array)->computed = true;
  return loan->borrow != 0 ? object : Qnil;
}

static Loan* loan_of(VALUE self) { return rb_check_typeddata(self, &loan_type); }

static VALUE loan_address(VALUE self) { return ULL2NUM((uintptr_t)loan_of(self)->data); }

/* From now on it lasts for as long as any array shows its memory, unless it is released. */
static VALUE loan_tie(VALUE self) {
  Loan* loan = loan_of(self);
  NArray* array = narray_of(loan->array);
  array->data = loan->data;
  const VALUE owner = RTEST(array->owner) ? array->owner : loan->array;
  NArray* holder = narray_of(owner);
  if (!RTEST(holder->loans)) {
    RB_OBJ_WRITE(owner, &holder->loans, rb_hash_new());
  }
  rb_hash_aset(holder->loans, self, Qtrue);
  loan->is_tied = true;
  return self;
}

static skr_status end_borrow(void* context) {
  Loan* loan = context;
  const skr_borrow borrow = loan->borrow;
  loan->borrow = 0;
  return skr_borrow_release(borrow);
}

static VALUE loan_release(VALUE self) {
  Loan* loan = loan_of(self);
  if (loan->borrow == 0) {
    return Qnil;
  }
  NArray* owner = narray_owner(narray_of(loan->array));
  if (loan->writes) {
    atomic_fetch_add(&owner->writes, 1);
    atomic_fetch_sub(&owner->outside_writers, 1);
  }
  if (loan->is_tied) {
    narray_of(loan->array)->data = NULL;
    rb_hash_delete(owner->loans, self);
    owner->loans = RHASH_EMPTY_P(owner->loans) ? Qfalse : owner->loans;
  }
  if (loan->on_host) {
    ignore_status(end_borrow(loan));
  } else {
    call_library(end_borrow, loan, (Cost){0}); /* on this fiber's stream */
  }
  return Qnil;
}

void define_loan(VALUE native) {
  loan_class = rb_define_class_under(native, "Loan", rb_cObject);
  rb_undef_alloc_func(loan_class);
  rb_define_method(loan_class, "address", loan_address, 0);
  rb_define_method(loan_class, "tie", loan_tie, 0);
  rb_define_method(loan_class, "release", loan_release, 0);
  rb_define_singleton_method(native, "lend", native_lend, 3);
}
