/* gfortran never calls the defined assignment of an allocatable component. But it makes every copy
 * of a polymorphic one through the `copy` entry of that object's own type table, so holders point
 * to a table whose entry also gives the copy a handle. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* gfortran's ABI, up to the entries for type-bound procedures, of which holders have none here. */
typedef struct TypeTable {
  int32_t hash;
  size_t bytes;
  const struct TypeTable* parent;
  const void* initial_value;
  void (*copy)(const void* from, void* to);
  void (*finalize)(void);
  void (*deallocate)(void);
} TypeTable;

typedef struct Polymorphic {
  void* data;
  const TypeTable* table;
} Polymorphic;

/* In holders.f90. */
extern const size_t skerry_fortran_holder_bytes;
void skerry_fortran_detach(void* holder);

/* In arrays.fypp, which says why the call comes through here. */
void assign_array(Polymorphic* variable,
                  const void* value) __asm__("__skerry_arrays_MOD_assign_array");

void skerry_fortran_assign_(Polymorphic* variable, const void* value) {
  assign_array(variable, value);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_table;
static const TypeTable* compilers_table;
static TypeTable our_table;

static void copy_holder(const void* from, void* to) {
  compilers_table->copy(from, to);
  skerry_fortran_detach(to);
}

static void make_table(const TypeTable* original) {
  if (original->bytes != skerry_fortran_holder_bytes) {
    fputs("skerry: this version of gfortran lays out its types in an unknown way\n", stderr);
    abort();
  }
  pthread_mutex_lock(&lock);
  if (!has_table) {
    compilers_table = original;
    our_table = *original;
    our_table.copy = copy_holder;
    has_table = true;
  }
  pthread_mutex_unlock(&lock);
}

/* Called on each new holder, by gfortran's own convention. */
void skerry_fortran_watch_(Polymorphic* holder) {
  if (!has_table) {
    make_table(holder->table);
  }
  holder->table = &our_table;
}
