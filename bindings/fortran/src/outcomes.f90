!> The first failure in a series of steps, and how it reaches the caller.
module skerry_outcomes
  use, intrinsic :: iso_fortran_env, only: int64
  use skerry_c, only: c_last_error
  use skerry_text, only: from_c, text
  implicit none(type, external)
  private
  public :: outcome, ok, fail, check, check_matrices, report

  !> The values of `stat`, which are those of the C ABI.
  integer, parameter, public :: skr_error_argument = 1, skr_error_handle = 2, &
                                skr_error_shape = 3, skr_error_type = 4, skr_error_index = 5, &
                                skr_error_out_of_memory = 6, skr_error_null_pointer = 7, &
                                skr_error_unknown_pointer = 8, skr_error_not_supported = 9, &
                                skr_error_no_device = 10, skr_error_device = 11, &
                                skr_error_device_lost = 12, skr_error_compile = 13, &
                                skr_error_internal = 14, skr_error_file = 15, skr_error_linalg = 17

  type :: outcome
    integer :: status = 0
    character(:), allocatable :: message
  end type outcome

contains

  pure logical function ok(o)
    type(outcome), intent(in) :: o
    ok = o%status == 0
  end function ok

  !> Does nothing after an earlier failure, which is the cause of those that follow.
  pure subroutine fail(o, status, message)
    type(outcome), intent(inout) :: o
    integer, intent(in) :: status
    character(*), intent(in) :: message
    if (.not. ok(o)) return
    o%status = status
    o%message = message
  end subroutine fail

  !> Takes the status of a call to the C ABI.
  subroutine check(o, status)
    type(outcome), intent(inout) :: o
    integer, intent(in) :: status
    character(:), allocatable :: message
    if (status == 0) return
    call from_c(c_last_error(), message)
    if (status == skr_error_shape) call rewrite_lists(message, 0, .false.)
    if (status == skr_error_linalg) call rewrite_lists(message, 1, .false.)
    call fail(o, status, message)
  end subroutine check

  !> The same for a call that was given matrices with their two axes exchanged.
  subroutine check_matrices(o, status)
    type(outcome), intent(inout) :: o
    integer, intent(in) :: status
    character(:), allocatable :: message
    if (status == skr_error_shape) then
      call from_c(c_last_error(), message)
      call rewrite_lists(message, 0, .true.)
      call fail(o, status, message)
    else
      call check(o, status)
    end if
  end subroutine check_matrices

  !> Rewrites each "[4, 3]" of C's as the "(3,4)" that the Fortran program knows, with `start` added
  !> to each number. With `turns`, it then exchanges the first two.
  pure subroutine rewrite_lists(message, start, turns)
    character(:), allocatable, intent(inout) :: message
    integer, intent(in) :: start
    logical, intent(in) :: turns
    integer(int64) :: numbers(64)
    integer :: first, last, count, i, status
    do
      first = index(message, "[")
      last = index(message, "]")
      if (first == 0 .or. last < first) return
      count = merge(1, 0, last > first + 1)
      do i = first, last
        if (message(i:i) == ",") count = count + 1
      end do
      if (count > size(numbers)) return
      status = 0
      if (count > 0) read (message(first + 1:last - 1), *, iostat=status) numbers(count:1:-1)
      if (status /= 0) return
      if (turns .and. count > 1) numbers(:2) = numbers([2, 1])
      message = message(:first - 1)//text(numbers(:count) + start)//message(last + 1:)
    end do
  end subroutine rewrite_lists

  !> As an ALLOCATE statement does: `errmsg` changes only on failure, which without `stat` ends the
  !> program.
  subroutine report(o, stat, errmsg)
    type(outcome), intent(in) :: o
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    if (present(stat)) stat = o%status
    if (ok(o)) return
    if (.not. present(stat)) error stop "skerry: "//o%message
    if (present(errmsg)) errmsg = o%message
  end subroutine report
end module skerry_outcomes
