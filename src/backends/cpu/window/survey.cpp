#include <algorithm>
#include <cmath>
#include <span>

#include "backends/cpu/window/audit.hpp"

namespace skr::cpu {

template <class T>
AuditedMask<T>::AuditedMask(std::vector<T> row_major, int64_t row_count)
    : rows(row_count),
      columns(std::ssize(row_major) / rows),
      weights(std::move(row_major)),
      reversed(weights.rbegin(), weights.rend()) {
  using Witness = portable::Witness<T>;
  survey.taps = static_cast<int32_t>(weights.size());
  std::vector<Witness> runs;
  for (int32_t row = 0; row < rows; row += Witness::length) {
    for (int32_t column = 0; column < columns; ++column) {
      Witness& run = runs.emplace_back(Witness{row, column, 0, {}});
      for (int i = 0; i < Witness::length && row + i < rows; ++i) {
        run.weights[i] = std::abs(weights[static_cast<size_t>((row + i) * columns + column)]);
        run.share += run.weights[i];
        survey.census.add(run.weights[i]);
      }
    }
  }
  survey.witness_count = survey.witnesses_among(std::ssize(runs));
  const std::span heaviest(survey.witnesses, static_cast<size_t>(survey.witness_count));
  std::ranges::partial_sort_copy(runs, heaviest, [](const Witness& a, const Witness& b) {
    return portable::Keys<T>::of(a.share) > portable::Keys<T>::of(b.share);
  });
  double so_far = 0;
  for (Witness& witness : heaviest) {
    so_far += witness.share;
    witness.share = static_cast<T>(so_far / survey.census.sum);
  }
}

template struct AuditedMask<float>;
template struct AuditedMask<double>;

}  // namespace skr::cpu
