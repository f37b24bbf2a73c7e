!> The program's own scalars and arrays, of any rank and strides.
module skerry_natives
  use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer, c_int32_t, c_int64_t, c_loc, &
                                         c_ptr
  use, intrinsic :: iso_fortran_env, only: int16, int32, int64, int8, real32, real64
  use skerry_outcomes, only: fail, ok, outcome, skr_error_argument, skr_error_out_of_memory, &
                             skr_error_shape, skr_error_type
  use skerry_text, only: text
  use skerry_types, only: integers, require_in, skr_int16, skr_int32, skr_int8
  implicit none(type, external)
  private
  public :: native, native_of, bytes_in, is_null, stage, unstage, read_integers, read_real

  integer, parameter, public :: most_dimensions = 15

  type, bind(c) :: native
    type(c_ptr) :: base
    integer(c_int64_t) :: element_bytes
    integer(c_int32_t) :: dtype  !< no_type for anything but a number
    integer(c_int32_t) :: rank
    integer(c_int64_t) :: extents(most_dimensions)
    integer(c_int64_t) :: steps(most_dimensions)  !< in bytes
  end type native

  interface
    subroutine c_describe(x, n) bind(c, name="skerry_fortran_describe")
      import
      implicit none(type, external)
      type(*), target, intent(in) :: x(..)
      type(native), intent(out) :: n
    end subroutine c_describe

    subroutine c_copy(n, packed, unpack) bind(c, name="skerry_fortran_copy")
      import
      implicit none(type, external)
      type(native), intent(in) :: n
      type(c_ptr), value, intent(in) :: packed
      integer(c_int32_t), value, intent(in) :: unpack
    end subroutine c_copy
  end interface

contains

  !> `x` must be a dummy argument of the caller's with the TARGET attribute, which outlives the use.
  type(native) function native_of(x) result(n)
    type(*), target, intent(in) :: x(..)
    call c_describe(x, n)
  end function native_of

  pure integer(int64) function bytes_in(n)
    type(native), intent(in) :: n
    bytes_in = n%element_bytes*product(n%extents(:n%rank))
  end function bytes_in

  !> True of one that isn't allocated or associated, and of some empty ones.
  pure logical function is_null(n)
    type(native), intent(in) :: n
    is_null = .not. c_associated(n%base)
  end function is_null

  pure logical function is_packed(n)
    type(native), intent(in) :: n
    integer :: d
    is_packed = bytes_in(n) == 0 .or. &
                all([(n%extents(d) == 1 .or. &
                      n%steps(d) == n%element_bytes*product(n%extents(:d - 1)), d=1, n%rank)])
  end function is_packed

  !> An address for the elements with no gaps: their own if they have none, or else that of `room`,
  !> which receives them if `filled`.
  subroutine stage(o, n, filled, room, address)
    type(outcome), intent(inout) :: o
    type(native), intent(in) :: n
    logical, intent(in) :: filled
    integer(int64), allocatable, target, intent(out) :: room(:)
    type(c_ptr), intent(out) :: address
    integer :: status
    address = n%base
    if (any(n%extents(:n%rank) < 0)) then
      call fail(o, skr_error_shape, "an assumed-size array has no shape: pass a section of it")
    else if (n%rank == 0 .and. is_null(n)) then
      call fail(o, skr_error_argument, "the native scalar isn't allocated")
    end if
    if (.not. ok(o) .or. is_packed(n)) return
    allocate (room((bytes_in(n) + 7)/8), stat=status)
    if (status /= 0) then
      call fail(o, skr_error_out_of_memory, &
                "the host has no room for a copy of a section, of "//text(bytes_in(n))//" bytes")
      return
    end if
    address = c_loc(room)
    if (filled) call c_copy(n, address, 0)
  end subroutine stage

  !> Finishes a write to the address that `stage` gave.
  subroutine unstage(n, address)
    type(native), intent(in) :: n
    type(c_ptr), intent(in) :: address
    if (.not. is_packed(n)) call c_copy(n, address, 1)
  end subroutine unstage

  real(real64) function read_real(o, name, number)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    class(*), intent(in) :: number
    read_real = 0
    select type (number)
    type is (integer(int32))
      read_real = real(number, real64)
    type is (integer(int64))
      read_real = real(number, real64)
    type is (real(real32))
      read_real = real(number, real64)
    type is (real(real64))
      read_real = real(number, real64)
    class default
      call fail(o, skr_error_type, name//" takes an integer or a real of kind 4 or 8")
    end select
  end function read_real

  !> The values of a scalar or a list of any integer kind; none on failure.
  subroutine read_integers(o, name, x, values)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    type(*), target, intent(in) :: x(..)
    integer(int64), allocatable, intent(out) :: values(:)
    integer(int64), allocatable, target :: room(:)
    integer(int8), pointer :: i8(:)
    integer(int16), pointer :: i16(:)
    integer(int32), pointer :: i32(:)
    integer(int64), pointer :: i64(:)
    type(native) :: n
    type(c_ptr) :: address
    n = native_of(x)
    call require_in(o, name, n%dtype, integers)
    if (n%rank > 1) then
      call fail(o, skr_error_argument, name//" takes a scalar or a list, not rank "//text(n%rank))
    end if
    call stage(o, n, .true., room, address)
    allocate (values(merge(product(n%extents(:n%rank)), 0_int64, ok(o))))
    if (size(values) == 0) return
    select case (n%dtype)
    case (skr_int8)
      call c_f_pointer(address, i8, shape(values))
      values(:) = i8
    case (skr_int16)
      call c_f_pointer(address, i16, shape(values))
      values(:) = i16
    case (skr_int32)
      call c_f_pointer(address, i32, shape(values))
      values(:) = i32
    case default
      call c_f_pointer(address, i64, shape(values))
      values(:) = i64
    end select
  end subroutine read_integers
end module skerry_natives
