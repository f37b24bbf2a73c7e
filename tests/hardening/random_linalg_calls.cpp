// How a RandomProgram calls the functions of skerry/linalg.h.
#include "hardening/random_program.hpp"
#include "support/checks.hpp"

namespace hardening {

void RandomProgram::add_linalg_calls() {
  using Extra = std::function<skr_array*()>;
  // Few of the program's arrays are square and regular, so half of the calls get the identity.
  // `extra` gives a place for a result after the first, or NULL.
  const auto add = [this](const char* name, auto call) {
    calls_.push_back(
        {name, [this, call] {
           const int64_t n = one_of({0, 1, 2, 3, 20});
           skr_array identity = 0;
           test::ok(skr_array_eye(SKR_F64, n, n, 0, SKR_DEVICE_DEFAULT, &identity));
           const auto matrix = [&] { return one_in(2) ? identity : array(); };
           const skr_array a = matrix();
           std::deque<skr_array> extras;
           const skr_status status =
               call(a, std::function(matrix),
                    Extra([&] { return one_in(2) ? &extras.emplace_back() : nullptr; }));
           for (const skr_array made : extras) {
             if (made != 0 && (status != SKR_OK || skr_array_release(made) != SKR_OK)) {
               throw std::logic_error("a call gives handles only if it succeeds");
             }
           }
           test::ok(skr_array_release(identity));
           return status;
         }});
  };
  const auto structure = [this] {
    auto* made = sized<skr_solve_options>();
    *made = {made->size, constant(4), constant(2)};
    return or_null(made);
  };
  const auto triangular = [this] {
    auto* made = sized<skr_triangular_options>();
    *made = {made->size, constant(2), constant(3), constant(2)};
    return or_null(made);
  };
  const auto norm = [this] {
    auto* made = sized<skr_norm_options>();
    *made = {made->size,
             one_in(2) ? nullptr : numbers(-2, 1),
             length(one_of({0, 1, 2})),
             constant(2),
             constant(3),
             one_in(2) ? real() : 2};
    return or_null(made);
  };
#define LINALG_CALL(name, ...)                                                            \
  add(#name, [=, this](skr_array a, [[maybe_unused]] const std::function<skr_array()>& b, \
                       [[maybe_unused]] const Extra& extra) { return name(a, __VA_ARGS__); })
  LINALG_CALL(skr_solve, b(), structure(), new_array());
  LINALG_CALL(skr_inv, structure(), new_array());
  LINALG_CALL(skr_solve_triangular, b(), triangular(), new_array());
  LINALG_CALL(skr_det, new_array());
  LINALG_CALL(skr_slogdet, new_array(), extra());
  LINALG_CALL(skr_cholesky, constant(2), new_array());
  LINALG_CALL(skr_cho_solve, b(), constant(2), new_array());
  LINALG_CALL(skr_lu, constant(3), extra(), new_array(), extra());
  LINALG_CALL(skr_qr, constant(3), extra(), new_array());
  LINALG_CALL(skr_svd, constant(2), extra(), new_array(), extra());
  LINALG_CALL(skr_eigh, one_in(2) ? b() : 0, constant(2), new_array(), extra());
  LINALG_CALL(skr_eigh_part, one_in(2) ? b() : 0, constant(2), constant(3), constant(3),
              new_array(), extra());
  LINALG_CALL(skr_eig, new_array(), extra(), extra());
  LINALG_CALL(skr_lstsq, b(), real(), new_array(), extra(), extra(), extra());
  LINALG_CALL(skr_pinv, real(), new_array());
  LINALG_CALL(skr_matrix_rank, real(), new_array());
  LINALG_CALL(skr_norm, norm(), new_array());
#undef LINALG_CALL
}

}  // namespace hardening
