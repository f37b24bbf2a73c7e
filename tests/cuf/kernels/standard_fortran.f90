! Standard Fortran, for -stdpar. It prints how many checks it made.
module standard_work
  implicit none(type, external)
  private
  public :: add_to, interleave, state, relax, smooth, weights

  real, allocatable :: weights(:)

  type :: state
    integer :: n
    real, allocatable :: u(:, :)
  end type state

contains

  pure real function weighted(x, i)
    real, intent(in) :: x
    integer, intent(in) :: i
    weighted = weights(1 + mod(i, 2))*sqrt(x)
  end function weighted

  subroutine relax(s, change)
    type(state), intent(inout) :: s
    real, intent(out) :: change
    real, allocatable :: old(:, :)
    real :: t
    integer :: i, j
    old = s%u
    change = 0
    do concurrent(j=2:s%n - 1, i=2:s%n - 1)
      t = weighted(old(i - 1, j) + old(i + 1, j), i)
      change = max(change, t)
      s%u(i, j) = t
    end do
  end subroutine relax

  pure subroutine smooth(x)
    real, intent(inout) :: x(:)
    integer :: i
    do concurrent(i=1:size(x))
      x(i) = x(i) + i
    end do
  end subroutine smooth

  pure subroutine scale(y, x, factors)
    real, intent(out) :: y
    real, intent(in) :: x, factors(:)
    y = -x*factors(size(factors))
  end subroutine scale

  subroutine interleave(evens, odds, x, factors)
    real, intent(out) :: evens(:), odds(:)
    real, intent(in) :: x(:), factors(:)
    integer :: i
    do concurrent(i=1:size(odds))
      evens(i) = x(i)
      call scale(odds(i), x(i), factors)
    end do
  end subroutine interleave

  subroutine add_to(y, x)
    real, intent(in) :: x(:, :)
    ! allow(assumed-size)
    real, intent(inout) :: y(size(x, 1), *)
    integer :: i, j
    do concurrent(i=1:size(x, 1), j=1:size(x, 2))
      y(i, j) = y(i, j) + x(i, j)
    end do
  end subroutine add_to
end module standard_work

program standard_fortran
  use, intrinsic :: iso_c_binding, only: c_loc
  use checks, only: check, checks_made, is_managed, is_unknown, kind_of
  use standard_work, only: add_to, interleave, relax, smooth, state, weights
  implicit none(type, external)

  integer, parameter :: n = 200
  real, parameter :: table(n*n) = 2
  type(state), target :: s
  real, allocatable, target :: a(:, :)
  real, pointer :: p(:)
  class(*), allocatable :: anything
  real :: fixed(n, n), pair(2), change
  character(8) :: device
  integer :: i, j, found, wanted

  call get_command_argument(1, device)
  wanted = merge(is_managed, is_unknown, device == "gpu")
  weights = [1.0, 2.0]
  s%n = n
  allocate (s%u(n, n), source=8.0)
  allocate (a(n, n), p(n))
  call check(kind_of(c_loc(s%u)) == wanted .and. kind_of(c_loc(a)) == wanted .and. &
             kind_of(c_loc(p)) == wanted, "allocations are managed where there is a GPU")
  call relax(s, change)
  call check(change == 8 .and. all(s%u(1:3, 2) == [8, 4, 8]), "a component and a pure function")

  found = 0
  do concurrent(i=1:n, j=1:n)
    pair = [i, j]
    a(i, j) = product(pair)
    if (i == 7 .and. j == 9) found = i + j
  end do
  call check(a(7, 9) == 63 .and. found == 16, "variables with no stated locality")
  do concurrent(i=1:n, j=1:n)
    fixed(i, j) = a(i, j) + 1
  end do
  call check(all(fixed == a + 1), "an array that isn't allocatable")
  call interleave(fixed(n:1:-2, 3), fixed(1:n:2, 3), a(:, 1), table)
  call check(all(fixed(:4, 3) == [-2, 100, -4, 99]) .and. fixed(1, 4) == 5, &
             "sections of it, and a constant")
  call add_to(fixed, a)
  call check(fixed(7, 9) == 127, "and with an assumed size")
  do concurrent(j=1:n)
    call smooth(a(:, j))
  end do
  call smooth(a(:, 1))
  call check(a(7, 9) == 70 .and. a(7, 1) == 21, "a loop in a procedure that a loop calls")
  allocate (anything, source=s)
  do concurrent(i=1:n)
    select type (anything)
    type is (state)
      p(i) = anything%n
    class default
      p(i) = 0
    end select
  end do
  call check(all(p == n), "a dynamic type")
  deallocate (anything, a, p, s%u)
  print "(i0, a)", checks_made, " checks passed"
end program standard_fortran
