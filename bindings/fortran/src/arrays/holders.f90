!> The owner of an array's handle.
!>
!> An skr_array keeps its holder in an allocatable component. gfortran 12 finalizes no function
!> result, but it does deallocate such a result's components, so no operator leaks.
!>
!> The compiler makes all copies of lists and derived types, and each copy of a holder is then
!> detached: it gets a handle of its own, to a lazy copy. flang does that through the defined
!> assignment, and gfortran through copies_gfortran.c. lifetimes.h says when handles are released.
!>
!> flang also copies a holder's bits alone, into temporaries and for ALLOCATE(SOURCE=). A holder
!> therefore records its address, and one that finds itself elsewhere only borrows. Its original
!> takes a new handle whenever it changes, so such a copy is either right or refused.
module skerry_holders
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_int32_t, c_int64_t, c_intptr_t, c_loc, &
                                         c_ptr, c_size_t
  use, intrinsic :: iso_fortran_env, only: int64
  use skerry_c, only: c_apply, c_array_describe, c_array_info, c_array_release, c_eval_later, &
                      device_default, op_copy, op_real
  use skerry_natives, only: most_dimensions
  use skerry_outcomes, only: check, fail, ok, outcome, skr_error_handle, skr_error_shape
  use skerry_text, only: text
  use skerry_types, only: complexes, is_in, no_type, require_convertible
  implicit none(type, external)
  private
  public :: holder, create, is_owner, hold, is_empty, usable_handle, suspect, collect, collect_some
  public :: release, copy_of, assigned_part, holder_bytes

  type :: holder
    integer(int64) :: handle = 0
    !> In a result that may already be computed, that array, of which `handle` is a lazy copy. The
    !> first assignment takes it and saves a pass. Later uses find it released and read the copy.
    integer(int64) :: original = 0
    integer(c_intptr_t) :: owner = 0
    integer(int64) :: stamp = 0  !< names the value, and so is the same in copies
    integer :: dtype = no_type
    integer :: device = device_default
    integer :: rank = 0
    integer(int64) :: extents(most_dimensions) = 0
    integer :: lower(most_dimensions) = 1

    logical :: named = .false.  !< a variable's, and not an expression's
    logical :: declared = .false.  !< its type stays through assignments
    logical :: fixed = .false.  !< something else sees its memory, so its shape stays too
    integer :: placement = device_default  !< the device that the program chose
    logical :: modest = .false.  !< an integer scalar that real(4) holds exactly

    type(outcome) :: failure = outcome()  !< in place of a value, in an expression's
  contains
#ifndef __GFORTRAN__
    procedure, private :: assign_holder
    generic :: assignment(=) => assign_holder
#endif
    final :: finalize
  end type holder

#ifdef __GFORTRAN__
  character(*), parameter :: why_gone = "this expression was written or copied long ago, and "// &
                                        "freed since gfortran may not: assign it to a variable"
#else
  character(*), parameter :: why_gone = "flang copied this array without an assignment, as for "// &
                                        "allocate(source=), and the original has changed or "// &
                                        "ended: write copy = original"
#endif

  integer(c_size_t), protected, bind(c, name="skerry_fortran_holder_bytes") :: &
    holder_bytes = storage_size(holder())/8

  type, bind(c) :: handles
    integer(c_int64_t) :: handle = 0, original = 0
  end type handles

  interface
    subroutine c_end(address, old, is_variable) bind(c, name="skerry_fortran_end")
      import
      implicit none(type, external)
      integer(c_intptr_t), value, intent(in) :: address
      type(handles), value, intent(in) :: old
      integer(c_int32_t), value, intent(in) :: is_variable
    end subroutine c_end

    subroutine c_suspect(address, held) bind(c, name="skerry_fortran_suspect")
      import
      implicit none(type, external)
      integer(c_intptr_t), value, intent(in) :: address
      type(handles), value, intent(in) :: held
    end subroutine c_suspect

    integer(c_int32_t) function c_use(address) bind(c, name="skerry_fortran_use")
      import
      implicit none(type, external)
      integer(c_intptr_t), value, intent(in) :: address
    end function c_use

    subroutine collect() bind(c, name="skerry_fortran_collect")
      implicit none(type, external)
    end subroutine collect

    subroutine collect_some() bind(c, name="skerry_fortran_collect_some")
      implicit none(type, external)
    end subroutine collect_some

    subroutine skerry_fortran_watch(h)
      import
      implicit none(type, external)
      class(holder), allocatable, intent(inout) :: h
    end subroutine skerry_fortran_watch
  end interface

contains

  subroutine create(h)
    class(holder), allocatable, intent(inout) :: h
    allocate (h)
#ifdef __GFORTRAN__
    call skerry_fortran_watch(h)
