! Standard Fortran, for -stdpar. It prints how many checks it made.
module standard_work
  implicit none(type, external)
  private
  public :: state, relax, smooth, weights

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
end module standard_work

program standard_fortran
  use, intrinsic :: iso_c_binding, only: c_loc
  use checks, only: check, checks_made, is_managed, is_unknown, kind_of
  use standard_work, only: relax, smooth, state, weights
  implicit none(type, external)

  integer, parameter :: n = 200
  type(state), target :: s
  real, allocatable, target :: a(:, :)
  real, pointer :: p(:)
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
  do concurrent(j=1:n)
    call smooth(a(:, j))
  end do
  call smooth(a(:, 1))
  call check(a(7, 9) == 70 .and. a(7, 1) == 21, "a loop in a procedure that a loop calls")
  deallocate (a, p, s%u)
  print "(i0, a)", checks_made, " checks passed"
end program standard_fortran
