module kernel_tests
  use, intrinsic :: iso_fortran_env, only: int64, int8, real32, real64
  use checks, only: expect, failed_with, has_gpu, is_gfortran, pattern, refused, run, same, skip
  use skerry
  implicit none(type, external)
  private
  public :: test_kernels

  character(*), parameter :: nl = new_line("a")
  character(*), parameter :: source = &
    "#include <skerry/span.hpp>"//nl// &
    "__device__ skerry::Span<double> table;"//nl// &
    "__device__ int counters[3];"//nl// &
    "__global__ void axpy(skerry::Span<double> y, const double* x, double a) {"//nl// &
    "  if (threadIdx.x < y.size) y[threadIdx.x] += SIGN * a * x[threadIdx.x];"//nl// &
    "}"//nl// &
    "__global__ void record(double* out, signed char a, int b, long long c, float d, bool e) {"// &
    "  out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e;"// &
    "  out[5] = gridDim.y * 100 + blockDim.z;"//nl// &
    "}"//nl// &
    "template <int N> __global__ void bump() {"//nl// &
    "  for (long long i = 0; i < table.size; ++i) table[i] += N * i;"//nl// &
    "  counters[1] += counters[0];"//nl// &
    "}"
  character(*), parameter :: ptx = &
    ".version 7.0"//nl//".target sm_70"//nl//".address_size 64"//nl// &
    ".visible .entry put(.param .u64 p, .param .u32 v) {"//nl// &
    "  .reg .u64 a; .reg .u32 b;"//nl// &
    "  ld.param.u64 a, [p]; ld.param.u32 b, [v]; st.u32 [a], b; ret;"//nl//"}"//nl

