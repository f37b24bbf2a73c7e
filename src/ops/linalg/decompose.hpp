#pragma once

#include "ops/linalg/task.hpp"

/// QR, singular values and eigenvalues, as skerry/linalg.h defines them. The results are in its
/// order, and `name` is the user's call.
namespace skr::linalg {

enum class QrForm : uint8_t { Reduced, Complete, Raw };
enum class SingularVectors : uint8_t { None, Reduced, Complete };

/// Some eigenvalues, counted from the least.
struct Run {
  int64_t first;
  int64_t count;
};

Results qr(Backends& backends, const Array& a, QrForm form, bool wants_q);
Results svd(Backends& backends, const char* name, const Array& a, DType type,
            SingularVectors vectors);
Results eigh(Backends& backends, const Array& a, const std::optional<Array>& b, Triangle triangle,
             bool wants_vectors, std::optional<Run> part = std::nullopt);
Results eig(Backends& backends, const Array& a, bool wants_left, bool wants_right);

}  // namespace skr::linalg
