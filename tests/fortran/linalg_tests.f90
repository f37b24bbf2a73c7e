module linalg_tests
  use, intrinsic :: ieee_arithmetic, only: ieee_positive_inf, ieee_value
  use, intrinsic :: iso_fortran_env, only: real64
  use checks, only: expect, failed_with, refused, run, same, same_complex
  use skerry
  implicit none(type, external)
  private
  public :: test_linalg

  !> None is symmetric, so a matrix that was taken transposed would show.
  real(real64), parameter :: square(3, 3) = reshape([2, 1, 0, -1, 3, 4, 5, 0, 1], [3, 3])
  real(real64), parameter :: upper(3, 3) = reshape([2, 0, 0, 1, 3, 0, -1, 2, 4], [3, 3])
  real(real64), parameter :: tall(3, 2) = reshape([1, 1, 1, 0, 1, 2], [3, 2])
  real(real64), parameter :: column(3) = [1, -2, 3], loose = 1d-13

contains

  subroutine test_linalg()
    call run("solvers take matrices as Fortran lays them out", solvers)
    call run("dimensions after the second are a batch", batches)
    call run("factors multiply back", factors)
    call run("eigenvectors are columns", eigenvectors)
    call run("least squares, ranks and norms", measures)
    call run("a failure names its matrix as Fortran counts", failures)
  end subroutine test_linalg

  subroutine solvers()
    type(skr_array) :: a, u, gram
    a = square
    u = upper
    gram = matmul(transpose(upper), upper)
    call same(skr_solve(a, skr_array(matmul(square, column))), column, skr_real64, loose)
    call same(skr_solve(a, skr_array(matmul(square, tall))), tall, skr_real64, loose)
    call same_complex(skr_solve(a*(0, 1), skr_array(matmul(square, column))), column*(0, -1))
    call same(matmul(skr_inv(a), skr_array(matmul(square, tall))), tall, skr_real64, loose)
    call same(skr_det(a), 27d0, skr_real64, loose)
    call same(skr_solve_triangular(u, skr_array(matmul(upper, tall))), tall, skr_real64, loose)
    call same(skr_solve_triangular(transpose(u), skr_array(matmul(upper, column)), lower=.true., &
                                   trans="t"), column, skr_real64, loose)
    call same(skr_cholesky(gram), upper, skr_real64, loose)
    call same(skr_cholesky(gram, lower=.true.), transpose(upper), skr_real64, loose)
    call same(skr_cho_solve(u, matmul(gram, skr_array(tall))), tall, skr_real64, loose)
    call same(skr_solve(merge(gram, 99, u /= 0), matmul(gram, skr_array(column)), "positive"), &
              column, skr_real64, loose)
  end subroutine solvers

  subroutine batches()
    type(skr_array) :: a, signs, logarithms
    a = reshape([square, -2*square], [3, 3, 2])
    call same(skr_det(a), [27d0, -216d0], skr_real64, loose)
    call same(skr_solve(a, skr_array(matmul(square, column))), &
              reshape([column, -column/2], [3, 2]), skr_real64, loose)
    call same(skr_solve(a, skr_array(matmul(square, tall))), reshape([tall, -tall/2], [3, 2, 2]), &
              skr_real64, loose)
    call skr_slogdet(a, signs, logarithms)
    call same(signs*exp(logarithms), [27d0, -216d0], skr_real64, loose)
  end subroutine batches

  subroutine factors()
    type(skr_array) :: a, p, l, u, q, r, s, vh
    a = tall(3:1:-1, 2:1:-1)*reshape([1, 5, 1, 1, 1, 9], [3, 2])
    call skr_lu(a, p, l, u)
    call same(matmul(p, matmul(l, u)) - a, 0*tall, skr_real64, loose)
    a = tall
    call skr_qr(a, q, r)
    call same(matmul(q, r), tall, skr_real64, loose)
    call skr_qr(a, r=r, complete=.true.)
    call expect(all(shape(r) == [3, 2]), "a complete r")
    call skr_svd(a, s, u, vh)
    call same(matmul(u*spread(s, 1, 3), vh), tall, skr_real64, loose)
    call skr_svd(a, s)
    call same(s, sqrt(4 + [1, -1]*sqrt(10d0)), skr_real64, loose)
  end subroutine factors

  subroutine eigenvectors()
    type(skr_array) :: a, values, vectors, left
    a = square + transpose(square)
    call skr_eigh(merge(a, 99, skr_array(upper) /= 0), values, vectors)
    call same(matmul(a, vectors) - vectors*spread(values, 1, 3), 0*square, skr_real64, loose)
    call skr_eigh(a, left, vectors, subset=[2, 3])
    call same(left - section(values, [2, 3]), [0d0, 0d0], skr_real64, loose)
    call same(matmul(a, vectors) - vectors*spread(left, 1, 3), 0*tall, skr_real64, loose)
    a = square
    call skr_eig(a, values, vectors, left)
    call same(abs(matmul(a, vectors) - vectors*spread(values, 1, 3)), 0*square, skr_real64, loose)
    left = conjg(transpose(left))
    call same(abs(matmul(left, a) - left*spread(values, 2, 3)), 0*square, skr_real64, loose)
  end subroutine eigenvectors

  subroutine measures()
    type(skr_array) :: a, x, residuals, found
    a = tall
    call skr_lstsq(a, skr_array([1d0, 4d0, 1d0]), x, residuals, found)
    call same(x, [2d0, 0d0], skr_real64, loose)
    call same(residuals, 6d0, skr_real64, loose)
    call same(found, 2d0)
    call same(matmul(skr_pinv(a), skr_array([1d0, 4d0, 1d0])), [2d0, 0d0], skr_real64, loose)
    call same(skr_matrix_rank(a, 1.0), 1d0)
    call same(skr_norm(a), sqrt(8d0), skr_real64, loose)
    call same(skr_norm(a*2 - 1, 1), 5d0)
    call same(skr_norm(a*2 - 1, ieee_value(0d0, ieee_positive_inf)), 4d0)
    call same(skr_norm(a, 1, dim=2), [1d0, 2d0, 3d0])
    call same(skr_norm(a, "nuc"), sum(sqrt(4 + [1, -1]*sqrt(10d0))), skr_real64, loose)
  end subroutine measures

  subroutine failures()
    type(skr_array) :: a, values
    character(200) :: message
    integer :: stat
    a = reshape([square, square, square, square, 0*square, square], [3, 3, 3, 2])
    call refused(skr_inv(a), skr_error_linalg, "matrix (2,2) of the batch")
    call refused(skr_cholesky(skr_array(-upper)), skr_error_linalg, "positive definite")
    call refused(skr_det(skr_array(tall)), skr_error_shape, "not shape (3,2)")
    call refused(skr_norm(a, "max"), skr_error_argument, "'max' isn't a norm")
    values = [7d0]
    call skr_eigh(skr_array(square)/0, values, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_linalg, "NaN")
    call skr_eigh(skr_array(square), values, subset=[2, 4], stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_index, "the subset 2:4 isn't a part of 1:3")
    call same(values, [7d0])
  end subroutine failures
end module linalg_tests