#endif
  end subroutine create

  !> With its bits flipped, so that other data that points to itself doesn't pass for an owner.
  integer(c_intptr_t) function address_of(h)
    type(holder), target, intent(in) :: h
    address_of = not(transfer(c_loc(h), address_of))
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

  !> Releases what the holder owned, and makes it the owner of these.
  subroutine own(h, handle, original)
    type(holder), intent(inout) :: h
    integer(int64), intent(in) :: handle, original
    if (is_owner(h)) then
      call release(h%handle)
      call release(h%original)
    end if
    h%handle = handle
    h%original = original
    h%owner = address_of(h)
  end subroutine own

  !> Elemental, because gfortran 12 hands a scalar finalizer a descriptor in place of the object.
  impure elemental subroutine finalize(h)
    type(holder), intent(inout) :: h
    if (is_owner(h)) call c_end(h%owner, handles(h%handle, h%original), merge(1, 0, h%named))
    h%handle = 0
    h%original = 0
    h%owner = 0
    h%stamp = 0
    h%failure%status = 0
  end subroutine finalize

  !> After a use that may be an expression's last, though gfortran won't end it.
  subroutine suspect(h)
    type(holder), intent(in) :: h
    if (.not. h%named .and. h%handle /= 0) call c_suspect(h%owner, handles(h%handle, h%original))
  end subroutine suspect

  !> Makes a bare copy of a holder into a variable of its own, with the same value and bounds.
  subroutine detach(h)
    type(holder), intent(inout) :: h
    type(outcome) :: o
    integer(int64) :: copy
    if (h%handle == 0) return
    copy = usable_handle(o, h)
    copy = copy_of(o, copy, h%dtype)
    call suspect(h)
    h%owner = 0
    if (ok(o)) call check(o, c_eval_later(copy))
    call own(h, copy, 0_int64)
    h%failure = o
    h%named = .true.
    h%declared = .false.
    h%fixed = .false.
    h%placement = device_default
  end subroutine detach

#ifdef __GFORTRAN__
  subroutine detach_at(address) bind(c, name="skerry_fortran_detach")
    type(c_ptr), value, intent(in) :: address
    type(holder), pointer :: h
    call c_f_pointer(address, h)
    call detach(h)
  end subroutine detach_at

  !> For any block that is large enough to be a holder, and is about to be freed.
  subroutine finalize_at(address) bind(c, name="skerry_fortran_finalize")
    type(c_ptr), value, intent(in) :: address
    type(holder), pointer :: h
    call c_f_pointer(address, h)
    if (is_owner(h)) call finalize(h)
  end subroutine finalize_at
#else
  !> The compiler has finalized `to` already.
  subroutine assign_holder(to, from)
    class(holder), intent(inout) :: to
    type(holder), intent(in) :: from
    to%handle = from%handle
    to%original = from%original
    to%owner = 0
    to%stamp = from%stamp
    to%named = from%named
    to%dtype = from%dtype
    to%device = from%device
    to%rank = from%rank
    to%extents = from%extents
    to%lower = from%lower
    to%failure = from%failure
    call detach(to)
  end subroutine assign_holder
#endif

  !> Takes over `handle` in place of the last. After a failure it releases it and changes nothing.
  !> If the array is `computed`, it becomes the `original`.
  subroutine hold(o, h, handle, computed)
    type(outcome), intent(inout) :: o
    class(holder), allocatable, intent(inout) :: h
    integer(int64), intent(in) :: handle
    logical, optional, intent(in) :: computed
    type(c_array_info) :: info
    type(outcome) :: spare
    integer(int64) :: copy
    if (ok(o)) call check(o, c_array_describe(handle, info))
    if (info%rank > most_dimensions) then
      call fail(o, skr_error_shape, "an array has at most 15 dimensions, not "//text(info%rank))
    end if
    if (.not. ok(o)) then
      call release(handle)
      return
    end if
    if (.not. allocated(h)) call create(h)
    copy = 0
    if (present(computed)) then
      if (computed) copy = copy_of(spare, handle, info%dtype)
    end if
    call own(h, merge(copy, handle, copy /= 0), merge(handle, 0_int64, copy /= 0))
    h%stamp = h%handle
    h%dtype = info%dtype
    h%device = info%device
    h%rank = info%rank
    h%extents(:h%rank) = info%shape(h%rank:1:-1)
    h%failure%status = 0
  end subroutine hold

  pure logical function is_empty(h)
    type(holder), intent(in) :: h
    is_empty = h%handle == 0 .and. ok(h%failure)
  end function is_empty

  !> The handle to read the value through, which stays the holder's.
  integer(int64) function usable_handle(o, h) result(handle)
    type(outcome), intent(inout) :: o
    type(holder), intent(in) :: h
    logical :: may_be_gone
    handle = h%handle
    may_be_gone = .not. is_owner(h)
    if (.not. h%named) may_be_gone = c_use(h%owner) /= 0 .or. may_be_gone
    if (.not. ok(h%failure)) then
      call fail(o, h%failure%status, h%failure%message)
    else if (is_live(h%original)) then
      handle = h%original
    else if (may_be_gone) then
      if (.not. is_live(handle)) call fail(o, skr_error_handle, why_gone)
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
