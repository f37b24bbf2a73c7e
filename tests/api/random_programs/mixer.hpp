// Arithmetic for long loops, under which a wrong element still shows many steps later: values of
// any type neither settle nor overflow.
#pragma once

#include "api/random_programs/calls.hpp"

namespace test {

class Mixer : public Choices {
 public:
  Mixer(uint64_t seed, bool nonlinear) : Choices(seed), nonlinear_(nonlinear) {}

  /// Adds a term of any type to a total, in the total's type.
  Name mixed(const Name& total, const Name& other);
  /// Scales a total, so that it can be the next step's term.
  Name bounded(const Name& total);

 private:
  bool nonlinear_;
};

}  // namespace test
