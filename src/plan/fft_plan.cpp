#include "plan/fft_plan.hpp"

namespace skr {

DType Fourier::input_type() const { return kind == Kind::RealForward ? real : complex_of(real); }

DType Fourier::output_type() const { return kind == Kind::RealInverse ? real : complex_of(real); }

}  // namespace skr
