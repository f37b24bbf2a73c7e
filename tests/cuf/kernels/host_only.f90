! Standard Fortran whose loops need flang's runtime, so that -stdpar runs them on the CPU.
module copied_types
  implicit none(type, external)
  private
  public :: bag, holder, changed_copy, longer_string

  type :: bag
    real, allocatable :: v(:)
  end type bag

  type :: doubled
    integer :: k = 0
  contains
    procedure :: set
    generic :: assignment(=) => set
  end type doubled

  type :: holder
    type(doubled) :: part
  end type holder

contains

  elemental subroutine set(to, from)
    class(doubled), intent(inout) :: to
    type(doubled), intent(in) :: from
    to%k = 2*from%k
  end subroutine set

  pure real function changed_copy(original)
    type(bag), intent(in) :: original
    type(bag) :: copy
    copy = original
    copy%v(1) = 100
    changed_copy = sum(copy%v)
  end function changed_copy

  pure integer function longer_string()
    character(:), allocatable :: text
    text = "ab"
    text = text//"c"
    longer_string = len(text)
  end function longer_string
end module copied_types

program host_only
  use checks, only: check, checks_made
  use copied_types, only: bag, changed_copy, holder, longer_string
  implicit none(type, external)

  integer, parameter :: n = 50
  type(bag), allocatable :: bags(:), copies(:)
  type(holder), allocatable :: from(:), to(:)
  real, allocatable :: a(:)
  integer :: i

  allocate (bags(n), copies(n), from(n), to(n), a(n))
  do concurrent(i=1:n)
    bags(i)%v = [1, i]
  end do
  do concurrent(i=1:n)
    a(i) = bags(i)%v(2)
  end do
  call check(a(7) == 7, "a later loop can use what a loop allocated")
  do concurrent(i=1:n)
    a(i) = changed_copy(bags(i))
  end do
  call check(a(7) == 107 .and. bags(7)%v(1) == 1, "a procedure's copy is its own")
  do concurrent(i=1:n)
    copies(i) = bags(i)
  end do
  do concurrent(i=1:n)
    copies(i)%v(:) = 0
  end do
  call check(bags(7)%v(2) == 7 .and. all(copies(7)%v == [0, 0]), "and so is a loop's")
  from%part%k = 4
  do concurrent(i=1:n)
    to(i) = from(i)
  end do
  call check(all(to%part%k == 8), "a component's defined assignment")
  do concurrent(i=1:n)
    a(i) = longer_string()
  end do
  call check(all(a == 3), "a string of deferred length")
  print "(i0, a)", checks_made, " checks passed"
end program host_only
