!> The owner of an array's handle.
!>
!> An skr_array keeps its holder in an allocatable component. gfortran 12 finalizes no function
!> result, but it does deallocate such a result's components, so no operator leaks.
!>
!> Fortran also copies holders without running any of our code, as for ALLOCATE(SOURCE=). A holder
!> therefore records its own address, and one that finds itself elsewhere releases nothing. Its
!> original takes a new handle whenever it changes, so such a copy is either right or refused.
module skerry_holders
  use, intrinsic :: iso_c_binding, only: c_intptr_t, c_loc
  use, intrinsic :: iso_fortran_env, only: int64
  use skerry_c, only: c_apply, c_array_describe, c_array_info, c_array_release, device_default, &
                      op_copy, op_real
  use skerry_natives, only: most_dimensions
  use skerry_outcomes, only: check, fail, ok, outcome, skr_error_handle, skr_error_shape
  use skerry_text, only: text
  use skerry_types, only: complexes, is_in, no_type, require_convertible
  implicit none(type, external)
  private
  public :: holder, is_owner, hold, empty, is_empty, usable_handle, release, copy_of, assigned_part

  type :: holder
    integer(int64) :: handle = 0
    !> In a result that may already be computed, that array, of which `handle` is a lazy copy. The
    !> first assignment takes it and saves a pass. Later uses find it released and read the copy.
    integer(int64) :: original = 0
    integer(c_intptr_t) :: owner = 0
    integer(int64) :: assignments = 0
    integer :: dtype = no_type
    integer :: device = device_default
    integer :: rank = 0
    integer(int64) :: extents(most_dimensions) = 0

    logical :: named = .false.  !< a variable's, and not an expression's
    logical :: declared = .false.  !< its type stays through assignments
    logical :: fixed = .false.  !< something else sees its memory, so its shape stays too
    integer :: placement = device_default  !< the device that the program chose
    logical :: modest = .false.  !< an integer scalar that real(4) holds exactly

    type(outcome) :: failure  !< in place of a value, in an expression's
  contains
    final :: let_go
  end type holder

contains

  integer(c_intptr_t) function address_of(h)
    type(holder), target, intent(in) :: h
    address_of = transfer(c_loc(h), address_of)
  end function address_of

  logical function is_owner(h)
    type(holder), intent(in) :: h
    is_owner = h%owner == address_of(h)
  end function is_owner

  logical function is_live(handle)
    integer(int64), intent(in) :: handle
    type(c_array_info) :: info
    is_live = .false.
    if (handle /= 0) is_live = c_array_describe(handle, info) == 0
  end function is_live

  !> A handle that has gone already is no fault here: see `original`.
  subroutine release(handle)
    integer(int64), intent(in) :: handle
    integer :: status
    if (handle /= 0) status = c_array_release(handle)
  end subroutine release

  !> Elemental, because gfortran 12 hands a scalar finalizer a descriptor in place of the object.
  impure elemental subroutine let_go(h)
    type(holder), intent(inout) :: h
    if (is_owner(h)) then
      call release(h%handle)
      call release(h%original)
    end if
    h%handle = 0
    h%original = 0
  end subroutine let_go

  !> Takes over `handle` in place of the last. After a failure it releases it and changes nothing.
  subroutine hold(o, h, handle)
    type(outcome), intent(inout) :: o
    type(holder), allocatable, intent(inout) :: h
    integer(int64), intent(in) :: handle
    type(c_array_info) :: info
    if (ok(o)) call check(o, c_array_describe(handle, info))
    if (info%rank > most_dimensions) then
      call fail(o, skr_error_shape, "an array has at most 15 dimensions, not "//text(info%rank))
    end if
    if (.not. ok(o)) then
      call release(handle)
      return
    end if
    if (.not. allocated(h)) allocate (h)
    call let_go(h)
    h%handle = handle
    h%owner = address_of(h)
    h%dtype = info%dtype
    h%device = info%device
    h%rank = info%rank
    h%extents(:h%rank) = info%shape(h%rank:1:-1)
  end subroutine hold

  !> Leaves a holder that stands for an array that isn't allocated.
  subroutine empty(h)
    type(holder), intent(inout) :: h
    call let_go(h)
    h%dtype = no_type
    h%rank = 0
    h%named = .false.
    h%declared = .false.
    h%fixed = .false.
    h%placement = device_default
  end subroutine empty

  pure logical function is_empty(h)
    type(holder), intent(in) :: h
    is_empty = h%handle == 0 .and. ok(h%failure)
  end function is_empty

  !> The handle to read the value through, which stays the holder's.
  integer(int64) function usable_handle(o, h) result(handle)
    type(outcome), intent(inout) :: o
    type(holder), intent(in) :: h
    handle = h%handle
    if (.not. ok(h%failure)) then
      call fail(o, h%failure%status, h%failure%message)
    else if (is_live(h%original)) then
      handle = h%original
    else if (.not. is_owner(h)) then
      if (is_live(handle)) return
      call fail(o, skr_error_handle, "this array was copied without an assignment, as by "// &
                "allocate(source=) or a constructor, and its original has since changed or ended")
    end if
  end function usable_handle

  !> A new handle to a lazy copy; 0 on failure.
  integer(int64) function copy_of(o, handle, dtype) result(copy)
    type(outcome), intent(inout) :: o
    integer(int64), intent(in) :: handle
    integer, intent(in) :: dtype
    copy = 0
    if (ok(o)) call check(o, c_apply(op_copy, 1, [handle], dtype, copy))
  end function copy_of

  !> The handle that a variable of type `to` is assigned from. As in Fortran, one that isn't complex
  !> takes a complex value's real part, whose new handle the caller must release as `spare`.
  integer(int64) function assigned_part(o, handle, from, to, spare) result(source)
    type(outcome), intent(inout) :: o
    integer(int64), intent(in) :: handle
    integer, intent(in) :: from, to
    integer(int64), intent(out) :: spare
    call require_convertible(o, from, to)
    source = handle
    spare = 0
    if (.not. ok(o) .or. .not. is_in(from, complexes) .or. is_in(to, complexes)) return
    call check(o, c_apply(op_real, 1, [handle], from, spare))
    source = spare
  end function assigned_part
end module skerry_holders
