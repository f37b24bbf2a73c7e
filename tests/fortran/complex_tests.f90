module complex_tests
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use checks, only: expect, refused, run, same, same_complex, truths
  use skerry
  implicit none(type, external)
  private
  public :: test_complex

  complex(real64), parameter :: native(4) = [(1d0, 2d0), (-4d0, 0d0), (0.5d0, -0.25d0), (-3d0, 4d0)]
  complex(real64), parameter :: i_unit = (0d0, 1d0)

contains

  subroutine test_complex()
    call run("complex arithmetic and functions are Fortran's", arithmetic)
    call run("complex kinds mix and convert as Fortran's do", kinds)
    call run("a real variable is assigned a complex value's real part", real_parts)
    call run("complex reductions and products", products)
    call run("what needs an order refuses complex arrays", refusals)
  end subroutine test_complex

  subroutine arithmetic()
    type(skr_array) :: z
    z = native
    call same_complex((z*i_unit - 2)/(native + 1), (native*i_unit - 2)/(native + 1))
    call same_complex(z**3 + 2.5d0**z, native**3 + 2.5d0**native)
    call same_complex(sqrt(z) + exp(z) + log(z), sqrt(native) + exp(native) + log(native))
    call same_complex(sin(z)*tanh(z) - asin(z), sin(native)*tanh(native) - asin(native))
    call same_complex(-conjg(z), -conjg(native))
    call same_complex(merge(z, i_unit, z == native(2)), merge(native, i_unit, native == native(2)))
    call same_complex(cshift(z, 1) + eoshift(z, -1), cshift(native, 1) + eoshift(native, -1))
    call same(abs(z), abs(native), skr_real64, 1d-15)
    call same(aimag(z), aimag(native), skr_real64)
    call truths(z /= -4, native /= -4)
  end subroutine arithmetic

  subroutine kinds()
    type(skr_array) :: z, narrow, x
    z = native
    narrow = cmplx(native, kind=real32)
    x = [1d0, 2d0, 3d0, 4d0]
    call expect(skr_type(narrow*2 + 1.5) == skr_complex32, "complex(4) beside real(4)")
    call expect(skr_type(narrow*x) == skr_complex64, "complex(4) beside real(8)")
    call expect(skr_type(x*(0.0, 1.0)) == skr_complex64, "real(8) beside complex(4)")
    call expect(skr_type(cmplx(z)) == skr_complex32, "cmplx has the default kind")
    call same(real(z), real(native), skr_real64)
    call same(real(narrow), real(native), skr_real32)
    call same(dble(narrow), real(native), skr_real64)
    call same(int(z), [1d0, -4d0, 0d0, -3d0], skr_int32)
    call same_complex(cmplx(x, kind=real64), cmplx([1, 2, 3, 4], kind=real64))
    call same_complex(cmplx(x, -x, real64), cmplx([1, 2, 3, 4], [-1, -2, -3, -4], real64))
    call same_complex(cmplx(x, 8), cmplx([1, 2, 3, 4], 8, real64))
    call same_complex(cmplx(0.5, x), cmplx(0.5, [1, 2, 3, 4], real64))
  end subroutine kinds

  subroutine real_parts()
    type(skr_array) :: z, x, declared
    real(real32) :: plain(4)
    complex(real64) :: back(8)
    z = native
    plain = z
    call expect(all(plain == real(native, real32)), "a native real")
    back = 0
    back(::2) = z
    call expect(all(back(::2) == native) .and. all(back(2::2) == 0), "a native section")
    call skr_allocate(x, skr_real64, [4])
    x = z*2
    call same(x, real(native*2), skr_real64)
    x = (7d0, 1d0)
    call skr_assign_section(x, section(z, [1, 2]), [1, 2])
    call same(x, [1d0, -4d0, 7d0, 7d0])
    call skr_allocate(declared, skr_complex64, [4])
    call same_complex(declared, 0*native)
    declared = x
    call same_complex(declared, cmplx([1, -4, 7, 7], kind=real64))
  end subroutine real_parts

  subroutine products()
    type(skr_array) :: z, square
    complex(real64) :: matrix(2, 2)
    z = native
    matrix = reshape(native, [2, 2])
    square = matrix
    call same_complex(skr_array(sum(z)), [sum(native)])
    call same_complex(skr_array(product(z, aimag(z) > 0)), [product(native, aimag(native) > 0)])
    call same_complex(skr_array(dot_product(z, z*z)), [dot_product(native, native*native)])
    call same_complex(matmul(square, transpose(square)), [matmul(matrix, transpose(matrix))])
    call same_complex(convolve2d(square, reshape([i_unit], [1, 1])), native*i_unit)
  end subroutine products

  subroutine refusals()
    type(skr_array) :: z
    z = native
    call refused(z < z, skr_error_type, "< takes integers or reals, not complex(8)")
    call refused(skr_array(maxval(z)), skr_error_type, "maxval takes integers or reals")
    call refused(mod(z, 2), skr_error_type, "mod takes integers or reals")
    call refused(skr_median(z), skr_error_type, "not complex(8)")
    call refused(cmplx(z, z), skr_error_type, "cmplx takes integers or reals")
    call refused(aimag(real(z)), skr_error_type, "aimag takes complex numbers, not real(8)")
  end subroutine refusals
end module complex_tests
