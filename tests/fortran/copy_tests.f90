!> Every way that Fortran copies lists of arrays, and types that hold them.
module copy_tests
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use checks, only: expect, is_gfortran, leaks_nothing, live_bytes, pattern, refused, run, same
  use skerry
  implicit none(type, external)
  private
  public :: test_copies

  type :: state
    type(skr_array) :: h
  end type state

  type :: model
    type(state) :: levels(3)
    type(skr_array), allocatable :: tracers(:)
  end type model

  real(real64) :: x(3, 2)

contains

  subroutine test_copies()
    x = pattern(3, 2)
    call run("an overlapping assignment reads its right side first", overlaps_leak_nothing)
    call run("an assignment allocates a list, and a constructor grows it", growth_leaks_nothing)
    call run("lists are permuted", permutations_leak_nothing)
    call run("a constructor that overlaps its list is right or refused", overlapping_constructors)
    call run("structure constructors and nested types copy", structures_leak_nothing)
    call run("allocate(source=) is right, or with flang refused", sources_leak_nothing)
    call run("a constructor takes expressions", constructors)
    call run("an associate takes an expression", associates)
    call run("a component is replaced whole, and then keeps its type", components)
    call run("move_alloc moves an array with what it wraps", moves)
    call run("a model that steps by functions stays in bounded memory", stepping)
    call run("time levels rotate in bounded memory", rotation)
  end subroutine test_copies

  subroutine overlaps_leak_nothing()
    call leaks_nothing(overlaps)
  end subroutine overlaps_leak_nothing

  subroutine growth_leaks_nothing()
    call leaks_nothing(growth)
  end subroutine growth_leaks_nothing

  subroutine permutations_leak_nothing()
    call leaks_nothing(permutations)
  end subroutine permutations_leak_nothing

  subroutine structures_leak_nothing()
    call leaks_nothing(structures)
  end subroutine structures_leak_nothing

  subroutine sources_leak_nothing()
    call leaks_nothing(sources)
  end subroutine sources_leak_nothing

  subroutine number_them(states)
    type(state), intent(inout) :: states(:)
    integer :: i
    do i = 1, size(states)
      states(i)%h = i*x
    end do
  end subroutine number_them

  subroutine expect_multiples(states, wanted)
    type(state), intent(in) :: states(:)
    integer, intent(in) :: wanted(:)
    integer :: i
    call expect(size(states) == size(wanted), "the number of states")
    do i = 1, min(size(states), size(wanted))
      call same(states(i)%h, wanted(i)*x)
    end do
  end subroutine expect_multiples

  subroutine overlaps()
    type(state) :: a(3)
    type(state), allocatable :: t(:), pair(:)
    integer :: i
    call number_them(a)
    a(2:3) = a(1:2)
    call expect_multiples(a, [1, 1, 2])
    call skr_assign_section(a(1)%h, 0)
    call expect_multiples(a, [0, 1, 2])
    a(1:2) = a(2:3)
    i = 2
    a(2) = a(i)
    call expect_multiples(a, [1, 2, 2])
    allocate (t(3), pair(2))
    call number_them(t)
    call number_them(pair)
    t(2:3) = pair
    pair(1)%h = 0
    call expect_multiples(t, [1, 1, 2])
  end subroutine overlaps

  subroutine growth()
    type(skr_array) :: a(2)
    type(skr_array), allocatable :: b(:)
    type(state) :: s
    type(state), allocatable :: history(:), saved(:)
    integer :: i
    a(1) = x
    a(2) = 2*x
    b = a
    a(1) = 0
    b = [b, a(2)]
    call expect(size(b) == 3, "a list's size")
    call same(b(1) + b(2) + b(3), 5*x)
    allocate (history(0))
    s%h = x
    do i = 1, 4
      history = [history, s]
      s%h = 2*s%h
    end do
    saved = history
    history(2)%h = 0
    call expect_multiples(history, [1, 0, 4, 8])
    call expect_multiples(saved, [1, 2, 4, 8])
  end subroutine growth

  subroutine permutations()
    type(skr_array) :: u(2)
    type(state) :: a(3)
    u(1) = x
    u(2) = 2*x
    u = u([2, 1])
    call same(u(1) - u(2), x)
    u = u(2:1:-1)
    call same(u(2) - u(1), x)
    call number_them(a)
    a = a([2, 3, 1])
    call expect_multiples(a, [2, 3, 1])
    a = cshift(a, 1)
    call expect_multiples(a, [3, 1, 2])
  end subroutine permutations

  !> gfortran gets the first wrong for any type with an allocatable component.
  subroutine overlapping_constructors()
    type(skr_array) :: v(3)
    type(skr_array), allocatable :: w(:)
    type(state) :: a(3)
    integer :: i
    do i = 1, 3
      v(i) = i*x
    end do
    w = v
    v = [v(2), v(3), v(1)]
    call same(v(1) + 10*v(2), 32*x)
    if (is_gfortran()) then
      call refused(v(3), skr_error_handle, "write v = v([2, 1])")
    else
      call same(v(3), x)
    end if
    w = [w(2), w(3), w(1)]
    call same(w(1) + 10*w(2) + 100*w(3), 132*x)
    call number_them(a)
    a = [a(3), a(:2)]
    call expect_multiples(a, [3, 1, 2])
  end subroutine overlapping_constructors

  function doubled(s) result(r)
    type(state), intent(in) :: s
    type(state) :: r
    r = state(2*s%h)
  end function doubled

  subroutine structures()
    type(skr_array) :: a
    type(state) :: s
    type(model) :: m, copy
    a = x
    s = state(a)
    a = 0
    s = doubled(doubled(s))
    call same(s%h, 4*x)
    m%levels = s
    allocate (m%tracers(1))
    m%tracers(1) = x
    copy = m
    m%levels(2)%h = 0
    m%tracers(1) = 0
    call expect_multiples(copy%levels, [4, 4, 4])
    call same(copy%tracers(1), x)
  end subroutine structures

  subroutine sources()
    type(state) :: s
    type(state), allocatable :: dropped, written, old, assigned
    s%h = x
    allocate (dropped, written, old, source=s)
    assigned = s
    call same(dropped%h, x)
    deallocate (dropped)
    call skr_assign_section(written%h, 0)
    call same(s%h, x)
    call skr_assign_section(s%h, 1)
    call same(written%h, 0*x)
    call same(assigned%h, x)
    if (is_gfortran()) then
      call same(old%h, x)
    else
      call refused(old%h + 1, skr_error_handle, "write copy = original")
    end if
    old%h = s%h + 1
    call skr_deallocate(s%h)
    call same(old%h, 0*x + 2)
  end subroutine sources

  !> gfortran 12 never frees a function's result in a constructor, so a few of them linger.
  subroutine constructors()
    type(skr_array) :: a, v(2)
    integer(int64) :: before
    integer :: step
    call construct()
    before = live_bytes()
    call skr_allocate(a, skr_real64, 100000)
    do step = 1, 100
      v = [skr_sort(a + 1), a]
      a = v(1)
    end do
    call expect(all(v(1) + v(2) == 199), "the last two")
    call expect(live_bytes() - before < 12*800000, "a few steps are alive")
  end subroutine constructors

  subroutine construct()
    type(skr_array) :: a, v(3)
    type(state) :: t(2)
    integer :: i
    call number_them(t)
    t = [doubled(t(2)), t(1)]
    call expect_multiples(t, [4, 1])
    a = x
    v = [a + a, a, 3*a]
    call same(v(1) + 10*v(2) + 100*v(3), 312*x)
    v = [(i*a, i=1, 3)]
    a = 0
    call same(v(1) + 10*v(2) + 100*v(3), 321*x)
  end subroutine construct

  subroutine associates()
    if (is_gfortran()) then
      ! Up to version 14, it keeps the last value in a static variable.
      call accumulate()
    end if
    call leaks_nothing(accumulate)
  end subroutine associates

  subroutine accumulate()
    type(skr_array) :: a, b
    integer :: i
    a = x
    b = x
    do i = 1, 3
      associate (h => a + b)
        a = h + h
      end associate
    end do
    call same(a, 22*x)
  end subroutine accumulate

  subroutine components()
    real(real64), target :: mine(3, 2)
    type(state) :: s, t
    type(skr_array) :: whole
    mine = x
    call skr_wrap(s%h, c_loc(mine), skr_real64, [3, 2], device="cpu")
    t = s
    mine = 0
    call same(t%h, x)
    call skr_deallocate(t%h)
    call skr_allocate(t%h, skr_int32, [3, 2], lbound=0)
    t%h = 7
    s = t
    call expect(all(mine == 0) .and. all(lbound(s%h) == 0), "the component is a new array")
    call same(s%h, 0*x + 7, skr_int32)
    s%h = x
    t = s
    whole = int(x)
    t%h = whole
    call same(t%h/2, x/2, skr_real64)
  end subroutine components

  subroutine moves()
    real(real64), target :: mine(3, 2)
    type(skr_array) :: a, b
    integer, allocatable :: from(:), to(:)
    call skr_wrap(a, c_loc(mine), skr_real64, [3, 2], device="cpu", lbound=0)
    b = 1
    call move_alloc(a, b)
    b = x
    call expect(.not. allocated(a) .and. all(mine == x) .and. all(lbound(b) == 0), "moved")
    call move_alloc(from=a, to=b)
    call expect(.not. allocated(b), "an empty one moves too")
    from = [1, 2]
    call move_alloc(from, to)
    call expect(all(to == [1, 2]), "native arrays still move")
  end subroutine moves

  !> Every assignment here is to an empty array.
  subroutine stepping()
    type(state) :: s
    integer(int64) :: before
    integer :: step
    before = live_bytes()
    call skr_allocate(s%h, skr_real64, 100000)
    call skr_set("memory_limit", "64000000")
    do step = 1, 300
      s = sorted(s)
    end do
    call skr_set("memory_limit", "")
    call expect(all(s%h == 300), "the last step")
    call expect(live_bytes() - before < 3*800000, "one level is alive")
  end subroutine stepping

  function sorted(s) result(r)
    type(state), intent(in) :: s
    type(state) :: r
    r%h = skr_sort(s%h + 1)
  end function sorted

  subroutine rotation()
    type(state) :: t(3), kept
    integer(int64) :: before
    integer :: step
    before = live_bytes()
    call skr_allocate(t(1)%h, skr_real64, 100000)
    t(2:3) = t(1)
    do step = 1, 300
      t(3)%h = t(1)%h + 2
      kept = t(3)
      t = t([2, 3, 1])
    end do
    call expect(all(kept%h == 300), "the last level")
    call expect(live_bytes() - before < 12*800000, "a few levels are alive")
  end subroutine rotation
end module copy_tests
