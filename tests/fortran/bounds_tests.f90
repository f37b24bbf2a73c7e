!> Lower bounds, beside those of a native allocatable array.
module bounds_tests
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use checks, only: expect, failed_with, pattern, refused, run, same
  use skerry
  implicit none(type, external)
  private
  public :: test_bounds

contains

  subroutine test_bounds()
    call run("subscripts count from the lower bounds", subscripts)
    call run("bounds pass through assignments as an allocatable's do", assignments)
    call run("bad bounds are named", bad_bounds)
    call run("inquiries are pure", inquiries)
  end subroutine test_bounds

  subroutine subscripts()
    type(skr_array) :: a
    real(real64) :: x(0:4, -1:2)
    x = pattern(5, 4)
    call skr_allocate(a, skr_real64, [5, 4], lbound=[0, -1])
    a = x
    call expect(all(lbound(a) == lbound(x)) .and. all(ubound(a) == ubound(x)), "the bounds")
    call same(section(a, [4, 0, -2], -1), x(4:0:-2, -1))
    call skr_assign_section(a, section(a, 3), 0)
    x(0, :) = x(3, :)
    call same(a, x)
    call same(skr_gather(a, [2, -1], 2), x(:, [2, -1]))
    call expect(all(maxloc(a) == maxloc(x)), "positions count from 1")
    call refused(section(a, 5), skr_error_index, "subscript 5 of dimension 1 is outside 0:4")
    call refused(section(a, d2=[-2, 0]), skr_error_index, "-2 of dimension 2 is outside -1:2")
    call refused(skr_gather(a, [-2], 2), skr_error_index, "subscript -2 is outside -1:2")
  end subroutine subscripts

  subroutine assignments()
    type(skr_array) :: a, b, c
    call skr_allocate(a, skr_real64, [3, 2], lbound=0)
    b = a
    c = a + 1
    call expect(all(lbound(b) == 0) .and. all(lbound(c) == 1), "a new array")
    call expect(all(lbound(section(a, [0, 1])) == 1), "a section")
    b = c
    c = a
    b = 2
    call expect(all(lbound(b) == 0) .and. all(lbound(c) == 1), "the same shape")
    b = pattern(2, 2)
    c = [1d0]
    c = a
    call expect(all(lbound(b) == 1) .and. all(lbound(c) == 0), "another shape")
    call skr_deallocate(a)
    call skr_allocate(a, skr_real64, [3, 0], lbound=5)
    call expect(all(lbound(a) == [5, 1]) .and. all(ubound(a) == [7, 0]), "an empty dimension")
  end subroutine assignments

  subroutine bad_bounds()
    type(skr_array) :: a
    character(100) :: message
    integer :: stat
    call skr_allocate(a, skr_real64, [3, 2], lbound=[0, 0, 0], stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_shape, "lbound (0,0,0) doesn't fit rank 2")
    call skr_allocate(a, skr_real64, 3, lbound=2_int64**40, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_shape, "doesn't fit default integers")
    call skr_allocate(a, skr_real64, 3, lbound=0.5, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_type, "lbound takes integers")
    call expect(.not. allocated(a), "nothing was allocated")
  end subroutine bad_bounds

  pure function indices_of(a) result(indices)
    type(skr_array), intent(in) :: a
    integer :: indices(size(a, 1) + size(shape(a))), i
    indices = [[(i, i=lbound(a, 1), ubound(a, 1))], shape(a)]
  end function indices_of

  subroutine inquiries()
    type(skr_array) :: a
    call skr_allocate(a, skr_int32, [3, 7], lbound=-1)
    call expect(all(indices_of(a) == [-1, 0, 1, 3, 7]), "in a pure function and its declarations")
  end subroutine inquiries
end module bounds_tests
