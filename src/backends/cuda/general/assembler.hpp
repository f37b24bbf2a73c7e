#pragma once

#include <map>
#include <span>

#include "backends/cuda/general/general_arguments.cuh"
#include "plan/expression.hpp"

namespace skr::cuda {

/// Writes expressions into the general kernel's frame, a section at a time.
class Assembler {
 public:
  /// Thrown when the frame has no room for them.
  struct TooLarge {};

  /// What a section does.
  struct Goals {
    std::span<const Store> stores{};
    std::optional<uint16_t> result{};
    /// It stores the first of three steps at the second, an offset from `target`, if the third.
    std::span<const uint16_t> scattered{};
    const std::byte* target = nullptr;
  };

  explicit Assembler(portable::GeneralFrame::Job job) { frame.job = job; }

  /// The expression of the sections that follow. It must outlive them.
  void take_up(const Expression& expression);
  portable::Section& add_section(const Goals& goals);

  /// In later sections, a step has the value of that number which the kernel gives.
  void give(uint16_t step, uint16_t number) { given_[step] = number; }
  /// In later sections, a step is loaded from an operand.
  void keep(uint16_t step, uint16_t operand) { kept_[step] = operand; }

  /// Returns the number of the first word.
  uint16_t add_words(const void* data, size_t bytes);
  int instruction_count() const { return instructions_; }

  portable::GeneralFrame frame{};

 private:
  using Instruction = portable::Instruction;

  bool is_leaf(uint16_t step) const;
  uint16_t operand_word(uint16_t operand);
  void emit(uint8_t code, DType type, Instruction rest);
  void emit_leaf(uint16_t step, uint8_t to);
  void emit_shift(uint16_t step, uint8_t to);
  void emit_step(uint16_t step, std::span<const uint8_t> slots);

  const Expression* expression_ = nullptr;
  portable::Section common_{};
  std::map<uint16_t, uint16_t> given_;
  std::map<uint16_t, uint16_t> kept_;
  std::vector<uint16_t> operand_words_;  ///< 0 until one is added
  uint16_t words_ = 0;
  uint16_t instructions_ = 0;
};

/// The step under any Shifts.
uint16_t under_shifts(const Expression& expression, uint16_t step);

}  // namespace skr::cuda
