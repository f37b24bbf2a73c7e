// The general kernel's program and arguments, which the host compiles too.
#pragma once

#include "backends/cuda/window/window_arguments.cuh"

namespace skr::portable {

/// How a value lies in a word of 64 bits. An integer is extended as its type is, so that four types
/// of arithmetic serve all. A complex number takes a word for each part, which the rest describes.
struct Format {
  enum Wide : u8 { as_i64, as_u64, as_f32, as_f64 };

  int wide() const { return bits & 3; }
  int log_bytes() const { return bits >> 2 & 3; }
  bool is_bool() const { return (bits & 16) != 0; }
  bool is_complex() const { return (bits & 32) != 0; }
  /// Tells apart the types of arithmetic, and is below `arithmetics`.
  int arithmetic() const { return wide() + (is_complex() ? 2 : 0); }
  static constexpr int arithmetics = 6;

  u8 bits;
};

/// Sets the slot `to`. The slots that it may read are `a`, `b` and `c`. The kernel takes it apart
/// as one word.
struct alignas(8) Instruction {
  /// Below these, a code is an op. Where `c` is a box, 0 stands for everywhere.
  enum Code : u8 {
    constant = 128,  ///< at `word`
    given,           ///< the given value numbered `word`
    convert,         ///< `a`, whose Wide is `word`
    move,            ///< the position by the signed `word` along the axis `c`, and round the ends
    scatter,         ///< `a` to the offset `b` from the address `word`, if `c`
    /// These give `b` outside the box `c`. All but the first have an operand at `word`.
    choose,  ///< `a`
    count,
    load,
    fetch,  ///< at the offset `a`
    store,  ///< `a`
  };

  u8 code;
  Format format;  ///< of the value, or that the op works in
  u8 to;
  u8 a;
  u8 b;
  u8 c;
  u16 word;
};

/// Instructions that run at one position of a shape.
struct alignas(8) Section {
  static constexpr u8 no_accumulator = 255;

  u16 first;
  u16 end;
  /// In the frame's words: a Divisor for each axis, and each box's lows and then its extents.
  u16 shape;
  u16 boxes;
  u8 rank;
  u8 result;  ///< a slot
  /// What takes in the results: its Reduction times `arithmetics`, plus their own.
  u8 accumulator;
  Format output;
  u16 divisor;  ///< a word
  /// In a pass over rows, it runs only at the start of each.
  u16 is_uniform;
};

struct GeneralWindow {
  enum Form : i64 { direct, products, steps, mean, wide_mean };

  Correlation<u64> work;
  /// A mask with no address starts at the word `weights`, and the row mask follows it.
  Planes<u64> row_mask;
  i64 weights;
  i64 wide;
  Form form;
  f64 divisor;
  /// What decides the order of the tuned kernel's sums: the rows in a patch of the mask, or its
  /// first pass's taps and its run of outputs.
  i64 patch_rows;
  i64 column_taps;
  i64 run;
  i64 channels;
};

struct GeneralFrame {
  static constexpr int most_axes = 8;
  static constexpr int most_slots = 32;
  static constexpr int most_sections = 10;
  static constexpr int most_instructions = 512;
  static constexpr int most_words = 512;
  enum Job : i64 { map, reduction, scan, row_scan, rows, window };

  Job job;
  /// It needs the kernel's second form, whose slots are twice as wide.
  i64 has_complex;
  i64 positions;
  /// As in reduce.cuh.
  i64 group;
  i64 totals;
  /// A window's are its producer and its consumer, either of which may be empty.
  i64 section_count;
  Section sections[most_sections];
  GeneralWindow correlation;
  Instruction code[most_instructions];
  u64 words[most_words];
};

}  // namespace skr::portable
