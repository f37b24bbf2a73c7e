!> The linear algebra that has several results. Leaving out an optional one can save work.
module skerry_factorizations
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use skerry_arrays, only: rank_of, shape_of, skr_array
  use skerry_c, only: c_eig, c_eigh, c_eigh_part, c_lstsq, c_lu, c_qr, c_slogdet, c_svd, &
                      lu_matrix, qr_complete, qr_reduced
  use skerry_matrices, only: assign_output, matrix, output, result_handles, triangle_of
  use skerry_outcomes, only: check_matrices, fail, ok, outcome, report, skr_error_index
  use skerry_solvers, only: cutoff
  use skerry_text, only: text
  implicit none(type, external)
  private
  public :: skr_slogdet, skr_lu, skr_qr, skr_svd, skr_eigh, skr_eig, skr_lstsq

contains

  pure logical function is_true(flag)
    logical, optional, intent(in) :: flag
    is_true = .false.
    if (present(flag)) is_true = flag
  end function is_true

  subroutine skr_slogdet(a, sign, logarithm, stat, errmsg)
    type(skr_array), intent(in) :: a
    type(skr_array), intent(inout) :: sign, logarithm
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(skr_array) :: view
    type(outcome) :: o
    type(result_handles), target :: list
    integer(int64) :: handle
    handle = matrix(o, "skr_slogdet", a, view)
    if (ok(o)) then
      call check_matrices(o, c_slogdet(handle, output(list, 1, sign), output(list, 2, logarithm)))
    end if
    call assign_output(o, list, 1, sign, .false.)
    call assign_output(o, list, 2, logarithm, .false.)
    call report(o, stat, errmsg)
  end subroutine skr_slogdet

  subroutine skr_lu(a, p, l, u, stat, errmsg)
    type(skr_array), intent(in) :: a
    type(skr_array), optional, intent(inout) :: p, l, u
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(skr_array) :: view
    type(outcome) :: o
    type(result_handles), target :: list
    integer(int64) :: handle
    handle = matrix(o, "skr_lu", a, view)
    if (ok(o)) then
      call check_matrices(o, c_lu(handle, lu_matrix, output(list, 1, p), output(list, 2, l), &
                                  output(list, 3, u)))
    end if
    call assign_output(o, list, 1, p, .true.)
    call assign_output(o, list, 2, l, .true.)
    call assign_output(o, list, 3, u, .true.)
    call report(o, stat, errmsg)
  end subroutine skr_lu

  subroutine skr_qr(a, q, r, complete, stat, errmsg)
    type(skr_array), intent(in) :: a
    type(skr_array), optional, intent(inout) :: q, r
    logical, optional, intent(in) :: complete
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(skr_array) :: view
    type(outcome) :: o
    type(result_handles), target :: list
    integer(int64) :: handle
    handle = matrix(o, "skr_qr", a, view)
    if (ok(o)) then
      call check_matrices(o, c_qr(handle, merge(qr_complete, qr_reduced, is_true(complete)), &
                                  output(list, 1, q), output(list, 2, r)))
    end if
    call assign_output(o, list, 1, q, .true.)
    call assign_output(o, list, 2, r, .true.)
    call report(o, stat, errmsg)
  end subroutine skr_qr

  subroutine skr_svd(a, s, u, vh, complete, stat, errmsg)
    type(skr_array), intent(in) :: a
    type(skr_array), intent(inout) :: s
    type(skr_array), optional, intent(inout) :: u, vh
    logical, optional, intent(in) :: complete
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(skr_array) :: view
    type(outcome) :: o
    type(result_handles), target :: list
    integer(int64) :: handle
    handle = matrix(o, "skr_svd", a, view)
    if (ok(o)) then
      call check_matrices(o, c_svd(handle, merge(1, 0, is_true(complete)), output(list, 1, u), &
                                   output(list, 2, s), output(list, 3, vh)))
    end if
    call assign_output(o, list, 1, u, .true.)
    call assign_output(o, list, 2, s, .false.)
    call assign_output(o, list, 3, vh, .true.)
    call report(o, stat, errmsg)
  end subroutine skr_svd

  pure subroutine require_subset(o, subset, extents)
    type(outcome), intent(inout) :: o
    integer, intent(in) :: subset(2)
    integer(int64), intent(in) :: extents(:)
    if (size(extents) < 2) return
    if (subset(1) >= 1 .and. subset(1) <= subset(2) .and. subset(2) <= extents(1)) return
    call fail(o, skr_error_index, "skr_eigh: the subset "//text(subset(1))//":"// &
              text(subset(2))//" isn't a part of 1:"//text(extents(1)))
  end subroutine require_subset

  !> `subset` is the first and the last of the eigenvalues to find, counted from 1.
  subroutine skr_eigh(a, values, vectors, b, lower, stat, errmsg, subset)
    type(skr_array), intent(in) :: a
    type(skr_array), intent(inout) :: values
    type(skr_array), optional, intent(inout) :: vectors
    type(skr_array), optional, intent(in) :: b
    logical, optional, intent(in) :: lower
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    integer, optional, intent(in) :: subset(2)
    type(skr_array) :: views(2)
    type(outcome) :: o
    type(result_handles), target :: list
    integer(int64) :: handle, second, first
    handle = matrix(o, "skr_eigh", a, views(1))
    second = 0
    if (present(b)) second = matrix(o, "skr_eigh", b, views(2))
    if (present(subset)) call require_subset(o, subset, shape_of(a))
    if (ok(o) .and. present(subset)) then
      first = subset(1) - 1
      call check_matrices(o, c_eigh_part(handle, second, triangle_of(lower), first, &
                                         subset(2) - first, output(list, 1, values), &
                                         output(list, 2, vectors)))
    else if (ok(o)) then
      call check_matrices(o, c_eigh(handle, second, triangle_of(lower), output(list, 1, values), &
                                    output(list, 2, vectors)))
    end if
    call assign_output(o, list, 1, values, .false.)
    call assign_output(o, list, 2, vectors, .true.)
    call report(o, stat, errmsg)
  end subroutine skr_eigh

  subroutine skr_eig(a, values, right, left, stat, errmsg)
    type(skr_array), intent(in) :: a
    type(skr_array), intent(inout) :: values
    type(skr_array), optional, intent(inout) :: right, left
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(skr_array) :: view
    type(outcome) :: o
    type(result_handles), target :: list
    integer(int64) :: handle
    handle = matrix(o, "skr_eig", a, view)
    if (ok(o)) then
      call check_matrices(o, c_eig(handle, output(list, 1, values), output(list, 2, left), &
                                   output(list, 3, right)))
    end if
    call assign_output(o, list, 1, values, .false.)
    call assign_output(o, list, 2, left, .true.)
    call assign_output(o, list, 3, right, .true.)
    call report(o, stat, errmsg)
  end subroutine skr_eig

  subroutine skr_lstsq(a, b, x, residuals, rank, s, rcond, stat, errmsg)
    type(skr_array), intent(in) :: a, b
    type(skr_array), intent(inout) :: x
    type(skr_array), optional, intent(inout) :: residuals, rank, s
    class(*), optional, intent(in) :: rcond
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(skr_array) :: views(2)
    type(outcome) :: o
    type(result_handles), target :: list
    real(real64) :: least
    integer(int64) :: left, right
    left = matrix(o, "skr_lstsq", a, views(1))
    right = matrix(o, "skr_lstsq", b, views(2))
    least = cutoff(o, "rcond", rcond)
    if (ok(o)) then
      call check_matrices(o, c_lstsq(left, right, least, output(list, 1, x), &
                                     output(list, 2, residuals), output(list, 3, rank), &
                                     output(list, 4, s)))
    end if
    call assign_output(o, list, 1, x, rank_of(views(2)) > 1)
    call assign_output(o, list, 2, residuals, .false.)
    call assign_output(o, list, 3, rank, .false.)
    call assign_output(o, list, 4, s, .false.)
    call report(o, stat, errmsg)
  end subroutine skr_lstsq
end module skerry_factorizations
