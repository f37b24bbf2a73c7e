// What the compiler, the device library and the runtime agree on. The compiler writes these
// structs as arrays of 64-bit words, so every member is one. Device code includes this too, and has
// no standard library.
#pragma once

namespace skr::cuf {

using Word = __INT64_TYPE__;
using Bits = __UINT64_TYPE__;

constexpr int warp_size = 32;
constexpr Word largest_parameters = 32764;

/// What is between the chevrons. An extent of -1 is `*`.
struct Launch {
  Word grid[3];
  Word block[3];
  Word shared_bytes;
  const Word* stream;  ///< null for the default
  const char* file;
  Word line;
};

/// `Last` keeps the value from the latest iteration that set one.
enum class Reduction : unsigned char { Add, Multiply, Max, Min, And, Or, Xor, Eqv, Last };

/// Integers and logicals of every kind are widened to Integer.
enum class Number : unsigned char { Integer, Float, Double };

/// A reduction's value so far. `iteration` counts from 1, and matters only to Reduction::Last.
struct Partial {
  Bits bits;
  Bits iteration;
};

struct LoopResult {
  Word reduction;
  Word number;
  Partial value;  ///< the variable's, before the loop and after it
};

/// Data that a GPU needs a copy of, unless it turns out to be managed.
struct LoopArray {
  const void* descriptor;  ///< null if it is absent
  Word may_change;
};

/// A nest of loops. Axis 0 is the innermost.
struct Loop {
  Launch launch;
  Word trips[3];
  Word is_flat;           ///< each of a GPU's threads takes one iteration
  Word is_concurrent;     ///< `do concurrent`, which has finished when its statement has
  Word uses_device_data;  ///< so it can't run on the host in place of a GPU
  Word array_count;
  const LoopArray* arrays;
  Word address_count;  ///< of the arguments that may name those
  const void* const* const* addresses;
  Word result_count;
  LoopResult* results;
};

/// A variable of a module, which a kernel finds among its parameters.
struct VariableUse {
  enum Kind : unsigned char {
    Address,        ///< of its memory on the device
    Identity,       ///< the host's address of a type's description, which a GPU only compares
    Copy,           ///< of a host variable, or of a CUDA array's descriptor
    HostDescriptor  ///< a Copy that describes memory which may be the host's
  };
  const char* name;
  void* variable;
  Word kind;
  Word offset;
  Word bytes;
};

/// Where a CPU's worker is in the grid. A loop has one thread in each block, which takes the
/// iterations from `first` up to `end`.
struct Block {
  Word index[3];
  Word threads[3];
  Word blocks[3];
  Word first[3];
  Word end[3];
  char* shared;
  char* dynamic_shared;
  Word dynamic_shared_bytes;
};

/// A kernel, as linking makes it.
struct KernelCode {
  const char* name;
  const void* procedure;  ///< the address by which a program names it; null for a loop
  const char* ptx;        ///< null if it has no code for a GPU
  const char* why_no_ptx;
  /// Runs all of a block's threads, or only `thread` if the kernel `waits`.
  void (*run_on_cpu)(const void* parameters, const Block* block, int thread);
  Word argument_bytes;
  Word parameter_bytes;  ///< the arguments, and then the variables
  Word variable_count;
  const VariableUse* variables;
  Word shared_bytes;  ///< static
  Word stack_bytes;
  Word waits;  ///< whether a thread may wait for others
  Word is_cooperative;
  Word prints;
  void* loaded;  ///< the runtime's own
};

/// One step of a `print` or a `stop`, followed by its bytes up to a multiple of 8.
struct Message {
  enum Kind : unsigned char { None, Begin, Item, End, Stop, ErrorStop, Failure };
  unsigned statement;
  unsigned bytes;
  Kind kind;
  signed char type;  ///< of an Item, as in a descriptor
  int number;        ///< the unit of a Begin, the size of an Item's elements, or a stop code
};

/// What device code has to say to the host, which follows this in memory.
struct Mailbox {
  static constexpr Bits capacity = 16 << 20;
  static constexpr unsigned longest_last_words = 400;
  Bits used;
  unsigned statements;
  unsigned is_stopping;
  Message stop;  ///< apart from the rest, so that a full mailbox can't lose it
  char last_words[longest_last_words];
};

/// Every kernel's arguments start with this, which the runtime fills in.
struct Services {
  Mailbox* mailbox;
  void* scratch;  ///< a loop's Partials, by result and then by block, or a grid's barrier
  Word done[3];   ///< the iterations that earlier launches of a flat loop have taken
};

template <class Real>
constexpr Real combine_reals(Reduction reduction, Real a, Real b) {
  switch (reduction) {
    case Reduction::Add: return a + b;
    case Reduction::Multiply: return a * b;
    case Reduction::Max: return b > a ? b : a;
    default: return b < a ? b : a;
  }
}

constexpr Bits bits_of(float x) { return __builtin_bit_cast(unsigned, x); }
constexpr Bits bits_of(double x) { return __builtin_bit_cast(Bits, x); }

constexpr Partial combine(Reduction reduction, Number number, Partial a, Partial b) {
  if (reduction == Reduction::Last) {
    return b.iteration > a.iteration ? b : a;
  }
  if (number == Number::Float) {
    return {bits_of(combine_reals(reduction, __builtin_bit_cast(float, unsigned(a.bits)),
                                  __builtin_bit_cast(float, unsigned(b.bits)))),
            0};
  }
  if (number == Number::Double) {
    return {bits_of(combine_reals(reduction, __builtin_bit_cast(double, a.bits),
                                  __builtin_bit_cast(double, b.bits))),
            0};
  }
  switch (reduction) {
    case Reduction::Add: return {a.bits + b.bits, 0};
    case Reduction::Multiply: return {a.bits * b.bits, 0};
    case Reduction::Max: return Word(b.bits) > Word(a.bits) ? b : a;
    case Reduction::Min: return Word(b.bits) < Word(a.bits) ? b : a;
    case Reduction::And: return {a.bits & b.bits, 0};
    case Reduction::Or: return {a.bits | b.bits, 0};
    case Reduction::Xor: return {a.bits ^ b.bits, 0};
    default: return {Bits(a.bits == b.bits), 0};
  }
}

/// How host code is about to use device data: see skr_cuf_borrow.
enum Borrowing : unsigned char { Reads = 1, Writes = 2, StaysOnDevice = 4 };

}  // namespace skr::cuf
