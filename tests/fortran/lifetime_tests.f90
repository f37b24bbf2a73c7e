module lifetime_tests
  use, intrinsic :: iso_c_binding, only: c_size_t
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use checks, only: expect, leaks_nothing, live_bytes, pattern, refused, run, same
  use skerry
  implicit none(type, external)
  private
  public :: test_lifetimes

  type :: field
    integer :: step = 0
    type(skr_array) :: values
  end type field

  type :: model
    type(field) :: inner
    type(skr_array) :: pair(2)
  end type model

  type, bind(c) :: heap_figures
    integer(c_size_t) :: before(4), mapped, between(2), in_use, after(2)
  end type heap_figures

  interface
    type(heap_figures) function mallinfo2() bind(c, name="mallinfo2")
      import
      implicit none(type, external)
    end function mallinfo2
  end interface

  real(real64) :: x(3, 2)

contains

  subroutine test_lifetimes()
    x = pattern(3, 2)
    call run("a million expressions leak nothing", million_expressions)
    call run("arguments leak nothing", arguments_leak_nothing)
    call run("function results leak nothing", results_leak_nothing)
    call run("derived types copy their arrays and leak nothing", derived_types_leak_nothing)
    call run("a list of arrays can be permuted, and leaks nothing", lists_leak_nothing)
    call run("arrays are freed as they go out of scope", scopes_leak_nothing)
    call run("failures leak nothing", failures_leak_nothing)
  end subroutine test_lifetimes

  integer(int64) function heap_bytes()
    type(heap_figures) :: heap
    heap = mallinfo2()
    heap_bytes = heap%in_use + heap%mapped
  end function heap_bytes

  subroutine million_expressions()
    integer(int64) :: before, heap
    before = live_bytes()
    call count_up(10000)
    heap = heap_bytes()
    call count_up(1000000)
    call expect(live_bytes() == before, "live bytes are back where they were")
    call expect(heap_bytes() - heap < 1000000, "the heap grew by less than a byte for each")
  end subroutine million_expressions

  subroutine count_up(steps)
    integer, intent(in) :: steps
    type(skr_array) :: a, b
    integer :: i
    a = x
    b = x
    do i = 1, steps
      a = (a + b) - (b - 1)
    end do
    call same(a, x + steps)
  end subroutine count_up

  subroutine arguments_leak_nothing()
    call leaks_nothing(arguments)
  end subroutine arguments_leak_nothing

  subroutine arguments()
    type(skr_array) :: a, b
    integer :: i
    a = x
    call same(a + a, 2*x)
    call same((a), x)
    call take_polymorphic(a + a)
    call take_list([a, a])
    call set_double(b, a)
    call set_double(b, a + 1)
    call same(b, 2*x + 2)
    i = 0
    do while (any(a + i < 0))
      i = i + 1
    end do
    call expect(i == -minval(x), "a loop's condition")
    call same(a, x)
  end subroutine arguments

  subroutine take_polymorphic(a)
    class(skr_array), intent(in) :: a
    call same(a, 2*x)
  end subroutine take_polymorphic

  subroutine take_list(list)
    type(skr_array), intent(in) :: list(:)
    call same(list(1) + list(2), 2*x)
  end subroutine take_list

  subroutine set_double(out, a)
    type(skr_array), intent(out) :: out
    type(skr_array), intent(in) :: a
    call expect(.not. allocated(out), "intent(out) deallocates")
    out = 2*a
  end subroutine set_double

  subroutine results_leak_nothing()
    call leaks_nothing(results)
  end subroutine results_leak_nothing

  subroutine results()
    type(skr_array) :: a
    type(field) :: f
    a = x
    a = tripled(a)
    call same(tripled(tripled(a)) + tripled(a + 1), 36*x + 3)
    f = field_of(a)
    f = field_of(f%values)
    call same(f%values, 3*x + 2)
  end subroutine results

  function tripled(a) result(r)
    type(skr_array), intent(in) :: a
    type(skr_array) :: r
    type(skr_array) :: local
    local = a + a
    r = local + a
  end function tripled

  function field_of(a) result(f)
    type(skr_array), intent(in) :: a
    type(field) :: f
    f%values = a + 1
  end function field_of

  subroutine derived_types_leak_nothing()
    call leaks_nothing(derived_types)
  end subroutine derived_types_leak_nothing

  subroutine derived_types()
    type(model) :: m, copy
    type(field) :: empty, scalar
    type(field), allocatable :: fields(:)
    m%inner%values = x
    m%pair = m%inner%values + 1
    copy = m
    copy = m
    call skr_assign_section(m%inner%values, 0, 1)
    m%pair(1) = 0
    call skr_deallocate(m%pair(2))
    call same(copy%inner%values, x)
    call same(copy%pair(1) + copy%pair(2), 2*x + 2)
    allocate (fields(2))
    fields(1) = copy%inner
    fields(2) = fields(1)
    fields(1) = empty
    call expect(.not. allocated(fields(1)%values), "an empty component is copied too")
    call same(fields(2)%values, x)
    scalar%values = 5
    fields(2) = scalar
    call same(fields(2)%values, 5.0_real64, skr_int32)
  end subroutine derived_types

  subroutine lists_leak_nothing()
    call leaks_nothing(lists)
  end subroutine lists_leak_nothing

  subroutine lists()
    type(skr_array) :: u(3), turned(3)
    u(1) = x
    u(2) = x + 1
    turned = u([3, 1, 2])
    u = turned
    call expect(.not. allocated(u(1)), "an empty one moves too")
    call same(u(2) + 10*u(3), 11*x + 10)
    call skr_allocate(u(1), skr_real64, 1)
    u(1:2) = u(2:3)
    call same(u(1) + 10*u(2) + 100*u(3), 111*x + 110)
  end subroutine lists

  subroutine scopes_leak_nothing()
    call leaks_nothing(scopes)
  end subroutine scopes_leak_nothing

  subroutine scopes()
    type(skr_array), allocatable :: list(:), moved(:)
    integer(int64) :: before
    before = live_bytes()
    block
      type(skr_array) :: inner
      inner = x
      call expect(live_bytes() > before, "an array counts while it lives")
    end block
    call expect(live_bytes() == before, "and not after its block")
    allocate (list(3))
    list = skr_array(x)
    call move_alloc(list, moved)
    call skr_assign_section(moved(2), 0)
    call same(moved(1) + moved(2) + moved(3), 2*x)
  end subroutine scopes

  subroutine failures_leak_nothing()
    call leaks_nothing(failures)
  end subroutine failures_leak_nothing

  subroutine failures()
    type(skr_array) :: a
    a = x
    call refused(2*(a + 1) + transpose(a), skr_error_shape, "conform")
    call refused(eoshift(a, 1, a), skr_error_shape, "takes rank 0")
    call refused(pack(a, a), skr_error_type, "logicals")
    call refused(reshape(section(a, [1, 2]), [5]), skr_error_shape, "(5)")
  end subroutine failures
end module lifetime_tests