contains

  subroutine test_kernels()
    call run("a kernel writes variables and reads expressions", launching)
    call run("scalars convert to their parameters", scalars)
    call run("a symbol follows its array", symbols)
    call run("a kernel is loaded from PTX", loading)
    call run("a module that can't be made says why", bad_modules)
  end subroutine test_kernels

  logical function found(module, kernel, name)
    type(skr_module), intent(out) :: module
    type(skr_kernel), intent(out) :: kernel
    character(*), intent(in) :: name
    found = has_gpu()
    if (.not. found) then
      call skip("it needs a GPU")
      return
    end if
    call skr_compile(module, source, options=[character(12) :: "-DSIGN=-1", "-DUNUSED"], &
                     instantiations=["bump<10>"])
    call skr_find_kernel(kernel, module, name)
  end function found

  subroutine launching()
    type(skr_module) :: module
    type(skr_kernel) :: axpy
    type(skr_stats) :: before, after
    type(skr_stream) :: stream
    real(real64) :: u(3, 4)
    if (.not. found(module, axpy, "axpy")) return
    u = pattern(3, 4)
    before = skr_get_stats()
    block
      type(skr_array) :: x, y
      type(skr_array), allocatable :: copy
      x = u
      y = x
      allocate (copy, source=y)
      call skr_create_stream(stream)
      call skr_launch(axpy, 1, 32, y, x, 2.0_real64)
      call skr_launch(axpy, 1, 32, y, skr_read_only(x), 3, stream=stream)
      call skr_launch(axpy, 1, 32, y, x + 1, 0.5, shared_bytes=64)
      call skr_launch(axpy, 1, 32, y, y, -1)
      call skr_release(stream)
      call same(y, 2*(u - 2*u - 3*u - (u + 1)/2))
      call same(x, u)
      if (is_gfortran()) then
        call same(copy, u)
      else
        call refused(copy + 1, skr_error_handle, "write copy = original")
      end if
    end block
    call skr_release(axpy)
    call skr_release(module)
    after = skr_get_stats()
    call expect(after%live_bytes == before%live_bytes, "nothing leaks")
  end subroutine launching

  subroutine scalars()
    type(skr_module) :: module
    type(skr_kernel) :: record
    type(skr_array) :: out
    character(200) :: message
    integer :: stat
    if (.not. found(module, record, "record")) return
    call skr_allocate(out, skr_real64, 6)
    call skr_launch(record, [1, 2], [1, 1, 3], out, -5, -6_int8, -7, 0.1_real64, .true.)
    call same(out, [real(real64) :: -5, -6, -7, 0.1_real32, 1, 203])
    call skr_launch(record, 1, 1, out, 300, 0, 0, 0, 0, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_argument, "argument 2 is 300, which doesn't fit")
    call skr_launch(record, 1, 1, out, 0, 1.0, 0, 0, 0, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_type, "argument 3 is a real")
    call skr_launch(record, 1, 1, out, 0, 0, 0_int64, 1e300_real64, 0, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_argument, "argument 5 doesn't fit a float")
    call skr_launch(record, 1, 1, out, "text", stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_type, "argument 2 isn't")
    call skr_launch(record, 1, 1, out, 0, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_argument, "6")
    call skr_launch(record, [1, 1, 1, 1], 1, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_argument, "the grid takes 1 to 3 integers, not 4")
    call skr_release(record)
    call skr_release(module)
  end subroutine scalars

  subroutine symbols()
    real(real64), parameter :: steps(2, 3) = reshape([0, 10, 20, 30, 40, 50], [2, 3])
    type(skr_module) :: module
    type(skr_kernel) :: bump
    type(skr_array) :: table
    character(200) :: message
    integer :: counters(6), stat
    if (.not. found(module, bump, "bump<10>")) return
    table = pattern(2, 3)
    call skr_bind(module, "table", table)
    call skr_write_variable(module, "counters", [4, 1, 9])
    call skr_launch(bump, 1, 1)
    call same(table, pattern(2, 3) + steps)
    table = 2*pattern(2, 3)
    call skr_launch(bump, 1, 1)
    call same(table, 2*pattern(2, 3) + steps)
    call skr_assign(table, [1, 2], stat, message)
    call failed_with(stat, message, skr_error_shape, "can't assign shape (2) to shape (2,3)")
    call skr_resize(module, "table", table, 2)
    call skr_launch(bump, 1, 1)
    call same(table, 2*pattern(2, 2) + 2*steps(:, :2))
    call skr_unbind(module, "table")
    call skr_launch(bump, 1, 1)
    call same(table, 2*pattern(2, 2) + 2*steps(:, :2))
    counters = 0
    call skr_read_variable(module, "counters", counters(::2))
    call expect(all(counters == [4, 0, 17, 0, 9, 0]), "a variable")
    call skr_bind(module, "tabel", table, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_argument, "tabel")
    call skr_release(bump)
    call skr_release(module)
  end subroutine symbols

  subroutine loading()
    type(skr_module) :: module
    type(skr_kernel) :: put
    type(skr_array) :: out
    if (.not. has_gpu()) then
      call skip("it needs a GPU")
      return
    end if
    call skr_load(module, ptx)
    call skr_find_kernel(put, module, "put")
    out = [1, 2]
    call skr_launch(put, 1, 1, out, 42)
    call same(out, [42.0_real64, 2.0_real64])
    call skr_release(put)
    call skr_release(module)
  end subroutine loading

  subroutine bad_modules()
    type(skr_module) :: module
    type(skr_kernel) :: kernel
    character(400) :: message
    integer :: stat
    call skr_compile(module, "__global__ void f() { oops; }", options=["-DA"], stat=stat, &
                     errmsg=message)
    if (.not. has_gpu()) then
      call failed_with(stat, message, skr_error_no_device, "needs a GPU")
      return
    end if
    call failed_with(stat, message, skr_error_compile, "oops")
    call skr_find_kernel(kernel, module, "f", stat, message)
    call failed_with(stat, message, skr_error_handle, "module")
    call skr_launch(kernel, 1, 1, 0, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_handle, "kernel")
  end subroutine bad_modules
end module kernel_tests
