!> The linear algebra that has one result. A matrix is the first two dimensions, and any others are
!> its batch.
module skerry_solvers
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use skerry_arrays, only: give_computed, rank_of, skr_array
  use skerry_c, only: c_cho_solve, c_cholesky, c_det, c_inv, c_matrix_rank, c_norm, &
                      c_norm_options, c_pinv, c_solve, c_solve_options, c_solve_triangular, &
                      c_triangular_options, norm_nuclear, norm_order
  use skerry_choices, only: choice, structures, transpositions
  use skerry_matrices, only: give_matrix, matrix, triangle_of
  use skerry_natives, only: read_real
  use skerry_operands, only: axis_of, operand
  use skerry_outcomes, only: check, check_matrices, fail, ok, outcome, skr_error_argument
  use skerry_text, only: lower_case
  use skerry_types, only: numbers
  implicit none(type, external)
  private
  public :: skr_solve, skr_solve_triangular, skr_inv, skr_det, skr_cholesky, skr_cho_solve
  public :: skr_pinv, skr_matrix_rank, skr_norm, cutoff

contains

  type(c_solve_options) function solve_options(o, structure, lower) result(options)
    type(outcome), intent(inout) :: o
    character(*), optional, intent(in) :: structure
    logical, optional, intent(in) :: lower
    options%triangle = triangle_of(lower)
    if (present(structure)) options%structure = choice(o, "structure", structure, structures)
  end function solve_options

  !> Without one, the library chooses.
  real(real64) function cutoff(o, name, given)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: name
    class(*), optional, intent(in) :: given
    cutoff = -1
    if (present(given)) cutoff = read_real(o, name, given)
  end function cutoff

  function skr_solve(a, b, structure, lower) result(x)
    type(skr_array), intent(in) :: a, b
    character(*), optional, intent(in) :: structure
    logical, optional, intent(in) :: lower
    type(skr_array) :: x
    type(skr_array) :: views(2)
    type(outcome) :: o
    type(c_solve_options) :: options
    integer(int64) :: left, right, made
    left = matrix(o, "skr_solve", a, views(1))
    right = matrix(o, "skr_solve", b, views(2))
    options = solve_options(o, structure, lower)
    made = 0
    if (ok(o)) call check_matrices(o, c_solve(left, right, options, made))
    call give_matrix(o, x, made, rank_of(b) > 1)
  end function skr_solve

  function skr_inv(a, structure, lower) result(inverse)
    type(skr_array), intent(in) :: a
    character(*), optional, intent(in) :: structure
    logical, optional, intent(in) :: lower
    type(skr_array) :: inverse
    type(skr_array) :: view
    type(outcome) :: o
    type(c_solve_options) :: options
    integer(int64) :: handle, made
    handle = matrix(o, "skr_inv", a, view)
    options = solve_options(o, structure, lower)
    made = 0
    if (ok(o)) call check_matrices(o, c_inv(handle, options, made))
    call give_matrix(o, inverse, made, .true.)
  end function skr_inv

  function skr_solve_triangular(a, b, lower, trans, unit_diagonal) result(x)
    type(skr_array), intent(in) :: a, b
    logical, optional, intent(in) :: lower, unit_diagonal
    character(*), optional, intent(in) :: trans
    type(skr_array) :: x
    type(skr_array) :: views(2)
    type(outcome) :: o
    type(c_triangular_options) :: options
    integer(int64) :: left, right, made
    left = matrix(o, "skr_solve_triangular", a, views(1))
    right = matrix(o, "skr_solve_triangular", b, views(2))
    options%triangle = triangle_of(lower)
    if (present(trans)) options%transposition = choice(o, "transposition", trans, transpositions)
    if (present(unit_diagonal)) options%unit_diagonal = merge(1, 0, unit_diagonal)
    made = 0
    if (ok(o)) call check_matrices(o, c_solve_triangular(left, right, options, made))
    call give_matrix(o, x, made, rank_of(b) > 1)
  end function skr_solve_triangular

  function skr_det(a) result(determinant)
    type(skr_array), intent(in) :: a
    type(skr_array) :: determinant
    type(skr_array) :: view
    type(outcome) :: o
    integer(int64) :: handle, made
    handle = matrix(o, "skr_det", a, view)
    made = 0
    if (ok(o)) call check_matrices(o, c_det(handle, made))
    call give_computed(o, determinant, made)
  end function skr_det

  function skr_cholesky(a, lower) result(factor)
    type(skr_array), intent(in) :: a
    logical, optional, intent(in) :: lower
    type(skr_array) :: factor
    type(skr_array) :: view
    type(outcome) :: o
    integer(int64) :: handle, made
    handle = matrix(o, "skr_cholesky", a, view)
    made = 0
    if (ok(o)) call check_matrices(o, c_cholesky(handle, triangle_of(lower), made))
    call give_matrix(o, factor, made, .true.)
  end function skr_cholesky

  function skr_cho_solve(factor, b, lower) result(x)
    type(skr_array), intent(in) :: factor, b
    logical, optional, intent(in) :: lower
    type(skr_array) :: x
    type(skr_array) :: views(2)
    type(outcome) :: o
    integer(int64) :: left, right, made
    left = matrix(o, "skr_cho_solve", factor, views(1))
    right = matrix(o, "skr_cho_solve", b, views(2))
    made = 0
    if (ok(o)) call check_matrices(o, c_cho_solve(left, right, triangle_of(lower), made))
    call give_matrix(o, x, made, rank_of(b) > 1)
  end function skr_cho_solve

  function skr_pinv(a, rcond) result(inverse)
    type(skr_array), intent(in) :: a
    class(*), optional, intent(in) :: rcond
    type(skr_array) :: inverse
    type(skr_array) :: view
    type(outcome) :: o
    real(real64) :: least
    integer(int64) :: handle, made
    handle = matrix(o, "skr_pinv", a, view)
    least = cutoff(o, "rcond", rcond)
    made = 0
    if (ok(o)) call check_matrices(o, c_pinv(handle, least, made))
    call give_matrix(o, inverse, made, .true.)
  end function skr_pinv

  function skr_matrix_rank(a, tolerance) result(r)
    type(skr_array), intent(in) :: a
    class(*), optional, intent(in) :: tolerance
    type(skr_array) :: r
    type(skr_array) :: view
    type(outcome) :: o
    real(real64) :: least
    integer(int64) :: handle, made
    handle = matrix(o, "skr_matrix_rank", a, view)
    least = cutoff(o, "tolerance", tolerance)
    made = 0
    if (ok(o)) call check_matrices(o, c_matrix_rank(handle, least, made))
    call give_computed(o, r, made)
  end function skr_matrix_rank

  !> `order` is a number, "fro" or "nuc". With it and no `dim`, the norms are of matrices.
  function skr_norm(array, order, dim) result(r)
    type(skr_array), intent(in) :: array
    class(*), optional, intent(in) :: order
    integer, optional, intent(in) :: dim
    type(skr_array) :: r
    type(outcome) :: o
    type(c_norm_options) :: options
    integer(int64), target :: axes(2)
    integer(int64) :: handle, made
    handle = operand(o, "skr_norm", array, numbers)
    if (present(order)) then
      call read_order(o, order, options)
      axes = rank_of(array) - [1, 2]
      options%axis_count = min(rank_of(array), 2)
    end if
    if (present(dim)) then
      axes(1) = axis_of(o, "skr_norm", rank_of(array), dim)
      options%axis_count = 1
    end if
    if (options%axis_count > 0) options%axes = c_loc(axes)
    made = 0
    if (ok(o)) call check(o, c_norm(handle, options, made))
    call give_computed(o, r, made)
  end function skr_norm

  subroutine read_order(o, order, options)
    type(outcome), intent(inout) :: o
    class(*), intent(in) :: order
    type(c_norm_options), intent(inout) :: options
    select type (order)
    type is (character(*))
      if (lower_case(order) == "nuc") then
        options%kind = norm_nuclear
      else if (lower_case(order) /= "fro") then
        call fail(o, skr_error_argument, "'"//trim(order)//"' isn't a norm; there are: fro, nuc")
      end if
    class default
      options%kind = norm_order
      options%order = read_real(o, "order", order)
    end select
  end subroutine read_order
end module skerry_solvers
