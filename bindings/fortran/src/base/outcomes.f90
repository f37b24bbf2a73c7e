!> The first failure in a series of steps, and how it reaches the caller.
module skerry_outcomes
  use, intrinsic :: iso_fortran_env, only: int64
  use skerry_c, only: c_last_error, skr_error_argument => error_argument, &
                      skr_error_compile => error_compile, skr_error_device => error_device, &
                      skr_error_device_lost => error_device_lost, skr_error_file => error_file, &
                      skr_error_handle => error_handle, skr_error_index => error_index, &
                      skr_error_internal => error_internal, skr_error_linalg => error_linalg, &
                      skr_error_no_device => error_no_device, &
                      skr_error_not_supported => error_not_supported, &
                      skr_error_null_pointer => error_null_pointer, &
                      skr_error_out_of_memory => error_out_of_memory, &
                      skr_error_shape => error_shape, skr_error_type => error_type, &
                      skr_error_unknown_pointer => error_unknown_pointer
  use skerry_text, only: from_c, text
  implicit none(type, external)
  private
  public :: outcome, ok, fail, check, check_matrices, report
  public :: skr_error_argument, skr_error_compile, skr_error_device, skr_error_device_lost, &
            skr_error_file, skr_error_handle, skr_error_index, skr_error_internal, &
            skr_error_linalg, skr_error_no_device, skr_error_not_supported, &
            skr_error_null_pointer, skr_error_out_of_memory, skr_error_shape, skr_error_type, &
            skr_error_unknown_pointer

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
  pure subroutine report(o, stat, errmsg)
    type(outcome), intent(in) :: o
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    if (present(stat)) stat = o%status
    if (ok(o)) return
    if (.not. present(stat)) error stop "skerry: "//o%message
    if (present(errmsg)) errmsg = o%message
  end subroutine report
end module skerry_outcomes
