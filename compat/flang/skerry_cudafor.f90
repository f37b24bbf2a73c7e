! The stream functions of CUDA Fortran's cudafor module. Their code is in libskerry_cuf.so.
module skerry_cudafor
  use, intrinsic :: iso_c_binding, only: c_int, c_intptr_t
  implicit none (type, external)
  private

  public :: cuda_stream_kind, cudaSuccess
  public :: cudaforGetDefaultStream, cudaforSetDefaultStream
  public :: cudaStreamCreate, cudaStreamDestroy, cudaStreamSynchronize, cudaDeviceSynchronize

  integer, parameter :: cuda_stream_kind = c_intptr_t
  integer, parameter :: cudaSuccess = 0

  ! The stream of an array, or the one that this thread allocates on. 0 is CUDA's default stream.
  interface cudaforGetDefaultStream
    function get_thread_stream() result(stream) bind(c, name="skr_cuf_get_thread_stream")
      import :: c_intptr_t
      implicit none (type, external)
      integer(c_intptr_t) :: stream
    end function get_thread_stream

    function get_array_stream(array) result(stream) bind(c, name="skr_cuf_get_array_stream")
      import :: c_intptr_t
      implicit none (type, external)
      type(*), intent(in) :: array(..)
      !dir$ ignore_tkr(d) array
      integer(c_intptr_t) :: stream
    end function get_array_stream
  end interface cudaforGetDefaultStream

  ! Gives 0, or a Fortran stat: 11 for an array that isn't allocated.
  interface cudaforSetDefaultStream
    function set_thread_stream(stream) result(stat) bind(c, name="skr_cuf_set_thread_stream")
      import :: c_int, c_intptr_t
      implicit none (type, external)
      integer(c_intptr_t), value :: stream
      integer(c_int) :: stat
    end function set_thread_stream

    function set_array_stream(array, stream) result(stat) bind(c, name="skr_cuf_set_array_stream")
      import :: c_int, c_intptr_t
      implicit none (type, external)
      type(*), intent(in) :: array(..)
      !dir$ ignore_tkr(d) array
      integer(c_intptr_t), value :: stream
      integer(c_int) :: stat
    end function set_array_stream
  end interface cudaforSetDefaultStream

  ! Each gives cudaSuccess, or one of CUDA's error codes.
  interface
    function cudaStreamCreate(stream) result(code) bind(c, name="skr_cuf_stream_create")
      import :: c_int, c_intptr_t
      implicit none (type, external)
      integer(c_intptr_t), intent(out) :: stream
      integer(c_int) :: code
    end function cudaStreamCreate

    function cudaStreamDestroy(stream) result(code) bind(c, name="skr_cuf_stream_destroy")
      import :: c_int, c_intptr_t
      implicit none (type, external)
      integer(c_intptr_t), value :: stream
      integer(c_int) :: code
    end function cudaStreamDestroy

    function cudaStreamSynchronize(stream) result(code) bind(c, name="skr_cuf_stream_synchronize")
      import :: c_int, c_intptr_t
      implicit none (type, external)
      integer(c_intptr_t), value :: stream
      integer(c_int) :: code
    end function cudaStreamSynchronize

    function cudaDeviceSynchronize() result(code) bind(c, name="skr_cuf_device_synchronize")
      import :: c_int
      implicit none (type, external)
      integer(c_int) :: code
    end function cudaDeviceSynchronize
  end interface
end module skerry_cudafor
