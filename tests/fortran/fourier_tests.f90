module fourier_tests
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use checks, only: expect, pattern, refused, run, same, same_complex
  use skerry
  implicit none(type, external)
  private
  public :: test_fourier

contains

  subroutine test_fourier()
    call run("transforms run along the first dimension unless told", one_dimension)
    call run("a real transform halves the first of its dimensions", several_dimensions)
    call run("frequencies, shifts and windows", companions)
    call run("bad transforms are named", refusals)
  end subroutine test_fourier

  !> The matrix that transforms a column of n.
  function dft(n)
    integer, intent(in) :: n
    complex(real64) :: dft(n, n)
    integer :: j, k
    dft = reshape([((exp(cmplx(0, -8*atan(1d0)*mod(j*k, n)/n, real64)), j=0, n - 1), k=0, n - 1)], &
                  [n, n])
  end function dft

  subroutine one_dimension()
    type(skr_array) :: x
    complex(real64) :: native(6, 5), five(5, 5), eight(8, 8)
    native = cmplx(pattern(6, 5), pattern(6, 5)**2, real64)
    five = dft(5)
    eight = dft(8)
    x = native
    call same_complex(skr_fft(x), [matmul(dft(6), native)])
    call same_complex(skr_ifft(x, dim=2), [matmul(native, conjg(five))/5])
    call same_complex(skr_fft(x, n=8, norm="ortho"), [matmul(eight(:, :6), native)/sqrt(8d0)])
    call same_complex(skr_rfft(real(x), dim=2), [matmul(real(native), five(:, :3))])
    call same(skr_irfft(skr_rfft(real(x))), real(native), skr_real64, 1d-13)
    call same(skr_irfft(skr_rfft(real(x), dim=2), 5, 2), real(native), skr_real64, 1d-13)
    call expect(skr_type(skr_rfft(real(x, real32))) == skr_complex32, "real(4) keeps its kind")
  end subroutine one_dimension

  subroutine several_dimensions()
    type(skr_array) :: x
    real(real64) :: native(6, 5)
    complex(real64) :: spectrum(6, 5)
    native = pattern(6, 5)
    spectrum = matmul(dft(6), matmul(native, dft(5)))
    x = native
    call same_complex(skr_fft2(x), [spectrum])
    call same_complex(skr_fftn(x), [spectrum])
    call same_complex(skr_fft2(spread(x, 3, 2)), [spectrum, spectrum])
    call same_complex(skr_rfft2(x), [spectrum(:4, :)])
    call same_complex(skr_rfftn(x, dims=[2, 1]), [spectrum(:, :3)])
    call same_complex(skr_fftn(x, n=[4, 3]), [matmul(dft(4), matmul(native(:4, :3), dft(3)))])
    call same(skr_irfft2(skr_rfft2(x)), native, skr_real64, 1d-13)
    call same(skr_irfftn(skr_rfftn(x, dims=[2, 1]), [5, 6], [2, 1]), native, skr_real64, 1d-13)
    call same(real(skr_ifftn(skr_ifft2(skr_fft2(skr_fftn(x))))), native, skr_real64, 1d-13)
  end subroutine several_dimensions

  subroutine companions()
    type(skr_array) :: x, frames
    call same(skr_fftfreq(4), [0d0, 0.25d0, -0.5d0, -0.25d0], skr_real64)
    call same(skr_rfftfreq(4, 0.5, real32), [0d0, 0.5d0, 1d0], skr_real32)
    x = reshape([1, 2, 3, 4, 5, 6], [3, 2])
    call same(skr_fftshift(x), dble(reshape([6, 4, 5, 3, 1, 2], [3, 2])))
    call same(skr_ifftshift(x, 1), dble(reshape([2, 3, 1, 5, 6, 4], [3, 2])))
    x = [1, 2, 3, 4, 5, 6]
    frames = skr_windows(x, 3, step=2)
    call skr_assign_section(x, 0, [1, 3])
    call same(frames, dble(reshape([1, 2, 3, 3, 4, 5], [3, 2])))
  end subroutine companions

  subroutine refusals()
    type(skr_array) :: x
    x = reshape([1d0, 2d0], [1, 2])
    call refused(skr_fft(x, dim=3), skr_error_index, "there is no dimension 3 in rank 2")
    call refused(skr_irfft(x), skr_error_shape, "dimension 1 of shape (1,2) is too short")
    call refused(skr_fft(x, n=0), skr_error_argument, "at least 1")
    call refused(skr_fftn(x, [2], [1, 2]), skr_error_argument, "1 lengths for 2 dimensions")
    call refused(skr_fft(x, norm="unit"), skr_error_argument, "'unit' isn't a norm")
    call refused(skr_rfft(cmplx(x)), skr_error_type, "skr_rfft takes integers or reals")
    call refused(skr_windows(x, 2), skr_error_shape, "doesn't fit dimension 1 of shape (1,2)")
  end subroutine refusals
end module fourier_tests
