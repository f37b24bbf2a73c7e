module npy_tests
  use, intrinsic :: iso_c_binding, only: c_int
  use, intrinsic :: iso_fortran_env, only: int16, int32, int64, int8, real32, real64
  use checks, only: expect, failed_with, pattern, run, same, truths
  use skerry
  implicit none(type, external)
  private
  public :: test_npy

  character(60) :: path

  interface
    integer(c_int) function process_id() bind(c, name="getpid")
      import
      implicit none(type, external)
    end function process_id
  end interface

contains

  subroutine test_npy()
    integer :: unit
    write (path, "(a, i0, a)") "/tmp/skerry-fortran-", process_id(), ".npy"
    call run("npy: a(i, j) is NumPy's a[i - 1, j - 1] in either order", loading)
    call run("npy: saving writes the elements as they lie", saving)
    call run("npy: every type and rank comes back", round_trips)
    call run("npy: a failure leaves the array as it was", failures)
    open (newunit=unit, file=path, action="write")
    close (unit, status="delete")
  end subroutine test_npy

  subroutine write_file(descr, fortran_order, shape, bytes)
    character(*), intent(in) :: descr, fortran_order, shape
    integer, intent(in) :: bytes(:)
    character(:), allocatable :: header
    integer :: unit
    header = "{'descr': '"//descr//"', 'fortran_order': "//fortran_order//", 'shape': "//shape// &
             "}"//achar(10)
    open (newunit=unit, file=path, access="stream", status="replace", action="write")
    write (unit) char(147), "NUMPY", 1_int16, int(len(header), int16), header, int(bytes, int8)
    close (unit)
  end subroutine write_file

  subroutine loading()
    type(skr_array) :: a
    type(skr_stats) :: before, after
    real(real64), parameter :: six(6) = [1, 2, 3, 4, 5, 6]
    call write_file("|i1", "False", "(2, 3)", nint(six))
    call skr_load_npy(a, path)
    call same(a, reshape(six, [2, 3], order=[2, 1]), skr_int8)
    call write_file("|i1", "True", "(2, 3)", nint(six))
    before = skr_get_stats()
    call skr_load_npy(a, path)
    call skr_synchronize()
    after = skr_get_stats()
    call expect(after%kernels == before%kernels, "Fortran order takes no pass")
    call same(a, reshape(six, [2, 3]), skr_int8)
    call write_file("|u1", "False", "(1,)", [-1])
    call skr_load_npy(a, path)
    call same(a, [255.0_real64], skr_int16)
    call write_file(">u2", "False", "(1,)", [-1, 0])
    call skr_load_npy(a, path)
    call same(a, [65280.0_real64], skr_int32)
    call write_file("<u4", "False", "(1,)", [-1, -1, -1, -1])
    call skr_load_npy(a, path)
    call same(a, [4294967295.0_real64], skr_int64)
  end subroutine loading

  subroutine saving()
    type(skr_array) :: a
    type(skr_stats) :: before, after
    character(128) :: header
    real(real64) :: stored(3, 4)
    integer :: unit
    a = pattern(3, 4)
    before = skr_get_stats()
    call skr_save_npy(a, path)
    after = skr_get_stats()
    call expect(after%kernels == before%kernels, "no pass")
    open (newunit=unit, file=path, access="stream", status="old", action="read")
    read (unit) header, stored
    close (unit)
    call expect(index(header, "'<f8', 'fortran_order': True, 'shape': (3, 4)") > 0, header(11:))
    call expect(all(stored == pattern(3, 4)), "the elements")
  end subroutine saving

  function reloaded(a) result(r)
    type(skr_array), intent(in) :: a
    type(skr_array) :: r
    call skr_save_npy(a, path)
    call skr_load_npy(r, path)
  end function reloaded

  subroutine round_trips()
    type(skr_array) :: a
    real(real64) :: x(2, 3, 4)
    x = reshape(pattern(6, 4), shape(x))
    a = x
    call same(reloaded(real(a, real32) + 1), x + 1, skr_real32)
    call same(reloaded(int(section(a, d2=2), int64)), x(:, 2, :), skr_int64)
    call same(reloaded(section(a, [2, 1])), x(2:1, :, :), skr_real64)
    call same(reloaded(skr_array(7_int32)), 7.0_real64, skr_int32)
    call truths(reloaded(section(a, 1, 1) > 0), x(1, 1, :) > 0)
  end subroutine round_trips

  subroutine failures()
    type(skr_array) :: a, missing
    character(200) :: message
    integer :: stat
    a = pattern(2, 2)
    call write_file("<f8", "False", "(3,)", [0])
    call skr_load_npy(a, path, stat, message)
    call failed_with(stat, message, skr_error_file, "truncated")
    call write_file("<u8", "False", "(0,)", [0])
    call skr_load_npy(a, path, stat, message)
    call failed_with(stat, message, skr_error_file, "uint64")
    call same(a, pattern(2, 2))
    call skr_save_npy(a, trim(path)//"/below", stat, message)
    call failed_with(stat, message, skr_error_file, "Not a directory")
    call skr_save_npy(missing, path, stat, message)
    call failed_with(stat, message, skr_error_argument, "isn't allocated")
  end subroutine failures
end module npy_tests
