module stream_tests
  use, intrinsic :: iso_fortran_env, only: real64
  use checks, only: expect, failed_with, pattern, run, same
  use skerry
  implicit none(type, external)
  private
  public :: test_streams

contains

  subroutine test_streams()
    call run("an array reports its associated stream", associated_streams)
    call run("work on two streams is ordered by its arrays", ordering)
    call run("a released stream is refused", released_streams)
  end subroutine test_streams

  subroutine associated_streams()
    type(skr_stream) :: first, second, default, wrapped
    type(skr_array) :: a, b
    call skr_create_stream(first)
    call skr_create_stream(second)
    call expect(skr_native_stream(default) == 0, "the default stream")
    call expect(skr_native_stream(first) /= skr_native_stream(second), "two streams")
    call skr_allocate(a, skr_real64, [4, 4], device="default")
    call expect(skr_native_stream(a) == 0, "allocated with no stream")
    call skr_set_stream(a, first)
    call expect(skr_native_stream(a) == skr_native_stream(first), "after a set")
    call skr_wrap_stream(wrapped, skr_native_stream(second))
    call skr_use_stream(wrapped)
    b = a + 1
    call skr_use_stream()
    call expect(skr_native_stream(b) == skr_native_stream(second), "assigned on a stream")
    call skr_release(wrapped)
    call skr_release(first)
    call skr_release(second)
    call same(b, 0*pattern(4, 4) + 1)
  end subroutine associated_streams

  subroutine ordering()
    type(skr_stream) :: streams(2)
    type(skr_array) :: a
    integer :: i
    call skr_create_stream(streams(1))
    call skr_create_stream(streams(2))
    a = pattern(1500, 1500)
    do i = 1, 40
      call skr_use_stream(streams(1 + mod(i, 2)))
      a = a + i
    end do
    call skr_use_stream()
    call same(a, pattern(1500, 1500) + 820)
    call skr_synchronize(streams(1))
    call skr_synchronize()
    call skr_release(streams(1))
    call skr_release(streams(2))
  end subroutine ordering

  subroutine released_streams()
    type(skr_stream) :: stream, copy
    type(skr_array) :: none
    character(200) :: message
    integer :: stat
    call skr_create_stream(stream)
    call skr_set_stream(none, stream, stat, message)
    call failed_with(stat, message, skr_error_argument, "the array isn't allocated")
    copy = stream
    call skr_release(stream)
    call skr_use_stream(copy, stat, message)
    call failed_with(stat, message, skr_error_handle, "stream")
    call skr_release(stream, stat, message)
    call failed_with(stat, message, skr_error_handle, "the default stream can't be released")
  end subroutine released_streams
end module stream_tests
