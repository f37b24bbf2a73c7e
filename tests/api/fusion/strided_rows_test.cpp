// Arithmetic over the inside of a padded array, whose rows have gaps between them.
#include "support/cpp_checks.hpp"

namespace skerry {
namespace {

constexpr int64_t planes = 5;
constexpr int64_t rows = 23;

/// Whole numbers, so that every order of adding them gives the same sum.
template <class T>
void check_rows_of(int64_t length) {
  const int64_t pitch = length + 2;
  std::vector<T> cells(static_cast<size_t>(planes * rows * pitch));
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i] = static_cast<T>(i * 7 % 5);
  }
  std::vector<T> wanted;
  double total = 0;
  for (int64_t plane = 0; plane < planes; ++plane) {
    for (int64_t row = 1; row < rows; ++row) {
      for (int64_t column = 0; column < length; ++column) {
        const T* at = &cells[static_cast<size_t>((plane * rows + row) * pitch + column)];
        const T above = at[1 - pitch];
        const T turned = cells[static_cast<size_t>((plane * rows + rows - row) * pitch + column)];
        wanted.push_back(3 * at[0] - at[2] + above * at[0] - turned + std::max(above, T{2}));
        total += static_cast<double>(wanted.back());
      }
    }
  }
  const Array a = upload(cells).reshape({planes, rows, pitch});
  const auto part = [&](const Slice& along, int64_t first) -> Array {
    return a(Slice::all(), along, Slice::counted(first, length));
  };
  const auto formula = [&]() -> Array {
    const Array left = part(Slice::from(1), 0);
    const Array above = part(Slice::range(0, rows - 1), 1);
    return 3 * left - part(Slice::from(1), 2) + above * left -
           part(Slice::counted(-1, rows - 1, -1), 0) + maximum(above, 2);
  };
  EXPECT_EQ(formula().template to_vector<T>(), wanted) << length;
  EXPECT_EQ(sum(formula()).template item<double>(), total) << length;
  part(Slice::from(1), 1).assign(formula());
  EXPECT_EQ(part(Slice::from(1), 1).template to_vector<T>(), wanted) << length;
}

TEST(StridedRows, GiveTheValuesOfPlainLoopsAtEveryLength) {
  for (const int64_t length : {63, 64, 65, 68, 72, 100, 128, 136, 144, 255, 300, 1100}) {
    check_rows_of<double>(length);
    check_rows_of<float>(length);
  }
}

}  // namespace
}  // namespace skerry
