#include "plan/fft_plan.hpp"

namespace skr {
namespace {

DType paired(DType real) { return static_cast<DType>(real == DType::F32 ? 11 : 12); }

}  // namespace

DType Fourier::input_type() const { return kind == Kind::RealForward ? real : paired(real); }

DType Fourier::output_type() const { return kind == Kind::RealInverse ? real : paired(real); }

}  // namespace skr
