module elemental_tests
  use, intrinsic :: ieee_arithmetic, only: ieee_is_nan, ieee_positive_inf, ieee_quiet_nan, &
                                           ieee_value
  use, intrinsic :: iso_fortran_env, only: int16, int64, int8, real32, real64
  use checks, only: expect, pattern, refused, run, same, truths
  use skerry
  implicit none(type, external)
  private
  public :: test_elementals

  ! The intrinsics that the module extends must still make constants.
  real(real64), parameter :: pi = 4*atan(1.0_real64), near = 8*epsilon(pi)
  real(real64), parameter :: x(*) = [-7.5_real64, -2.0_real64, 0.25_real64, 3.5_real64, 6.0_real64]
  real(real64), parameter :: y(size(x)) = [real(real64) :: 2, 2, -3, -1.5, -3]
  integer :: i(6) = [-7, 7, -7, 7, 6, 0], j(6) = [2, -2, -2, 2, -3, 5]

contains

  subroutine test_elementals()
    call run("arithmetic takes arrays and natives on either side", arithmetic)
    call run("mixed types follow Fortran's rules", mixed_types)
    call run("integers divide, wrap round and shift as Fortran's", integer_functions)
    call run("a power keeps its sign", powers)
    call run("comparisons and logical operators", logic)
    call run("math functions agree with the intrinsics", math)
    call run("C's functions agree with their formulas", c_functions)
    call run("conversions round as the intrinsics do", conversions)
    call run("a whole expression is one pass", fusion)
    call run("wrong operands are named", wrong_operands)
  end subroutine test_elementals

  subroutine arithmetic()
    type(skr_array) :: a, b
    a = x
    b = y
    call same(a + b, x + y)
    call same(a - y, x - y)
    call same(x/b, x/y)
    call same(2 - a*pi, 2 - x*pi, tolerance=near)
    call same(-a + (+b), y - x)
    call same(mod(a, b), mod(x, y))
    call same(modulo(a, b), modulo(x, y))
    call same(sign(a, b), sign(x, y))
    call same(dim(a, b), dim(x, y))
    call same(min(a, b) + 100*max(0, a), min(x, y) + 100*max(0.0_real64, x))
    call same(merge(a, b, a > b) + merge(0, a, a < 0), max(x, y) + max(x, 0.0_real64))
  end subroutine arithmetic

  subroutine mixed_types()
    type(skr_array) :: a
    a = real(x, real32)
    call same(a*3_int64, x*3, skr_real32)
    call same(a*0.1_real64, x*0.1_real64, skr_real64)
    call same(a*0.1, dble(real(x, real32)*0.1), skr_real32)
    call skr_deallocate(a)
    a = int(i, int8)
    call same(a*100, dble(i*100), skr_int32)
    call same(a + a, dble(2*i), skr_int8)
    call same(a/2.0, i/2.0_real64, skr_real32)
    call same(shiftl(a, 2), dble(4*i), skr_int8)
  end subroutine mixed_types

  subroutine integer_functions()
    type(skr_array) :: a, b
    a = i
    b = j
    call same(a/b, dble(i/j), skr_int32)
    call same(mod(a, b), dble(mod(i, j)), skr_int32)
    call same(modulo(a, b), dble(modulo(i, j)), skr_int32)
    call same(sign(a, b), dble(sign(i, j)), skr_int32)
    call same(dim(a, b), dble(dim(i, j)), skr_int32)
    call same(abs(a), dble(abs(i)))
    call same(iand(a, b), dble(iand(i, j)))
    call same(ior(a, 3), dble(ior(i, 3)))
    call same(ieor(5, not(b)), dble(ieor(5, not(j))))
    call same(shifta(a, 1), dble(shifta(i, 1)))
  end subroutine integer_functions

  subroutine powers()
    type(skr_array) :: a
    a = x
    call same(a**2, x**2)
    call same(a**(-3), x**(-3), tolerance=near)
    call same(2**a, 2**x, tolerance=near)
    call same(skr_array(i)**j, dble(i**j), skr_int32)
    a = [-1.0, 1.0]
    call same(a**(2**24 + 1), [-1.0_real64, 1.0_real64], skr_real32)
    call same(a**[2**24 + 1, 3], [-1.0_real64, 1.0_real64], skr_real32)
  end subroutine powers

  subroutine logic()
    type(skr_array) :: a, p, q
    real(real64) :: odd(3)
    a = i
    call truths(a == 7, i == 7)
    call truths(a /= 7, i /= 7)
    call truths(a < 6, i < 6)
    call truths(a <= 6, i <= 6)
    call truths(6 > a, 6 > i)
    call truths(6 >= a, 6 >= i)
    p = a > 0
    q = j > 0
    call truths(p .and. q, i > 0 .and. j > 0)
    call truths(p .or. j > 0, i > 0 .or. j > 0)
    call truths(p .eqv. q, i > 0 .eqv. j > 0)
    call truths(.true. .neqv. .not. q, j > 0)
    call truths(merge(p, .true., q), merge(i > 0, .true., j > 0))
    odd = [pi, ieee_value(pi, ieee_quiet_nan), ieee_value(pi, ieee_positive_inf)]
    call truths(skr_array(odd) /= odd, ieee_is_nan(odd))
  end subroutine logic

  subroutine math()
    real(real64), parameter :: u(*) = [0.125_real64, 0.5_real64, 0.875_real64]
    type(skr_array) :: a
    a = u
    call same(sqrt(a), sqrt(u))
    call same(exp(a), exp(u), tolerance=near)
    call same(log(a), log(u), tolerance=near)
    call same(log10(a), log10(u), tolerance=near)
    call same(sin(a), sin(u), tolerance=near)
    call same(cos(a), cos(u), tolerance=near)
    call same(tan(a), tan(u), tolerance=near)
    call same(asin(a), asin(u), tolerance=near)
    call same(acos(a), acos(u), tolerance=near)
    call same(atan(a), atan(u), tolerance=near)
    call same(sinh(a), sinh(u), tolerance=near)
    call same(cosh(a), cosh(u), tolerance=near)
    call same(tanh(a), tanh(u), tolerance=near)
    call same(asinh(a), asinh(u), tolerance=near)
    call same(acosh(a + 1), acosh(u + 1), tolerance=near)
    call same(atanh(a), atanh(u), tolerance=near)
    call same(erf(a), erf(u), tolerance=near)
    call same(erfc(a), erfc(u), tolerance=near)
    call same(atan2(a, -pi), atan2(u, -pi), tolerance=near)
    call same(hypot(pi, a), hypot(pi, u), tolerance=near)
  end subroutine math

  subroutine conversions()
    real(real64), parameter :: u(*) = [real(real64) :: -2.5, -1.25, 0.5, 1.75, 2.5]
    type(skr_array) :: a
    a = u
    call same(int(a), dble(int(u)), skr_int32)
    call same(nint(a, int64), dble(nint(u)), skr_int64)
    call same(floor(a, kind=int16), dble(floor(u)), skr_int16)
    call same(ceiling(a), dble(ceiling(u)), skr_int32)
    call same(aint(a), aint(u), skr_real64)
    call same(anint(a), anint(u), skr_real64)
    call same(real(a/3), dble(real(u/3)), skr_real32)
    call same(real(int(a), real64), aint(u), skr_real64)
    call same(dble(real(a)), u, skr_real64)
  end subroutine conversions

  subroutine fusion()
    type(skr_array) :: a, b, c
    type(skr_stats) :: before, after
    real(real64), allocatable :: u(:, :)
    u = pattern(300, 300)
    a = u
    b = u/16
    call skr_synchronize()
    before = skr_get_stats()
    c = merge(sqrt(abs(a))*b, modulo(a, 3) - transpose(b)**2, a > 0 .and. b < 0.5)
    call skr_synchronize()
    after = skr_get_stats()
    call expect(after%kernels - before%kernels == 1, "an expression")
    call same(c, merge(sqrt(abs(u))*(u/16), modulo(u, 3.0_real64) - transpose(u/16)**2, &
                       u > 0 .and. u/16 < 0.5))
    call skr_synchronize()
    before = skr_get_stats()
    c = correlate2d(a, pattern(3, 3), mode="valid")
    a = u
    b = skr_array(u)
    call skr_synchronize()
    after = skr_get_stats()
    call expect(after%kernels - before%kernels == 1, "a convolution and uploads, with no copies")
    call same(b, u)
  end subroutine fusion

  subroutine wrong_operands()
    type(skr_array) :: a, none
    a = i
    call refused(a + [1], skr_error_shape, "+: shapes (6) and (1) don't conform")
    call refused(a*spread(a, 2, 2), skr_error_shape, "*: shapes (6) and (6,2) don't conform")
    call refused(1 + sqrt(a), skr_error_type, "sqrt takes reals or complex numbers, not integer(4)")
    call refused((a > 0) + 1, skr_error_type, "+ takes numbers, not logical")
    call refused(a .and. .true., skr_error_type, ".and. takes logicals, not integer(4)")
    call refused(merge(a, 0, a), skr_error_type, "a mask takes logicals")
    call refused(merge(a, a > 0, a > 0), skr_error_type, "can't convert logical")
    call refused(real(a, 10), skr_error_type, "real: arrays have no kind 10")
    call refused(modulo(sum(none*2), a), skr_error_argument, "the array isn't allocated")
  end subroutine wrong_operands

  subroutine c_functions()
    type(skr_array) :: a
    a = x
    call same(skr_cbrt(a**3), x, tolerance=near)
    call same(skr_exp2(a), 2**x, tolerance=near)
    call same(skr_exp10(a), 10**x, tolerance=near)
    call same(skr_log2(abs(a)), log(abs(x))/log(2.0_real64), tolerance=near)
    call same(skr_expm1(a*1e-30_real64)*1e30_real64, x, tolerance=near)
    call same(skr_log1p(a*1e-30_real64)*1e30_real64, x, tolerance=near)
    call same(skr_rint(a), [real(real64) :: -8, -2, 0, 4, 6])
    call same(skr_angle(cmplx(a, y, real64)), atan2(y, x), tolerance=near)
    call truths(skr_signbit(a*0), x < 0)
    call truths(skr_isinf(1/(a - 6)), x == 6)
    call truths(skr_isfinite(sqrt(a)), x > 0)
  end subroutine c_functions
end module elemental_tests
