!> Copies between native variables and handles.
!>
!> Skerry's axes are Fortran's dimensions in reverse, so array element order is its row-major order
!> and nothing is ever transposed.
module skerry_transfers
  use, intrinsic :: iso_c_binding, only: c_ptr
  use, intrinsic :: iso_fortran_env, only: int64
  use skerry_c, only: c_array_broadcast, c_array_download, c_array_upload, c_scalar
  use skerry_holders, only: assigned_part, collect, copy_of, holder, release, usable_handle
  use skerry_natives, only: bytes_in, is_null, native, stage, unstage
  use skerry_outcomes, only: check, fail, ok, outcome, skr_error_argument, skr_error_shape
  use skerry_text, only: text
  use skerry_types, only: no_type, skr_int32, skr_logical
  implicit none(type, external)
  private
  public :: reversed, require_assignable, upload, download

contains

  pure function reversed(extents)
    integer(int64), intent(in) :: extents(:)
    integer(int64) :: reversed(size(extents))
    reversed = extents(size(extents):1:-1)
  end function reversed

  !> A value must be a scalar or have its target's shape.
  pure subroutine require_assignable(o, from, to)
    type(outcome), intent(inout) :: o
    integer(int64), intent(in) :: from(:), to(:)
    if (size(from) == 0) return
    if (size(from) == size(to)) then
      if (all(from == to)) return
    end if
    if (size(to) == 0) then
      call fail(o, skr_error_shape, "can't assign shape "//text(from)//" to a scalar")
    else
      call fail(o, skr_error_shape, "can't assign shape "//text(from)//" to shape "//text(to))
    end if
  end subroutine require_assignable

  !> The type that has the bits of a native number or logical.
  pure integer function stored_type(n)
    type(native), intent(in) :: n
    stored_type = n%dtype
    if (n%dtype == no_type) stored_type = merge(skr_logical, skr_int32, n%element_bytes == 1)
  end function stored_type

  !> A new handle to a copy of native numbers or logicals; 0 on failure.
  integer(int64) function upload(o, n, device) result(handle)
    type(outcome), intent(inout) :: o
    type(native), intent(in) :: n
    integer, intent(in) :: device
    integer(int64), allocatable, target :: room(:)
    integer(int64) :: wide
    type(c_ptr) :: address
    handle = 0
    call stage(o, n, .true., room, address)
    if (.not. ok(o)) return
    if (n%rank == 0) then
      call check(o, c_scalar(stored_type(n), address, handle))
    else
      call check(o, c_array_upload(stored_type(n), n%rank, reversed(n%extents(:n%rank)), address, &
                                   device, handle))
    end if
    if (n%dtype == no_type .and. stored_type(n) /= skr_logical) then
      wide = handle
      handle = copy_of(o, wide, skr_logical)
      call release(wide)
    end if
  end function upload

  !> Assigns a value to native numbers or logicals.
  subroutine download(o, h, n)
    type(outcome), intent(inout) :: o
    type(holder), intent(in) :: h
    type(native), intent(in) :: n
    integer(int64), allocatable, target :: room(:)
    integer(int64) :: source, part, converted, repeated
    type(c_ptr) :: address
    call collect()
    source = usable_handle(o, h)
    source = assigned_part(o, source, h%dtype, merge(skr_logical, n%dtype, n%dtype == no_type), &
                           part)
    if (is_null(n) .and. product(h%extents(:h%rank)) > 0) then
      call fail(o, skr_error_argument, "the native variable isn't allocated, and an assignment "// &
                "from an skr_array can't allocate it")
    end if
    call stage(o, n, .false., room, address)
    call require_assignable(o, h%extents(:h%rank), n%extents(:n%rank))
    converted = 0
    repeated = 0
    if (h%dtype /= stored_type(n)) then
      converted = copy_of(o, source, stored_type(n))
      source = converted
    end if
    if (ok(o) .and. h%rank < n%rank) then
      call check(o, c_array_broadcast(source, n%rank, reversed(n%extents(:n%rank)), repeated))
      source = repeated
    end if
    if (ok(o)) call check(o, c_array_download(source, address, bytes_in(n)))
    if (ok(o)) call unstage(n, address)
    call release(part)
    call release(converted)
    call release(repeated)
  end subroutine download
end module skerry_transfers
