!> Counting elements into bins, and adding values at subscripts.
module skerry_tallies
  use, intrinsic :: iso_c_binding, only: c_loc, c_null_ptr, c_ptr
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use skerry_arrays, only: assign_result, begin_write, end_write, forward, from_native, &
                           give_computed, handle_of, rank_of, shape_of, skr_array, type_of
  use skerry_c, only: axis_flat, c_bincount, c_histogram, c_histogram_by_edges, c_scatter_add
  use skerry_elementals, only: merge
  use skerry_operands, only: axis_of, operand, require_conforming
  use skerry_operators, only: operator(-), operator(>)
  use skerry_outcomes, only: check, fail, ok, outcome, report, skr_error_index, skr_error_shape
  use skerry_reductions, only: maxval, minval
  use skerry_text, only: text
  use skerry_transfers, only: require_assignable
  use skerry_types, only: inexact, integers, is_in, numbers, ordered, require_in, skr_int64
  implicit none(type, external)
  private
  public :: skr_bincount, skr_histogram, skr_histogram_by_edges, skr_scatter_add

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

  !> The library would count from 0.
  subroutine name_bad_subscript(o, subscripts, extent)
    type(outcome), intent(inout) :: o
    type(skr_array), intent(in) :: subscripts
    integer(int64), intent(in) :: extent
    integer(int64) :: bad
    bad = minval(subscripts)
    if (bad > 0) bad = maxval(subscripts)
    call fail(o, skr_error_index, "skr_scatter_add: subscript "//text(bad)//" is outside 1:"// &
              text(extent))
  end subroutine name_bad_subscript

  !> Without `dim`, the subscripts are positions in array element order.
  subroutine skr_scatter_add(array, subscripts, values, dim, stat, errmsg)
    type(skr_array), intent(inout) :: array
    type(skr_array), intent(in) :: subscripts, values
    integer, optional, intent(in) :: dim
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(skr_array) :: indices
    type(outcome) :: o
    integer(int64), allocatable :: extents(:), picked(:)
    integer(int64) :: handle, places, terms, axis, extent
    integer :: status
    handle = begin_write(o, array)
    call require_in(o, "skr_scatter_add", type_of(array), numbers)
    places = operand(o, "a subscript", subscripts, integers)
    terms = operand(o, "skr_scatter_add", values, numbers)
    axis = axis_flat
    if (present(dim)) axis = axis_of(o, "skr_scatter_add", rank_of(array), dim)
    extents = shape_of(array)
    extent = product(extents)
    picked = shape_of(subscripts)
    if (present(dim) .and. ok(o)) then
      extent = extents(dim)
      picked = [extents(:dim - 1), shape_of(subscripts), extents(dim + 1:)]
    end if
    call require_assignable(o, shape_of(values), picked)
    ! The library would count a negative index from the end.
    call forward(indices, merge(subscripts - 1_int64, huge(0_int64), subscripts > 0))
    places = handle_of(o, indices)
    if (ok(o)) then
      status = c_scatter_add(handle, places, axis, terms)
      if (status == skr_error_index) call name_bad_subscript(o, subscripts, extent)
      call check(o, status)
    end if
    call end_write(o, array, at_once=.true.)
    call report(o, stat, errmsg)
  end subroutine skr_scatter_add
end module skerry_tallies
