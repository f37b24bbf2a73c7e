!> Gives a variable a new value. On failure it keeps the old one.
!>
!> The work goes on the stream that is current at the statement. The library may hold it back to
!> fuse it with later statements, unless the caller wants it `at_once` so as to see its errors.
module skerry_assignments
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env, only: int64
  use skerry_c, only: c_array_full, c_array_share, c_array_to_device, c_assign, c_eval, &
                      c_eval_later, device_default
  use skerry_holders, only: assigned_part, collect, copy_of, hold, holder, is_empty, is_owner, &
                            release, usable_handle
  use skerry_outcomes, only: check, ok, outcome
  use skerry_transfers, only: require_assignable, reversed
  use skerry_types, only: inexact, integers, is_in
  implicit none(type, external)
  private
  public :: assign, zeros, make_writable, note_change

contains

  !> A new handle to lazy zeros; 0 on failure.
  integer(int64) function zeros(o, dtype, extents, device) result(handle)
    type(outcome), intent(inout) :: o
    integer, intent(in) :: dtype, device
    integer(int64), intent(in) :: extents(:)
    integer(int64), target :: bits(2)
    handle = 0
    bits = 0
    if (.not. ok(o)) return
    call check(o, c_array_full(dtype, size(extents), reversed(extents), c_loc(bits), device, &
                               handle))
  end function zeros

  subroutine assign(o, variable, value, at_once)
    type(outcome), intent(inout) :: o
    class(holder), allocatable, intent(inout) :: variable
    type(holder), intent(in) :: value
    logical, intent(in) :: at_once
    integer :: lower(size(value%lower))
    logical :: exists, keeps_bounds
    exists = allocated(variable)
    if (exists) exists = .not. is_empty(variable)
    ! An empty one may be a component, in the middle of an assignment that the compiler makes.
    if (exists) call collect()
    lower = value%lower
    keeps_bounds = .true.
    if (.not. exists) then
      keeps_bounds = .false.
      if (allocated(variable)) deallocate (variable)
      call replace(o, variable, value, value%dtype, device_default, at_once)
    else if (is_owner(variable) .and. variable%fixed) then
      call overwrite(o, variable, value)
    else if (variable%rank > 0 .and. value%rank == 0) then
      call fill(o, variable, value, at_once)
    else
      keeps_bounds = variable%rank == value%rank .and. &
                     all(variable%extents(:value%rank) == value%extents(:value%rank))
      call replace(o, variable, value, assigned_type(variable, value), (variable%placement), &
                   at_once)
    end if
    if (ok(o) .and. .not. keeps_bounds) variable%lower = lower
  end subroutine assign

  !> Integers don't turn a variable of reals into one whose division truncates.
  pure integer function assigned_type(variable, value) result(dtype)
    type(holder), intent(in) :: variable, value
    dtype = value%dtype
    if (variable%declared) dtype = variable%dtype
    if (is_in(variable%dtype, inexact) .and. is_in(value%dtype, integers)) dtype = variable%dtype
  end function assigned_type

  subroutine replace(o, variable, value, dtype, placement, at_once)
    type(outcome), intent(inout) :: o
    class(holder), allocatable, intent(inout) :: variable
    type(holder), intent(in) :: value
    integer, intent(in) :: dtype, placement
    logical, intent(in) :: at_once
    integer(int64) :: source, made, converted, part
    source = usable_handle(o, value)
    source = assigned_part(o, source, value%dtype, dtype, part)
    if (.not. ok(o)) return
    made = 0
    if (source == value%original .and. dtype == value%dtype .and. &
        any(placement == [device_default, value%device])) then
      call check(o, c_array_share(source, made))
      call release(source)
    else if (placement == device_default) then
      made = copy_of(o, source, dtype)
    else
      converted = copy_of(o, source, dtype)
      if (ok(o)) call check(o, c_array_to_device(converted, placement, made))
      call release(converted)
    end if
    call release(part)
    call settle(o, variable, made, at_once)
  end subroutine replace

  subroutine fill(o, variable, value, at_once)
    type(outcome), intent(inout) :: o
    class(holder), allocatable, intent(inout) :: variable
    type(holder), intent(in) :: value
    logical, intent(in) :: at_once
    integer(int64) :: source, made, part
    source = usable_handle(o, value)
    source = assigned_part(o, source, value%dtype, variable%dtype, part)
    made = zeros(o, variable%dtype, variable%extents(:variable%rank), variable%placement)
    if (ok(o)) call check(o, c_assign(made, source))
    call release(part)
    call settle(o, variable, made, at_once)
  end subroutine fill

  !> The old value goes last if it must survive an error. Otherwise it goes first, so that it isn't
  !> computed should the library choose this moment to send what it holds.
  subroutine settle(o, variable, made, at_once)
    type(outcome), intent(inout) :: o
    class(holder), allocatable, intent(inout) :: variable
    integer(int64), intent(in) :: made
    logical, intent(in) :: at_once
    if (ok(o) .and. at_once) call check(o, c_eval(made))
    call hold(o, variable, made)
    if (.not. ok(o)) return
    variable%named = .true.
    variable%fixed = .false.
    variable%modest = .false.
    if (.not. at_once) call check(o, c_eval_later(made))
  end subroutine settle

  subroutine overwrite(o, variable, value)
    type(outcome), intent(inout) :: o
    class(holder), allocatable, intent(inout) :: variable
    type(holder), intent(in) :: value
    integer(int64) :: source, part
    source = usable_handle(o, value)
    source = assigned_part(o, source, value%dtype, variable%dtype, part)
    call require_assignable(o, value%extents(:value%rank), variable%extents(:variable%rank))
    if (ok(o)) call check(o, c_assign(variable%handle, source))
    call release(part)
    call note_change(o, variable, at_once=.true.)
  end subroutine overwrite

  !> Before a write in place: a copy or an expression first gets memory of its own.
  subroutine make_writable(o, variable)
    type(outcome), intent(inout) :: o
    class(holder), allocatable, intent(inout) :: variable
    integer(int64) :: made
    call collect()
    if (is_owner(variable) .and. variable%named) return
    made = usable_handle(o, variable)
    made = copy_of(o, made, variable%dtype)
    call settle(o, variable, made, at_once=.true.)
  end subroutine make_writable

  !> After a write in place: enqueues it, and cuts off copies of the holder, which would show it.
  !> A write to memory that something else sees is never held back.
  subroutine note_change(o, variable, at_once)
    type(outcome), intent(inout) :: o
    class(holder), allocatable, intent(inout) :: variable
    logical, intent(in) :: at_once
    type(outcome) :: renewal
    integer(int64) :: renewed
    if (.not. ok(o)) return
    renewed = 0
    call check(renewal, c_array_share(variable%handle, renewed))
    call hold(renewal, variable, renewed)
    o = renewal
    if (.not. ok(o)) return
    if (at_once .or. variable%fixed) then
      call check(o, c_eval(variable%handle))
    else
      call check(o, c_eval_later(variable%handle))
    end if
  end subroutine note_change
end module skerry_assignments
