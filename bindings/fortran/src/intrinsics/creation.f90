!> Arrays made from a rule. They are lazy, and fuse with what reads them.
module skerry_creation
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env, only: int32, int64, real64
  use skerry_arrays, only: give, shape_of, skr_array, skr_assign, type_of
  use skerry_c, only: c_array_eye, c_array_linspace, c_array_random, c_array_sequence, &
                      device_default, uniform
  use skerry_natives, only: read_real
  use skerry_operands, only: operand
  use skerry_outcomes, only: check, fail, ok, outcome, skr_error_argument
  use skerry_transfers, only: reversed
  use skerry_types, only: real_of_kind, reals, skr_int32
  implicit none(type, external)
  private
  public :: random_number, skr_sequence, skr_linspace, skr_eye

  interface random_number
    module procedure random_array
  end interface random_number

contains

  !> The seed is drawn from the compiler's generator, so RANDOM_SEED and RANDOM_INIT govern it.
  subroutine random_array(harvest)
    type(skr_array), intent(inout) :: harvest
    type(skr_array) :: drawn
    type(outcome) :: o
    real(real64) :: halves(2)
    integer(int64) :: seed, made
    made = operand(o, "random_number", harvest, reals)
    call random_number(halves)
    seed = ior(shiftl(int(halves(1)*2d0**32, int64), 32), int(halves(2)*2d0**32, int64))
    made = 0
    if (ok(o)) then
      call check(o, c_array_random(uniform, type_of(harvest), size(shape_of(harvest)), &
                                   reversed(shape_of(harvest)), seed, 0_int64, device_default, &
                                   made))
    end if
    call give(o, drawn, made)
    call skr_assign(harvest, drawn)
  end subroutine random_array

  !> `[(i, i=first, last, stride)]`.
  function skr_sequence(first, last, stride) result(r)
    integer, intent(in) :: first, last
    integer, optional, intent(in) :: stride
    type(skr_array) :: r
    type(outcome) :: o
    integer(int32), target :: start, step
    integer(int64) :: count, made
    start = first
    step = 1
    if (present(stride)) step = stride
    made = 0
    if (step == 0) then
      call fail(o, skr_error_argument, "skr_sequence: the stride is 0")
    else
      count = max((int(last, int64) - first + step)/step, 0_int64)
      call check(o, c_array_sequence(skr_int32, 1, [count], c_loc(start), c_loc(step), &
                                     device_default, made))
    end if
    call give(o, r, made)
  end function skr_sequence

  function skr_linspace(first, last, n, kind) result(r)
    class(*), intent(in) :: first, last
    integer, intent(in) :: n
    integer, optional, intent(in) :: kind
    type(skr_array) :: r
    type(outcome) :: o
    real(real64) :: ends(2)
    integer(int64) :: made
    integer :: dtype
    ends(1) = read_real(o, "skr_linspace", first)
    ends(2) = read_real(o, "skr_linspace", last)
    dtype = real_of_kind(o, "skr_linspace", kind)
    made = 0
    if (ok(o)) then
      call check(o, c_array_linspace(dtype, ends(1), ends(2), int(max(n, 0), int64), &
                                     device_default, made))
    end if
    call give(o, r, made)
  end function skr_linspace

  function skr_eye(n, kind) result(r)
    integer, intent(in) :: n
    integer, optional, intent(in) :: kind
    type(skr_array) :: r
    type(outcome) :: o
    integer(int64) :: side, made
    integer :: dtype
    dtype = real_of_kind(o, "skr_eye", kind)
    side = max(n, 0)
    made = 0
    if (ok(o)) call check(o, c_array_eye(dtype, side, side, 0_int64, device_default, made))
    call give(o, r, made)
  end function skr_eye
end module skerry_creation
