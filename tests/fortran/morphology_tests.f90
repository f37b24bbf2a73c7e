module morphology_tests
  use, intrinsic :: iso_fortran_env, only: real64
  use checks, only: expect, pattern, refused, run, same
  use skerry
  implicit none(type, external)
  private
  public :: test_morphology

contains

  subroutine test_morphology()
    call run("rank filters take sizes in the order of the dimensions", filters)
    call run("morphology takes a footprint, and by default a cross", morphology)
    call run("bad windows are named", refusals)
  end subroutine test_morphology

  subroutine filters()
    type(skr_array) :: x
    real(real64), dimension(6, 5) :: native, before, after, middle
    native = pattern(6, 5)
    x = native
    before = cshift(native, -1, 1)
    after = cshift(native, 1, 1)
    middle = max(min(before, after), min(max(before, after), native))
    call same(skr_median_filter(x, [3, 1], boundary="wrap"), middle, skr_real64)
    call same(skr_percentile_filter(x, 100, 3, dims=[1], boundary="wrap"), &
              max(before, native, after), skr_real64)
    call same(skr_minimum_filter(x, [2, 1], dims=[2, 1], boundary="fill", fill=-9), &
              min(native, eoshift(native, -1, -9d0, 2)), skr_real64)
    call same(skr_maximum_filter(x, 11), spread(spread(maxval(native), 1, 6), 2, 5), skr_real64)
    call expect(skr_type(skr_median_filter(x, 3, type=skr_int8)) == skr_int8, "the type is chosen")
  end subroutine filters

  subroutine morphology()
    type(skr_array) :: x, marks
    real(real64) :: native(6, 5)
    logical :: dot(5, 5)
    native = pattern(6, 5)
    x = native
    marks = reshape([.false., .false., .true.], [3, 1])
    call same(skr_erode(x, footprint=marks, boundary="wrap"), cshift(native, 1, 1), skr_real64)
    call same(skr_dilate(x, footprint=marks, boundary="wrap"), cshift(native, -1, 1), skr_real64)
    dot = .false.
    dot(3, 3) = .true.
    x = dot
    call expect(count(skr_dilate(x, iterations=2)) == 13, "two dilations make a diamond")
    call expect(count(skr_opening(x)) == 0, "an opening removes a dot")
    call expect(count(skr_closing(.not. x, 3)) == 9, "a closing fills one, and erodes the edges")
  end subroutine morphology

  subroutine refusals()
    type(skr_array) :: x
    x = pattern(6, 5)
    call refused(skr_median_filter(x), skr_error_argument, "needs a size or a footprint")
    call refused(skr_median_filter(x, 3, dims=[3]), skr_error_index, "no dimension 3")
    call refused(skr_erode(x, [3, 3], dims=[1]), skr_error_argument, "2 sizes for 1")
  end subroutine refusals
end module morphology_tests
