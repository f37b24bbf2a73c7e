// Discrete Fourier transforms, with the names and arguments of numpy.fft.
#ifndef SKERRY_CPP_FFT_HPP
#define SKERRY_CPP_FFT_HPP

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "skerry/cpp/array.hpp"
#include "skerry/fft.h"

namespace skerry::fft {

enum class Norm : skr_fft_norm {
  backward = SKR_FFT_NORM_BACKWARD,
  ortho = SKR_FFT_NORM_ORTHO,
  forward = SKR_FFT_NORM_FORWARD
};

using Length = std::optional<std::int64_t>;
/// Lengths or axes. An empty list stands for NumPy's None.
using List = std::vector<std::int64_t>;

}  // namespace skerry::fft

namespace skerry::detail {

inline Computed fourier(skr_fft_kind kind, const Array& x, const fft::List& lengths,
                        const fft::List& axes, fft::Norm norm) {
  if (!lengths.empty() && !axes.empty() && lengths.size() != axes.size()) {
    throw Error(SKR_ERROR_ARGUMENT, "an FFT has " + std::to_string(lengths.size()) +
                                        " lengths for " + std::to_string(axes.size()) + " axes");
  }
  auto options = sized<skr_fft_options>();
  options.axes = axes.empty() ? nullptr : axes.data();
  options.lengths = lengths.empty() ? nullptr : lengths.data();
  options.axis_count = count_of(axes.empty() ? lengths : axes);
  options.norm = static_cast<skr_fft_norm>(norm);
  return array_of(skr_fft, kind, x.handle(), &options);
}

inline Computed fourier_along(skr_fft_kind kind, const Array& x, fft::Length n, std::int64_t axis,
                              fft::Norm norm) {
  return fourier(kind, x, n ? fft::List{*n} : fft::List(), {axis}, norm);
}

inline Computed shifted(const Array& x, const fft::List& axes, std::int32_t inverse) {
  return array_of(skr_fft_shift, x.handle(), count_of(axes), axes.empty() ? nullptr : axes.data(),
                  inverse);
}

inline Computed frequencies(std::int64_t n, double spacing, std::int32_t real, DType type,
                            Device device) {
  return array_of(skr_fft_frequencies, static_cast<skr_dtype>(type), n, spacing, real,
                  static_cast<skr_device>(device));
}

}  // namespace skerry::detail

namespace skerry::fft {

// Along one axis, which is first cropped or padded with zeros to length n.
inline Computed fft(const Array& x, Length n = {}, std::int64_t axis = -1,
                    Norm norm = Norm::backward) {
  return detail::fourier_along(SKR_FFT_FORWARD, x, n, axis, norm);
}
inline Computed ifft(const Array& x, Length n = {}, std::int64_t axis = -1,
                     Norm norm = Norm::backward) {
  return detail::fourier_along(SKR_FFT_INVERSE, x, n, axis, norm);
}
inline Computed rfft(const Array& x, Length n = {}, std::int64_t axis = -1,
                     Norm norm = Norm::backward) {
  return detail::fourier_along(SKR_FFT_REAL_FORWARD, x, n, axis, norm);
}
inline Computed irfft(const Array& x, Length n = {}, std::int64_t axis = -1,
                      Norm norm = Norm::backward) {
  return detail::fourier_along(SKR_FFT_REAL_INVERSE, x, n, axis, norm);
}

// Along several axes: without `axes`, one of the last for each length, or else all of them.
inline Computed fftn(const Array& x, const List& lengths = {}, const List& axes = {},
                     Norm norm = Norm::backward) {
  return detail::fourier(SKR_FFT_FORWARD, x, lengths, axes, norm);
}
inline Computed ifftn(const Array& x, const List& lengths = {}, const List& axes = {},
                      Norm norm = Norm::backward) {
  return detail::fourier(SKR_FFT_INVERSE, x, lengths, axes, norm);
}
inline Computed rfftn(const Array& x, const List& lengths = {}, const List& axes = {},
                      Norm norm = Norm::backward) {
  return detail::fourier(SKR_FFT_REAL_FORWARD, x, lengths, axes, norm);
}
inline Computed irfftn(const Array& x, const List& lengths = {}, const List& axes = {},
                       Norm norm = Norm::backward) {
  return detail::fourier(SKR_FFT_REAL_INVERSE, x, lengths, axes, norm);
}

inline Computed fft2(const Array& x, const List& lengths = {}, const List& axes = {-2, -1},
                     Norm norm = Norm::backward) {
  return fftn(x, lengths, axes, norm);
}
inline Computed ifft2(const Array& x, const List& lengths = {}, const List& axes = {-2, -1},
                      Norm norm = Norm::backward) {
  return ifftn(x, lengths, axes, norm);
}
inline Computed rfft2(const Array& x, const List& lengths = {}, const List& axes = {-2, -1},
                      Norm norm = Norm::backward) {
  return rfftn(x, lengths, axes, norm);
}
inline Computed irfft2(const Array& x, const List& lengths = {}, const List& axes = {-2, -1},
                       Norm norm = Norm::backward) {
  return irfftn(x, lengths, axes, norm);
}

// The frequency of each element of a transform, in cycles for each unit of the spacing.
inline Computed fftfreq(std::int64_t n, double spacing = 1, DType type = DType::f64,
                        Device device = Device::automatic) {
  return detail::frequencies(n, spacing, 0, type, device);
}
inline Computed rfftfreq(std::int64_t n, double spacing = 1, DType type = DType::f64,
                         Device device = Device::automatic) {
  return detail::frequencies(n, spacing, 1, type, device);
}

// These roll frequency 0 to the middle of each axis, and back.
inline Computed fftshift(const Array& x, const List& axes = {}) {
  return detail::shifted(x, axes, 0);
}
inline Computed ifftshift(const Array& x, const List& axes = {}) {
  return detail::shifted(x, axes, 1);
}

}  // namespace skerry::fft

#endif
