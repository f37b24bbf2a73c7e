!> READ, WRITE and PRINT, beside the same statements on native arrays.
module record_tests
  use, intrinsic :: iso_fortran_env, only: compiler_version, int16, int64, iostat_end, real64
  use checks, only: expect, is_gfortran, live_bytes, pattern, run, same, skip, truths
  use skerry
  implicit none(type, external)
  private
  public :: test_records

  type :: state
    integer :: step = 0
    type(skr_array) :: h, wet
  end type state

contains

  subroutine test_records()
    call run("list-directed output reads back as the elements", listing)
    call run("written expressions stay in bounded memory", bounded)
    call run("an argument can be written and used again", arguments)
    call run("dt applies an edit descriptor to each element", edit_descriptors)
    call run("unformatted records are those of native arrays", unformatted)
    call run("a position, or with flang a record number, is kept to", positions)
    call run("a derived type is saved and restored", checkpoint)
    call run("a failed transfer sets iostat, and keeps what was not read", failures)
  end subroutine test_records

  subroutine listing()
    type(skr_array) :: a
    real(real64) :: x(7, 5), y(7, 5), total
    character(3) :: word
    integer :: unit
    x = pattern(7, 5)/3
    a = x
    open (newunit=unit, status="scratch", action="readwrite")
    write (unit, *) a
    write (unit, *) "max", maxval(a), 2*a
    rewind (unit)
    read (unit, *) y
    call expect(all(y == x), "an array")
    read (unit, *) word, total, y
    call expect(word == "max" .and. total == maxval(x) .and. all(y == 2*x), "among other items")
    close (unit)
  end subroutine listing

  subroutine bounded()
    type(skr_array) :: a
    integer(int64) :: before
    integer :: unit, step
    before = live_bytes()
    call skr_allocate(a, skr_real64, 100000)
    open (newunit=unit, status="scratch", form="unformatted", action="write")
    do step = 1, 100
      a = skr_sort(a + 1)
      write (unit) section(a, [1, 3]), maxval(a)
    end do
    close (unit)
    call expect(live_bytes() - before < 12*800000, "a few steps are alive")
  end subroutine bounded

  subroutine arguments()
    call write_rows(2*skr_array(pattern(30, 2)))
  end subroutine arguments

  subroutine write_rows(a)
    type(skr_array), intent(in) :: a
    integer :: unit, i
    open (newunit=unit, status="scratch", form="unformatted", action="write")
    write (unit) a
    do i = 1, size(a, 1)
      write (unit) section(a, i)
    end do
    close (unit)
    call same(a, 2*pattern(30, 2))
  end subroutine write_rows

  subroutine edit_descriptors()
    type(skr_array) :: a
    character(40) :: line
    a = [1.5, -2.25]
    write (line, "(a, dt'f6.2', dt'es10.2')") "a", a, sum(a)
    call expect(line == "a  1.50 -2.25 -7.50E-01", line)
    write (line, "(dt'l2')") a > 0
    call expect(line == " T F", line)
  end subroutine edit_descriptors

  subroutine unformatted()
    type(skr_array) :: a, z
    real(real64) :: x(4, 3), y(4, 3), total
    complex :: w(2)
    integer(int16) :: small(2)
    logical :: signs(4, 3)
    integer :: unit, last
    x = pattern(4, 3)
    a = x
    z = [(1.0, 2.0), (3.0, 4.0)]
    open (newunit=unit, status="scratch", form="unformatted", action="readwrite")
    write (unit) a, z, skr_array([5_int16, -6_int16]), a > 0, sum(a), 7
    write (unit) 2*x, -[(1.0, 2.0), (3.0, 4.0)]
    rewind (unit)
    read (unit) y, w, small, signs, total, last
    call expect(all(y == x) .and. w(2) == (3, 4) .and. all(small == [5, -6]), "numbers")
    call expect(all(signs .eqv. x > 0) .and. total == sum(x) .and. last == 7, "the rest")
    read (unit) a, z
    call same(a, 2*x)
    call same(aimag(z), [-2d0, -4d0], skr_real32)
    close (unit)
  end subroutine unformatted

  subroutine positions()
    type(skr_array) :: a
    integer :: x(2), unit
    a = [1, 2]
    open (newunit=unit, status="scratch", form="unformatted", access="stream", action="readwrite")
    write (unit, pos=9) a
    write (unit, pos=1) 3*a
    read (unit, pos=5) a
    call same(a, [6d0, 1d0])
    close (unit)
    if (is_gfortran()) return
    open (newunit=unit, status="scratch", form="unformatted", access="direct", recl=8, &
          action="readwrite")
    write (unit, rec=2) a
    write (unit, rec=1) 2*a
    read (unit, rec=2) x
    call expect(all(x == [6, 1]), "the second record")
    close (unit)
  end subroutine positions

  subroutine checkpoint()
    type(state) :: s, t
    integer :: unit
    s%step = 9
    s%h = pattern(3, 2)
    s%wet = [.true., .false.]
    call skr_allocate(t%h, skr_real64, [3, 2], lbound=0)
    call skr_allocate(t%wet, skr_logical, 2)
    open (newunit=unit, status="scratch", form="unformatted", access="stream", action="readwrite")
    write (unit) s%step, s%h, s%wet
    rewind (unit)
    read (unit) t%step, t%h, t%wet
    close (unit)
    call expect(t%step == 9 .and. all(lbound(t%h) == 0), "the step, and the bounds as they were")
    call same(t%h, pattern(3, 2))
    call truths(t%wet, [.true., .false.])
  end subroutine checkpoint

  subroutine failures()
    type(skr_array) :: a, none
    real(real64) :: x(3, 2)
    character(200) :: message
    integer :: unit, status
    if (is_gfortran() .and. compiler_version() < "GCC version 14") then
      call skip("before gfortran 14, it ends the program")
      return
    end if
    x = pattern(3, 2)
    a = x
    open (newunit=unit, status="scratch", form="unformatted", access="stream", action="readwrite")
    write (unit) 1d0, 2d0
    rewind (unit)
    read (unit, iostat=status) a
    call expect(status == iostat_end, "the end of the file")
    call same(section(a, d2=2), x(:, 2))
    rewind (unit)
    read (unit, iostat=status, iomsg=message) none
    call expect(status > 0 .and. index(message, "isn't allocated") > 0, trim(message))
    write (unit, iostat=status, iomsg=message) a + transpose(a)
    call expect(status > 0 .and. index(message, "conform") > 0, trim(message))
    close (unit)
  end subroutine failures
end module record_tests
