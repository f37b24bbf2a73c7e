// Each gives the value that was there before.
#include "target.hpp"

using namespace skr::cuf;

namespace {

constexpr int relaxed = __ATOMIC_RELAXED;
constexpr int scope = __MEMORY_SCOPE_DEVICE;

/// Programs build locks from these, so the compiler mustn't move other accesses across them.
template <class T>
T compare_and_swap(T* address, T expected, T desired) {
  asm volatile("" ::: "memory");
  __scoped_atomic_compare_exchange(address, &expected, &desired, false, relaxed, relaxed, scope);
  asm volatile("" ::: "memory");
  return expected;
}

template <class T>
T exchange(T* address, T value) {
  T old;
  asm volatile("" ::: "memory");
  __scoped_atomic_exchange(address, &value, &old, relaxed, scope);
  asm volatile("" ::: "memory");
  return old;
}

template <class T, class Change>
T update(T* address, Change change) {
  T old;
  __scoped_atomic_load(address, &old, relaxed, scope);
  for (T changed = change(old);
       !__scoped_atomic_compare_exchange(address, &old, &changed, true, relaxed, relaxed, scope);) {
    changed = change(old);
  }
  return old;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): a type
#define SKR_ATOMIC(name, suffix, T, result) \
  SKR_DEVICE T skr_device_atomic##name##_##suffix(T* address, T value) { return result; }
#define SKR_FETCH(name, suffix, T) \
  SKR_ATOMIC(name, suffix, T, __scoped_atomic_fetch_##name(address, value, relaxed, scope))
#define SKR_NUMBER(suffix, T)                                                   \
  SKR_FETCH(add, suffix, T)                                                     \
  SKR_ATOMIC(sub, suffix, T, skr_device_atomicadd_##suffix(address, -value))    \
  SKR_ATOMIC(exch, suffix, T, exchange(address, value))                         \
  SKR_DEVICE T skr_device_atomiccas_##suffix(T* address, T expected, T value) { \
    return compare_and_swap(address, expected, value);                          \
  }
#define SKR_INTEGER(suffix, T) \
  SKR_NUMBER(suffix, T)        \
  SKR_FETCH(max, suffix, T)    \
  SKR_FETCH(min, suffix, T)    \
  SKR_FETCH(and, suffix, T)    \
  SKR_FETCH(or, suffix, T)     \
  SKR_FETCH(xor, suffix, T)
#define SKR_REAL(suffix, T)                                                                     \
  SKR_NUMBER(suffix, T)                                                                         \
  SKR_ATOMIC(max, suffix, T, update(address, [=](T old) { return value > old ? value : old; })) \
  SKR_ATOMIC(min, suffix, T, update(address, [=](T old) { return value < old ? value : old; }))
// NOLINTEND(bugprone-macro-parentheses)

SKR_INTEGER(i4, int)
SKR_INTEGER(i8, Word)
SKR_REAL(r4, float)
SKR_REAL(r8, double)
SKR_ATOMIC(inc, i4, unsigned,
           update(address, [=](unsigned old) { return old >= value ? 0 : old + 1; }))
SKR_ATOMIC(dec, i4, unsigned,
           update(address, [=](unsigned old) { return old == 0 || old > value ? value : old - 1; }))
