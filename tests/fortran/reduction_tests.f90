module reduction_tests
  use, intrinsic :: ieee_arithmetic, only: ieee_negative_inf, ieee_quiet_nan, ieee_value
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use checks, only: expect, pattern, refused, run, same, truths
  use skerry
  implicit none(type, external)
  private
  public :: test_reductions

  real(real64), parameter :: near = 8*epsilon(1.0_real64)

contains

  subroutine test_reductions()
    call run("reductions along each dimension", along_dimensions)
    call run("reductions of a whole array", whole_arrays)
    call run("reductions under a mask", masks)
    call run("reductions of no elements, and of NaN", edges)
    call run("products of vectors and matrices", products)
    call run("a bad reduction is named", bad_reductions)
  end subroutine test_reductions

  subroutine along_dimensions()
    type(skr_array) :: a
    real(real64) :: x(4, 5, 3)
    integer :: d
    x = reshape(pattern(12, 5), shape(x))
    a = x
    do d = 1, 3
      call same(sum(a, d), sum(x, d))
      call same(product(a, dim=d), product(x, d))
      call same(maxval(a, d), maxval(x, d))
      call same(minval(a, d), minval(x, d))
      call same(maxloc(a, d), dble(maxloc(x, d)))
      call same(minloc(a, d), dble(minloc(x, d)))
      call same(count(a > 0, d), dble(count(x > 0, d)))
      call truths(reshape(any(a > 8, d), [size(x)/size(x, d)]), [any(x > 8, d)])
      call truths(reshape(all(a > -8, d), [size(x)/size(x, d)]), [all(x > -8, d)])
    end do
  end subroutine along_dimensions

  subroutine whole_arrays()
    type(skr_array) :: a
    real(real64) :: x(4, 5, 3)
    x = reshape(pattern(12, 5), shape(x))
    a = x
    call same(skr_array(sum(a)), sum(x), skr_real64)
    call same(skr_array(sum(int(a))), sum(x), skr_int32)
    call same(a - maxval(a) + 2*minval(a), x - maxval(x) + 2*minval(x))
    call expect(all(maxloc(a) == maxloc(x)), "the first maximum in array element order")
    call expect(all(minloc(a) == minloc(x)), "the first minimum")
    call expect(count(a > 0) == count(x > 0), "count")
    call expect(any(a > 10), "any")
    call expect(.not. all(a > 0), "all")
  end subroutine whole_arrays

  subroutine masks()
    type(skr_array) :: a
    real(real64) :: x(4, 6)
    x = pattern(4, 6)
    a = x
    call same(skr_array(sum(a, mask=a > 0)), sum(x, mask=x > 0))
    call same(product(a, 1, a > 0), product(x, 1, x > 0))
    call same(maxval(a, 1, a < -8), maxval(x, 1, x < -8))
    call same(minval(int(a), 2, a > 9), dble(minval(int(x), 2, x > 9)), skr_int32)
    call same(maxval(a, 2, skr_array(.false.)), spread(-huge(x), 1, 4))
    x = ieee_value(x, ieee_negative_inf)
    call same(skr_array(maxval(skr_array(x), mask=a > 0)), x(1, 1))
  end subroutine masks

  subroutine edges()
    type(skr_array) :: a
    real(real64) :: none(0, 2), nan
    a = none
    call same(sum(a, 1), [0.0_real64, 0.0_real64])
    call same(skr_array(product(a)), 1.0_real64)
    call same(maxval(a, 1), spread(-huge(nan), 1, 2), skr_real64)
    call same(maxval(a, 2), none(:, 1))
    call same(skr_array(minval(real(a))), dble(huge(0.0_real32)), skr_real32)
    call same(skr_array(maxval(int(a))), -2.0_real64**31, skr_int32)
    call same(minloc(a, 1), [0.0_real64, 0.0_real64])
    call same(skr_array(norm2(a)), 0.0_real64)
    call expect(all(maxloc(a) == [0, 0]), "maxloc")
    call expect(all(a > 0), "all")
    nan = ieee_value(nan, ieee_quiet_nan)
    a = [nan, 1.0_real64, 2.0_real64]
    call same(skr_array(maxval(a)), 2.0_real64)
    call expect(all(minloc(a) == [2]), "NaN is passed over")
  end subroutine edges

  subroutine products()
    type(skr_array) :: a, b
    real(real64) :: x(3, 4), y(4, 2)
    x = pattern(3, 4)
    y = pattern(4, 2)
    a = x
    b = y
    call same(matmul(a, b), matmul(x, y))
    call same(matmul(a, section(b, d2=1)), matmul(x, y(:, 1)))
    call same(matmul(section(a, 2), int(b)), matmul(x(2, :), y), skr_real64)
    call same(skr_array(dot_product(section(a, 1), section(b, d2=2))), &
              dot_product(x(1, :), y(:, 2)))
    call same(skr_array(norm2(a)), sqrt(sum(x**2)), tolerance=near)
    call same(skr_array(norm2(skr_array([3e200_real64, 4e200_real64]))), 5e200_real64, &
              tolerance=near)
    call same(skr_array(norm2(skr_array([3, 4]*2.0**100))), 5*2.0_real64**100, skr_real32)
  end subroutine products

  subroutine bad_reductions()
    type(skr_array) :: a
    a = pattern(3, 4)
    call refused(sum(a, 0), skr_error_index, "sum: there is no dimension 0 in rank 2")
    call refused(maxval(a, 3), skr_error_index, "maxval: there is no dimension 3")
    call refused(maxloc(a, -1), skr_error_index, "maxloc: there is no dimension -1")
    call refused(skr_array(sum(a > 0)), skr_error_type, "sum takes numbers, not logical")
    call refused(any(a, 1), skr_error_type, "any takes logicals")
    call refused(skr_array(sum(a, mask=transpose(a) > 0)), skr_error_shape, &
                 "sum: shapes (3,4) and (4,3)")
    call refused(matmul(a, a), skr_error_shape, "can't multiply shape (3,4) by shape (3,4)")
    call refused(skr_array(dot_product(a, a)), skr_error_shape, "dot_product takes rank 1")
    call refused(skr_array(norm2(int(a))), skr_error_type, "norm2 takes reals")
  end subroutine bad_reductions
end module reduction_tests
