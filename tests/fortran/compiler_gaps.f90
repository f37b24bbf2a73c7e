!> Shows the gaps that docs/fortran.md lists, without Skerry. It prints a line for each that its
!> compiler has.
module boxes
  implicit none(type, external)
  private
  public :: box, boxed, value_of, associated_value, ended, assigned

  integer :: ended = 0, assigned = 0

  type :: token
    integer :: value = 0
  contains
    procedure :: assign
    generic :: assignment(=) => assign
    final :: finish
  end type token

  type :: box
    type(token), allocatable :: held
    integer :: initialised = 0
  contains
    procedure :: show
    generic :: write(formatted) => show
  end type box

contains

  impure elemental subroutine assign(to, from)
    class(token), intent(inout) :: to
    type(token), intent(in) :: from
    to%value = from%value
    assigned = assigned + 1
  end subroutine assign

  impure elemental subroutine finish(t)
    type(token), intent(inout) :: t
    t%value = 0
    ended = ended + 1
  end subroutine finish

  subroutine show(b, unit, iotype, sizes, iostat, iomsg)
    class(box), intent(in) :: b
    integer, intent(in) :: unit, sizes(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    ! allow(unchecked-stat)
    write (unit, *, iostat=iostat, iomsg=iomsg) b%held%value, iotype, sizes
  end subroutine show

  function boxed(value) result(b)
    integer, intent(in) :: value
    type(box) :: b
    allocate (b%held)
    b%held%value = value
  end function boxed

  integer function value_of(b)
    type(box), intent(in) :: b
    value_of = 0
    if (allocated(b%held)) value_of = b%held%value
  end function value_of

  recursive integer function associated_value(depth) result(seen)
    integer, intent(in) :: depth
    associate (b => boxed(depth))
      if (depth > 1) seen = associated_value(depth - 1)
      seen = value_of(b)
    end associate
  end function associated_value
end module boxes

program compiler_gaps
  use boxes
  implicit none(type, external)
  type :: plain
    integer, allocatable :: value
  end type plain
  type(plain) :: v(3), merged
  type(box) :: first, list(1)
  type(box), allocatable :: copy
  character(80) :: line
  integer :: i

  first = boxed(1)
  assigned = 0
  allocate (copy, source=first)
  if (assigned == 0) print "(a)", "allocate(source=) runs no code"

  v = [(plain(i), i=1, 3)]
  v = [v(2), v(3), v(1)]
  if (v(3)%value /= 1) print "(a)", "a constructor reads a freed element"

  merged = merge(v(1), v(2), command_argument_count() >= 0)
  v(1)%value = 7
  if (merged%value == 7) print "(a)", "merge shares its argument's components"

  ended = 0
  i = value_of(boxed(1))
  if (ended == 0) print "(a)", "an operand isn't finalized"

  ended = 0
  write (line, *) boxed(1)
  if (ended == 0) print "(a)", "a result in an output list isn't finalized"

  ended = 0
  list = [boxed(1)]
  if (ended == 0) print "(a)", "a result in a constructor isn't finalized"

  if (associated_value(2) /= 2) print "(a)", "an associate's value is static"
end program compiler_gaps
