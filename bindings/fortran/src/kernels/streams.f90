!> Streams. An skr_stream is a plain name, which may be copied and lasts until it is released. One
!> that was never created is the default stream.
module skerry_streams
  use, intrinsic :: iso_c_binding, only: c_intptr_t, c_null_ptr
  use, intrinsic :: iso_fortran_env, only: int64
  use skerry_arrays, only: handle_of, skr_array
  use skerry_c, only: c_array_get_stream, c_array_set_stream, c_stream_create, c_stream_describe, &
                      c_stream_info, c_stream_release, c_stream_set_current, &
                      c_stream_synchronize, c_stream_wrap, c_synchronize
  use skerry_holders, only: collect
  use skerry_outcomes, only: check, fail, ok, outcome, report, skr_error_handle
  use skerry_runtime, only: find_device
  implicit none(type, external)
  private
  public :: skr_stream, skr_create_stream, skr_wrap_stream, skr_release, skr_use_stream
  public :: skr_synchronize, skr_native_stream, skr_set_stream, stream_handle

  type :: skr_stream
    private
    integer(int64) :: handle = 0
  end type skr_stream

  interface skr_release
    module procedure release_stream
  end interface skr_release

  !> The cudaStream_t of a stream, or of an array's associated stream; 0 for the default stream.
  interface skr_native_stream
    module procedure native_of_stream, native_of_array
  end interface skr_native_stream

contains

  pure integer(int64) function stream_handle(stream) result(handle)
    type(skr_stream), optional, intent(in) :: stream
    handle = 0
    if (present(stream)) handle = stream%handle
  end function stream_handle

  subroutine skr_create_stream(stream, device, stat, errmsg)
    type(skr_stream), intent(out) :: stream
    character(*), optional, intent(in) :: device
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    integer :: placement
    placement = find_device(o, device)
    if (ok(o)) call check(o, c_stream_create(placement, stream%handle))
    call report(o, stat, errmsg)
  end subroutine skr_create_stream

  !> The cudaStream_t stays the caller's, and must outlive `stream`.
  subroutine skr_wrap_stream(stream, native, device, stat, errmsg)
    type(skr_stream), intent(out) :: stream
    integer(c_intptr_t), intent(in) :: native
    character(*), optional, intent(in) :: device
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    integer :: placement
    placement = find_device(o, device)
    if (ok(o)) call check(o, c_stream_wrap(placement, transfer(native, c_null_ptr), stream%handle))
    call report(o, stat, errmsg)
  end subroutine skr_wrap_stream

  subroutine release_stream(stream, stat, errmsg)
    type(skr_stream), intent(inout) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    if (stream%handle == 0) call fail(o, skr_error_handle, "the default stream can't be released")
    if (ok(o)) call check(o, c_stream_release(stream%handle))
    stream%handle = 0
    call report(o, stat, errmsg)
  end subroutine release_stream

  !> This thread's later statements run on `stream`, or without it on the default stream.
  subroutine skr_use_stream(stream, stat, errmsg)
    type(skr_stream), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    call check(o, c_stream_set_current(stream_handle(stream)))
    call report(o, stat, errmsg)
  end subroutine skr_use_stream

  !> Waits for `stream`, or without it for every stream.
  subroutine skr_synchronize(stream, stat, errmsg)
    type(skr_stream), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    call collect()
    if (present(stream)) then
      call check(o, c_stream_synchronize(stream%handle))
    else
      call check(o, c_synchronize())
    end if
    call report(o, stat, errmsg)
  end subroutine skr_synchronize

  !> Makes `stream` the array's associated stream, which first waits for all work on the array.
  subroutine skr_set_stream(array, stream, stat, errmsg)
    type(skr_array), intent(in) :: array
    type(skr_stream), intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(outcome) :: o
    integer(int64) :: handle
    handle = handle_of(o, array)
    if (ok(o)) call check(o, c_array_set_stream(handle, stream%handle))
    call report(o, stat, errmsg)
  end subroutine skr_set_stream

  integer(c_intptr_t) function native_of_stream(stream) result(native)
    type(skr_stream), intent(in) :: stream
    type(outcome) :: o
    type(c_stream_info) :: info
    call check(o, c_stream_describe(stream%handle, info))
    call report(o)
    native = transfer(info%native, native)
  end function native_of_stream

  integer(c_intptr_t) function native_of_array(array) result(native)
    type(skr_array), intent(in) :: array
    type(outcome) :: o
    type(skr_stream) :: stream
    integer(int64) :: handle
    handle = handle_of(o, array)
    if (ok(o)) call check(o, c_array_get_stream(handle, stream%handle))
    call report(o)
    native = native_of_stream(stream)
    call release_stream(stream)
  end function native_of_array
end module skerry_streams
