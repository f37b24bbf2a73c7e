!> Assignments may be held back, which must never show in a value.
module statement_tests
  use, intrinsic :: iso_c_binding, only: c_loc
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use checks, only: expect, pattern, run, same
  use skerry
  implicit none(type, external)
  private
  public :: test_statements

  integer, parameter :: n = 300

contains

  subroutine test_statements()
    call run("a time loop over shifted arrays keeps each step's values", time_loop)
    call run("an interior and then its boundaries can be assigned in a loop", interior_and_edges)
    call run("statements fuse, and a value that nothing reads isn't computed", fusing)
    call run("a wait leaves no assignment to be computed", waiting)
    call run("an assignment with stat is computed by that call", with_stat)
    call run("wrapped memory is read and written at the statement", wrapped_memory)
  end subroutine test_statements

  integer(int64) function passes()
    type(skr_stats) :: stats
    stats = skr_get_stats()
    passes = stats%kernels
  end function passes

  subroutine time_loop()
    type(skr_array) :: u, v, r, un
    real(real64), allocatable :: x(:, :), y(:, :), s(:, :), xn(:, :)
    integer :: step
    x = (pattern(n, n + 1) + 11)/22
    y = (1 - x)/2
    u = x
    v = y
    do step = 1, 25
      r = u*v*v
      un = u + 0.16*(cshift(u, 1, 1) + cshift(u, -1, 1) + cshift(u, 1, 2) - 3*u) - r
      v = v + 0.08*(cshift(v, -1, 2) - v) + r - 0.1*v
      u = un
      s = x*y*y
      xn = x + 0.16*(cshift(x, 1, 1) + cshift(x, -1, 1) + cshift(x, 1, 2) - 3*x) - s
      y = y + 0.08*(cshift(y, -1, 2) - y) + s - 0.1*y
      x = xn
    end do
    call skr_assign_section(un, 0, [2, n])
    call same(u, x, tolerance=1e-12_real64)
    call same(v, y, tolerance=1e-12_real64)
    call same(r, s, tolerance=1e-12_real64)
  end subroutine time_loop

  subroutine interior_and_edges()
    type(skr_array) :: u, un
    real(real64), allocatable :: x(:, :), xn(:, :)
    integer :: step
    x = pattern(n, n)
    xn = x
    u = x
    un = u
    do step = 1, 10
      call skr_assign_section(un, (section(u, [1, n - 2], [2, n - 1]) + &
                                   section(u, [2, n - 1], [3, n]))/2, [2, n - 1], [2, n - 1])
      call skr_assign_section(un, section(un, 2), 1)
      call skr_assign_section(un, step, d2=n)
      u = un
      xn(2:n - 1, 2:n - 1) = (x(:n - 2, 2:n - 1) + x(2:n - 1, 3:))/2
      xn(1, :) = xn(2, :)
      xn(:, n) = step
      x = xn
    end do
    call same(u, x)
    call same(un, x)
  end subroutine interior_and_edges

  subroutine fusing()
    type(skr_array) :: a, b
    integer(int64) :: before
    a = pattern(n, n)
    call skr_synchronize()
    before = passes()
    b = exp(a)
    b = a + 1
    b = b*b
    call skr_assign_section(b, b - a)
    call skr_synchronize()
    call expect(passes() == before + 1, "four statements take one pass")
    call same(b, (pattern(n, n) + 1)**2 - pattern(n, n))
  end subroutine fusing

  subroutine waiting()
    type(skr_array) :: a, b, c
    real(real64), allocatable :: x(:, :), y(:, :)
    integer(int64) :: before
    x = pattern(n, n)
    y = x
    a = x
    b = a + 1
    c = a*2
    call skr_assign_section(c, b)
    call skr_synchronize()
    before = passes()
    x = b
    y = c
    call expect(passes() == before, "reading them takes no pass")
    call expect(all(x == pattern(n, n) + 1 .and. y == x), "their values")
  end subroutine waiting

  subroutine with_stat()
    type(skr_array) :: a, b
    integer(int64) :: before
    integer :: stat
    a = pattern(n, n)
    call skr_synchronize()
    before = passes()
    call skr_assign(b, a + 1, stat)
    call expect(stat == 0 .and. passes() == before + 1, "a value")
    call skr_assign_section(b, a + 2, stat=stat)
    call expect(stat == 0 .and. passes() == before + 2, "a section")
    call skr_assign(b, 3, stat)
    call expect(stat == 0 .and. passes() == before + 3, "a fill")
  end subroutine with_stat

  subroutine wrapped_memory()
    type(skr_array) :: a, b
    real(real64), allocatable, target, volatile :: x(:, :)
    allocate (x(n, n))
    x(:, :) = pattern(n, n)
    call skr_wrap(a, c_loc(x), skr_real64, [n, n], device="cpu")
    b = cshift(a, 1) + a
    a = a + 1
    call expect(all(x == pattern(n, n) + 1), "an assignment has been written")
    call skr_assign_section(a, 0, [2, n])
    call expect(all(x(2:, :) == 0), "and so has a section")
    call same(b, cshift(pattern(n, n), 1) + pattern(n, n))
  end subroutine wrapped_memory
end module statement_tests
