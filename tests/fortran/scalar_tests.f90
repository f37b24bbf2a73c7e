!> What a reduction of a whole array can be used for.
module scalar_tests
  use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  use checks, only: expect, failed_with, leaks_nothing, pattern, refused, run, same, truths
  use skerry
  implicit none(type, external)
  private
  public :: test_scalars

  real(real64) :: x(4, 3)

contains

  subroutine test_scalars()
    x = pattern(4, 3)
    call run("a reduction decides an if or a do while", conditions_leak_nothing)
    call run("a reduction keeps its type", types)
    call run("a reduction goes wherever a number does", operands_leak_nothing)
    call run("a reduction carries its error to its statement", errors)
    call run("max and min take up to eight arguments", extremes_leak_nothing)
    call run("means and variances", moments)
  end subroutine test_scalars

  subroutine conditions_leak_nothing()
    call leaks_nothing(conditions)
  end subroutine conditions_leak_nothing

  subroutine conditions()
    type(skr_array) :: a
    real(real64) :: y(4, 3)
    integer :: halvings
    a = x
    call expect(maxval(a) < 12 .and. maxval(a) >= maxval(x) .and. 0 > minval(a), "with natives")
    call expect(minval(a) /= maxval(a) .and. .not. sum(a) <= minval(a)*size(a), "with each other")
    call expect(all((x > sum(a)/12) .eqv. (x > sum(x)/12)), "with a native array")
    call expect(sum(a, a > 0) == sum(x, x > 0), "a mask without its keyword")
    y = x
    halvings = 0
    do while (norm2(a) > 1d-3)
      a = a/2
      halvings = halvings + 1
    end do
    y = y/2**halvings
    call expect(norm2(y) <= 1d-3 .and. norm2(2*y) > 1d-3, "the loop ends at the first chance")
    a = [1.0, ieee_value(1.0, ieee_quiet_nan)]
    call expect(isnan(sum(a)) .and. .not. (sum(a) > 0 .or. sum(a) <= 0), "NaN")
    call truths(isnan(a), [.false., .true.])
  end subroutine conditions

  subroutine types()
    type(skr_array) :: a
    integer(int64) :: big
    complex(real64) :: z
    a = [3, 4]
    call expect(sum(a)/2 == 3, "integers truncate")
    call expect(dble(sum(a))/2 == 3.5 .and. nint(sum(a)*0.4) == 3 .and. int(sum(a)*0.4) == 2, &
                "conversions to native values")
    call expect(floor(-sum(a)/2.0) == -4 .and. ceiling(sum(a)/2.0) == 4, "roundings")
    call same(skr_array(real(sum(a), real64)), 7d0, skr_real64)
    call same(skr_array(int(sum(a), int64)), 7d0, skr_int64)
    a = [2_int64**60, 1_int64]
    big = sum(a)
    call expect(big == 2_int64**60 + 1 .and. sum(a) > 2_int64**60, "64 bits")
    call skr_deallocate(a)
    a = [(1d0, 2d0), (3d0, -5d0)]
    z = conjg(sum(a))
    call expect(z == (4, 3) .and. abs(sum(a)) == 5 .and. cmplx(aimag(sum(a)), 1) == (-3, 1), &
                "complex numbers")
    a = real(x, real32)
    call same(a - maxval(a), x - maxval(x), skr_real32)
  end subroutine types

  subroutine operands_leak_nothing()
    call leaks_nothing(operands)
  end subroutine operands_leak_nothing

  subroutine operands()
    type(skr_array) :: a, b
    real(real64) :: y(4, 3), top
    a = x
    top = maxval(x)
    b = sqrt(maxval(a)**2) + mod(maxval(a), 4d0)
    call same(b, top + mod(top, 4d0))
    y = x/maxval(a)
    call expect(all(y == x/top), "beside a native array")
    call same(merge(a, maxval(a), a > 0), merge(x, top, x > 0))
    call same(merge(a, -a, maxval(a) < 0), -x)
    call same(spread(maxval(a), 1, 2), [top, top])
    call same(eoshift(a, 1, maxval(a)), eoshift(x, 1, top))
    call same(eoshift(a, -1, 2d0, 2), eoshift(x, -1, 2d0, 2))
    call same(section(pad(a, 1, fill=maxval(a)), 1, 1), top)
    call skr_assign_section(a, maxval(a), 2)
    y = x
    y(2, :) = top
    call same(a, y)
    a = minval(a)
    call same(a, 0*x + minval(y))
  end subroutine operands

  subroutine errors()
    type(skr_array) :: a
    character(100) :: message
    real(real64) :: total
    integer :: stat
    a = x
    call skr_assign(total, 2*sum(a + transpose(a)), stat, message)
    call failed_with(stat, message, skr_error_shape, "conform")
    call refused(a*sqrt(sum(int(a))), skr_error_type, "sqrt takes reals")
    call refused(eoshift(a, 1, "one"), skr_error_type, "eoshift takes an skr_array, a number")
  end subroutine errors

  subroutine extremes_leak_nothing()
    call leaks_nothing(extremes)
  end subroutine extremes_leak_nothing

  subroutine extremes()
    type(skr_array) :: a
    a = x
    call same(max(a, -a, a/2 + 4), max(x, -x, x/2 + 4))
    call same(min(3d0, a, 2*a, 1, sum(a), a, a, a - 1), min(1d0, 2*x, sum(x), x - 1))
    call expect(max(minval(a), 0d0, maxval(a)) == maxval(x), "of scalars")
    call refused(max(a, a, transpose(a)), skr_error_shape, "max: shapes (4,3) and (3,4)")
  end subroutine extremes

  subroutine moments()
    type(skr_array) :: a
    real(real64) :: squares(4, 3)
    a = x
    call same(skr_array(skr_mean(a)), sum(x)/12, tolerance=1d-15)
    call same(skr_mean(a, 2), sum(x, 2)/3, tolerance=1d-15)
    squares = (x - spread(sum(x, 1)/4, 1, 4))**2
    call same(skr_variance(a, 1), sum(squares, 1)/4, tolerance=1d-14)
    call same(skr_stddev(a, 1, unbiased=.true.), sqrt(sum(squares, 1)/3), tolerance=1d-14)
    call same(skr_array(skr_stddev(a)), norm2(x - sum(x)/12)/sqrt(12d0), tolerance=1d-14)
    call refused(skr_mean(int(a), 1), skr_error_type, "skr_mean takes reals")
  end subroutine moments
end module scalar_tests
