!> Counting elements into bins.
module skerry_tallies
  use, intrinsic :: iso_c_binding, only: c_loc, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use skerry_arrays, only: assign_result, from_native, give_computed, rank_of, shape_of, &
                           skr_array, type_of
  use skerry_c, only: c_bincount, c_histogram, c_histogram_by_edges
  use skerry_operands, only: operand, require_conforming
  use skerry_outcomes, only: check, fail, ok, outcome, report, skr_error_shape
  use skerry_text, only: text
  use skerry_types, only: inexact, integers, is_in, numbers, ordered, skr_int64
  implicit none(type, external)
  private
  public :: skr_bincount, skr_histogram, skr_histogram_by_edges

contains

  !> Gives the weights' handle, or 0 for none, and the type of the totals.
  subroutine read_weights(o, name, array, weights, handle, dtype)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    type(skr_array), intent(in) :: array
    type(skr_array), optional, intent(in) :: weights
    integer(int64), intent(out) :: handle
    integer, intent(out) :: dtype
    handle = 0
    dtype = skr_int64
    if (.not. present(weights)) return
    handle = operand(o, name, weights, numbers)
    call require_conforming(o, name, array, weights)
    if (is_in(type_of(weights), inexact)) dtype = type_of(weights)
  end subroutine read_weights

  function skr_bincount(array, weights, least_bins) result(r)
    type(skr_array), intent(in) :: array
    type(skr_array), optional, intent(in) :: weights
    integer, optional, intent(in) :: least_bins
    type(skr_array) :: r
    type(outcome) :: o
    integer(int64) :: handle, terms, least, made
    integer :: dtype
    handle = operand(o, "skr_bincount", array, integers)
    call read_weights(o, "skr_bincount", array, weights, terms, dtype)
    least = 0
    if (present(least_bins)) least = least_bins
    made = 0
    if (ok(o)) call check(o, c_bincount(handle, terms, least, dtype, made))
    call give_computed(o, r, made)
  end function skr_bincount

  function skr_histogram_by_edges(array, edges, weights) result(r)
    type(skr_array), intent(in) :: array, edges
    type(skr_array), optional, intent(in) :: weights
    type(skr_array) :: r
    type(outcome) :: o
    integer(int64) :: handle, row, terms, made
    integer :: dtype
    handle = operand(o, "a histogram", array, ordered)
    row = operand(o, "a histogram", edges, ordered)
    call read_weights(o, "a histogram", array, weights, terms, dtype)
    made = 0
    if (ok(o)) call check(o, c_histogram_by_edges(handle, terms, row, dtype, made))
    call give_computed(o, r, made)
  end function skr_histogram_by_edges

  subroutine read_range(o, range, ends)
    type(outcome), intent(inout) :: o
    type(skr_array), intent(in) :: range
    real(real64), intent(out) :: ends(2)
    integer(int64) :: unused
    unused = operand(o, "a range", range, ordered)
    if (rank_of(range) /= 1 .or. any(shape_of(range) /= 2)) then
      call fail(o, skr_error_shape, "a range has two ends, not shape "//text(shape_of(range)))
    end if
    ends = 0
    if (ok(o)) ends = range
  end subroutine read_range

  subroutine skr_histogram(array, bins, totals, edges, range, weights, stat, errmsg)
    type(skr_array), intent(in) :: array
    integer, intent(in) :: bins
    type(skr_array), intent(inout) :: totals
    type(skr_array), optional, intent(inout) :: edges
    type(*), optional, target, intent(in) :: range(..)
    type(skr_array), optional, intent(in) :: weights
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(skr_array) :: found(2)
    type(outcome) :: o
    type(c_ptr) :: given
    real(real64), target :: ends(2)
    integer(int64) :: handle, terms, made(2)
    integer :: dtype
    handle = operand(o, "a histogram", array, ordered)
    call read_weights(o, "a histogram", array, weights, terms, dtype)
    given = c_null_ptr
    if (present(range)) then
      call read_range(o, from_native(range), ends)
      given = c_loc(ends)
    end if
    made = 0
    if (ok(o)) then
      call check(o, c_histogram(handle, terms, int(bins, int64), given, dtype, made(1), made(2)))
    end if
    call give_computed(o, found(1), made(1))
    call give_computed(o, found(2), made(2))
    call assign_result(o, totals, found(1))
    if (present(edges)) call assign_result(o, edges, found(2))
    call report(o, stat, errmsg)
  end subroutine skr_histogram
end module skerry_tallies
