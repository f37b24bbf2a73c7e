#include "api/objects.hpp"
#include "ops/linalg/decompose.hpp"
#include "ops/linalg/least_squares.hpp"
#include "ops/linalg/norm.hpp"
#include "ops/linalg/solve.hpp"
#include "runtime/runtime.hpp"

using namespace skr;
using namespace skr::api;

namespace {

linalg::Triangle to_triangle(skr_triangle triangle) {
  return to_enum(triangle, linalg::Triangle::Lower, "triangle");
}

linalg::Structure structure_in(const skr_solve_options& options) {
  return to_enum(options.structure, linalg::Structure::Positive, "structure");
}

/// An entry point whose three outputs, in the order of the results, may each be NULL.
template <class Make>
skr_status returning_results(std::array<skr_array*, 3> outputs, const Make& make) noexcept {
  return guarded([&] {
    orphans::release_if_due();
    const auto [first, second, third] = make();
    hand_over({{outputs[0], &first}, {outputs[1], &second}, {outputs[2], &third}});
  });
}

}  // namespace

skr_status skr_solve(skr_array a, skr_array b, const skr_solve_options* options, skr_array* x) {
  return returning_array(x, [&] {
    const skr_solve_options given = read_options(options);
    return linalg::solve(runtime(), Arrays::get(a), Arrays::get(b), structure_in(given),
                         to_triangle(given.triangle));
  });
}

skr_status skr_inv(skr_array a, const skr_solve_options* options, skr_array* inverse) {
  return returning_array(inverse, [&] {
    const skr_solve_options given = read_options(options);
    return linalg::inv(runtime(), Arrays::get(a), structure_in(given), to_triangle(given.triangle));
  });
}

skr_status skr_solve_triangular(skr_array a, skr_array b, const skr_triangular_options* options,
                                skr_array* x) {
  return returning_array(x, [&] {
    const skr_triangular_options given = read_options(options);
    return linalg::solve_triangular(
        runtime(), Arrays::get(a), Arrays::get(b),
        {to_triangle(given.triangle),
         to_enum(given.transposition, linalg::Transposition::Conjugate, "transposition"),
         given.unit_diagonal != 0});
  });
}

skr_status skr_det(skr_array a, skr_array* determinant) {
  return returning_array(determinant, [&] { return linalg::det(runtime(), Arrays::get(a)); });
}

skr_status skr_slogdet(skr_array a, skr_array* sign, skr_array* logarithm) {
  return returning_results({nullptr, sign, logarithm},
                           [&] { return linalg::slogdet(runtime(), Arrays::get(a)); });
}

skr_status skr_cholesky(skr_array a, skr_triangle triangle, skr_array* factor) {
  return returning_array(
      factor, [&] { return linalg::cholesky(runtime(), Arrays::get(a), to_triangle(triangle)); });
}

skr_status skr_cho_solve(skr_array factor, skr_array b, skr_triangle triangle, skr_array* x) {
  return returning_array(x, [&] {
    return linalg::cho_solve(runtime(), Arrays::get(factor), Arrays::get(b), to_triangle(triangle));
  });
}

skr_status skr_lu(skr_array a, skr_lu_form form, skr_array* p, skr_array* l, skr_array* u) {
  return returning_results({p, l, u}, [&] {
    return linalg::lu(runtime(), Arrays::get(a),
                      to_enum(form, linalg::LuForm::Permuted, "form of LU"));
  });
}

skr_status skr_qr(skr_array a, skr_qr_form form, skr_array* q, skr_array* r) {
  return returning_results({q, r}, [&] {
    return linalg::qr(runtime(), Arrays::get(a), to_enum(form, linalg::QrForm::Raw, "form of QR"),
                      q != nullptr);
  });
}

skr_status skr_svd(skr_array a, int32_t complete, skr_array* u, skr_array* s, skr_array* vh) {
  return returning_results({u, s, vh}, [&] {
    using Vectors = linalg::SingularVectors;
    const Array matrices = Arrays::get(a);
    return linalg::svd(runtime(), "svd", matrices, linalg::working_type(matrices.type()),
                       u == nullptr && vh == nullptr ? Vectors::None
                       : complete != 0               ? Vectors::Complete
                                                     : Vectors::Reduced);
  });
}

skr_status skr_eigh(skr_array a, skr_array b, skr_triangle triangle, skr_array* values,
                    skr_array* vectors) {
  return returning_results({values, vectors}, [&] {
    return linalg::eigh(runtime(), Arrays::get(a),
                        b != 0 ? std::optional(Arrays::get(b)) : std::nullopt,
                        to_triangle(triangle), vectors != nullptr);
  });
}

skr_status skr_eigh_part(skr_array a, skr_array b, skr_triangle triangle, int64_t first,
                         int64_t count, skr_array* values, skr_array* vectors) {
  return returning_results({values, vectors}, [&] {
    return linalg::eigh(runtime(), Arrays::get(a),
                        b != 0 ? std::optional(Arrays::get(b)) : std::nullopt,
                        to_triangle(triangle), vectors != nullptr, linalg::Run{first, count});
  });
}

skr_status skr_eig(skr_array a, skr_array* values, skr_array* left, skr_array* right) {
  return returning_results({values, left, right}, [&] {
    return linalg::eig(runtime(), Arrays::get(a), left != nullptr, right != nullptr);
  });
}

skr_status skr_lstsq(skr_array a, skr_array b, double rcond, skr_array* x, skr_array* residuals,
                     skr_array* rank, skr_array* s) {
  return guarded([&] {
    orphans::release_if_due();
    const linalg::Fit fit =
        linalg::lstsq(runtime(), Arrays::get(a), Arrays::get(b), rcond, residuals != nullptr);
    hand_over(
        {{x, &fit.x}, {residuals, &fit.residuals}, {rank, &fit.rank}, {s, &fit.singular_values}});
  });
}

skr_status skr_pinv(skr_array a, double rcond, skr_array* inverse) {
  return returning_array(inverse, [&] { return linalg::pinv(runtime(), Arrays::get(a), rcond); });
}

skr_status skr_matrix_rank(skr_array a, double tolerance, skr_array* rank) {
  return returning_array(rank,
                         [&] { return linalg::matrix_rank(runtime(), Arrays::get(a), tolerance); });
}

skr_status skr_norm(skr_array array, const skr_norm_options* options, skr_array* result) {
  return returning_array(result, [&] {
    const skr_norm_options given = read_options(options);
    return linalg::norm(runtime(), Arrays::get(array),
                        to_enum(given.kind, linalg::NormKind::Nuclear, "kind of norm"), given.order,
                        {.axes = axes_in(given), .keepdims = given.keepdims != 0});
  });
}
