!> Gives a variable memory, new or the program's own, and takes it away.
module skerry_allocation
  use, intrinsic :: iso_c_binding, only: c_intptr_t, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use skerry_arrays, only: adopt, discard, is_allocated, skr_array
  use skerry_assignments, only: zeros
  use skerry_c, only: c_array_wrap, c_eval, c_memory_describe, c_memory_info
  use skerry_holders, only: collect
  use skerry_natives, only: read_integers
  use skerry_outcomes, only: check, fail, ok, outcome, report, skr_error_argument, &
                             skr_error_shape, skr_error_type, skr_error_unknown_pointer
  use skerry_runtime, only: find_device
  use skerry_text, only: text
  use skerry_transfers, only: reversed
  use skerry_types, only: all_types, bytes_of, is_in
  implicit none(type, external)
  private
  public :: skr_allocate, skr_deallocate, skr_wrap

contains

  !> As in an ALLOCATE statement, a negative extent is 0.
  subroutine examine(o, name, array, type, shape, lbound, extents, lower)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    type(skr_array), intent(in) :: array
    integer, intent(in) :: type
    type(*), intent(in) :: shape(..)
    type(*), optional, intent(in) :: lbound(..)
    integer(int64), allocatable, intent(out) :: extents(:)
    integer, allocatable, intent(out) :: lower(:)
    call collect()
    if (is_allocated(array)) then
      call fail(o, skr_error_argument, name//": the array is already allocated")
    end if
    if (.not. is_in(type, all_types)) then
      call fail(o, skr_error_type, name//": "//text(type)//" isn't a type such as skr_real64")
    end if
    call read_integers(o, "a shape", shape, extents)
    extents = max(extents, 0_int64)
    allocate (lower(size(extents)), source=1)
    if (present(lbound)) call read_lower_bounds(o, name, lbound, lower)
  end subroutine examine

  !> From a list of them, or a scalar for every dimension.
  subroutine read_lower_bounds(o, name, given, lower)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    type(*), intent(in) :: given(..)
    integer, intent(inout) :: lower(:)
    integer(int64), allocatable :: values(:)
    call read_integers(o, "lbound", given, values)
    if (.not. ok(o)) return
    if (any(values > huge(0) .or. values < -huge(0))) then
      call fail(o, skr_error_shape, name//": lbound "//text(values)// &
                " doesn't fit default integers")
    else if (rank(given) == 0) then
      lower = int(values(1))
    else if (size(values) == size(lower)) then
      lower = int(values)
    else
      call fail(o, skr_error_shape, name//": lbound "//text(values)//" doesn't fit rank "// &
                text(size(lower)))
    end if
  end subroutine read_lower_bounds

  subroutine skr_allocate(array, type, shape, device, stat, errmsg, lbound)
    type(skr_array), intent(inout) :: array
    integer, intent(in) :: type
    type(*), intent(in) :: shape(..)
    character(*), optional, intent(in) :: device
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(*), optional, intent(in) :: lbound(..)
    type(outcome) :: o
    integer(int64), allocatable :: extents(:)
    integer, allocatable :: lower(:)
    integer(int64) :: handle
    integer :: placement
    call examine(o, "skr_allocate", array, type, shape, lbound, extents, lower)
    placement = find_device(o, device)
    handle = zeros(o, type, extents, placement)
    if (ok(o)) call check(o, c_eval(handle))
    call adopt(o, array, handle, lower, placement, fixed=.false.)
    call report(o, stat, errmsg)
  end subroutine skr_allocate

  subroutine skr_deallocate(array, stat, errmsg)
    type(skr_array), intent(inout) :: array
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    if (.not. is_allocated(array)) then
      call fail(o, skr_error_argument, "skr_deallocate: the array isn't allocated")
    end if
    call discard(array)
    call collect()
    call report(o, stat, errmsg)
  end subroutine skr_deallocate

  !> `device` may be left out for memory that Skerry allocated, as it does CUDA Fortran's.
  subroutine skr_wrap(array, address, type, shape, device, stat, errmsg, lbound)
    type(skr_array), intent(inout) :: array
    type(c_ptr), intent(in) :: address
    integer, intent(in) :: type
    type(*), intent(in) :: shape(..)
    character(*), optional, intent(in) :: device
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(*), optional, intent(in) :: lbound(..)
    type(outcome) :: o
    type(c_memory_info) :: info
    integer(int64), allocatable :: extents(:)
    integer, allocatable :: lower(:)
    integer(int64) :: handle, room
    integer :: placement
    call examine(o, "skr_wrap", array, type, shape, lbound, extents, lower)
    placement = find_device(o, device)
    if (c_memory_describe(address, info) == 0) then
      if (.not. present(device)) placement = info%device
      room = transfer(info%base, 0_c_intptr_t) + info%bytes - transfer(address, 0_c_intptr_t)
      if (info%bytes > 0 .and. bytes_of(type)*product(real(extents, real64)) > room) then
        call fail(o, skr_error_shape, "skr_wrap: shape "//text(extents)//" needs more than the "// &
                  text(room)//" bytes that are allocated there")
      end if
    else if (.not. present(device) .and. all(extents > 0)) then
      call fail(o, skr_error_unknown_pointer, "skr_wrap: Skerry didn't allocate that memory, "// &
                "so name its device, as in device='cpu'")
    end if
    handle = 0
    if (ok(o)) then
      call check(o, c_array_wrap(type, size(extents), reversed(extents), c_null_ptr, address, &
                                 placement, handle))
    end if
    call adopt(o, array, handle, lower, placement, fixed=.true.)
    call report(o, stat, errmsg)
  end subroutine skr_wrap
end module skerry_allocation
