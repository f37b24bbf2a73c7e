#include "backends/cpu/fft/lanes/short_fft.hpp"

#include "backends/cpu/fft/factors.hpp"
#include "backends/cpu/fft/roots.hpp"

namespace skr::cpu {
namespace {

template <class T>
std::vector<RadixStage<T>> stages_of(int64_t n) {
  const Roots roots(n);
  std::vector<RadixStage<T>> stages;
  int64_t span = 1;
  for (const int64_t radix : radices_of(n)) {
    RadixStage<T> stage{radix, span, {}, {}};
    const int64_t blocks = n / (radix * span);
    for (int64_t j = 1; j < span; ++j) {
      for (int64_t part = 1; part < radix; ++part) {
        stage.twiddles.push_back(roots.at<T>(j * part * blocks));
      }
    }
    for (int64_t part = 0; part < radix; ++part) {
      stage.roots.push_back(roots.at<T>(part * (n / radix)));
    }
    stages.push_back(std::move(stage));
    span *= radix;
  }
  return stages;
}

/// Each index with its digits reversed.
template <class T>
std::vector<int64_t> places_for(const std::vector<RadixStage<T>>& stages, int64_t pitch) {
  std::vector<int64_t> places{0};
  for (const RadixStage<T>& stage : stages) {
    std::vector<int64_t> longer;
    for (const int64_t place : places) {
      for (int64_t part = 0; part < stage.radix; ++part) {
        longer.push_back(place + part * stage.span * pitch);
      }
    }
    places = std::move(longer);
  }
  return places;
}

}  // namespace

template <class T>
ShortFft<T>::ShortFft(int64_t row_length, RowForm row_form)
    : length(row_length),
      form(row_form),
      inner(complex_length(length, form)),
      staged(staged_length(inner)),
      stages(stages_of<T>(staged)) {
  const int64_t lanes = fft_lanes(sizeof(T));
  places = places_for(stages, 2 * lanes);
  const int64_t elements = form == RowForm::HalfToReal ? length / 2 + 1 : inner;
  for (int64_t j = 0; j < elements; ++j) {
    slots.push_back(staged == inner && j < inner ? places[static_cast<size_t>(j)] : j * 2 * lanes);
    if (form != RowForm::RealToHalf || is_halved()) {
      slots.push_back(slots.back() + lanes);
    }
  }
  if (staged != inner) {
    chirp = chirp_of<T>(inner);
    spectrum.resize(static_cast<size_t>(staged));
    wrap_chirp(chirp, spectrum.data(), staged);
    T* parts = reinterpret_cast<T*>(spectrum.data());
    const ShortFft plain(staged, RowForm::Complex);
    sweep_lanes(LaneSweep<T>{plain, {parts, 0, 2}, {parts, 0, 2}}, 0, 1);
    for (std::complex<T>& z : spectrum) {
      z /= static_cast<T>(staged);
    }
  }
  if (is_halved()) {
    const Roots roots(length);
    for (int64_t k = 0; k <= inner / 2; ++k) {
      const std::complex<T> root = roots.at<T>(k);
      quarter.emplace_back(root.imag(), -root.real());
    }
  }
}

template <class T>
size_t ShortFft<T>::bytes() const {
  size_t total = sizeof(*this) + bytes_in(stages, places, slots, chirp, spectrum, quarter);
  for (const RadixStage<T>& stage : stages) {
    total += bytes_in(stage.twiddles, stage.roots);
  }
  return total;
}

template struct ShortFft<float>;
template struct ShortFft<double>;

}  // namespace skr::cpu
