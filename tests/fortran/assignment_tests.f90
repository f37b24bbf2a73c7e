module assignment_tests
  use, intrinsic :: iso_c_binding, only: c_bool, c_loc
  use, intrinsic :: iso_fortran_env, only: int16, int32, int64, int8, real32, real64
  use checks, only: expect, failed_with, has_gpu, pattern, refused, run, same, truths
  use skerry
  implicit none(type, external)
  private
  public :: test_assignment

contains

  subroutine test_assignment()
    call run("every native type goes there and back", every_type)
    call run("every rank keeps its shape and order", every_rank)
    call run("native sections go both ways", native_sections)
    call run("a scalar fills its target", scalar_fills)
    call run("an array takes its value's shape and type", takes_shape)
    call run("reals stay real when they are assigned integers", stays_real)
    call run("an allocated array keeps its type and device", keeps_type)
    call run("an assignment makes an independent value", independent)
    call run("a failed assignment changes nothing", failure_changes_nothing)
    call run("stat and errmsg behave as ALLOCATE's", stat_and_errmsg)
    call run("running out of memory can be survived", out_of_memory)
    call run("a wrapped array shares the program's memory", wrapping)
  end subroutine test_assignment

  subroutine every_type()
    type(skr_array) :: a
    integer(int8) :: i8(2)
    integer(int16) :: i16(2)
    integer(int32) :: i32(2)
    integer(int64) :: i64(2)
    real(real32) :: r32(2)
    real(real64) :: r64(2)
    logical :: l(3)
    logical(c_bool) :: b(3)
    a = [-huge(i8), 5_int8]
    i8 = a
    call expect(skr_type(a) == skr_int8 .and. all(i8 == [-127, 5]), "int8")
    a = [-huge(i16), 5_int16]
    i16 = a
    call expect(skr_type(a) == skr_int16 .and. all(i16 == [-32767, 5]), "int16")
    a = [-huge(i32), 5]
    i32 = a
    call expect(skr_type(a) == skr_int32 .and. all(i32 == [-huge(i32), 5]), "int32")
    a = [-huge(i64), 5_int64]
    i64 = a
    call expect(skr_type(a) == skr_int64 .and. all(i64 == [-huge(i64), 5_int64]), "int64")
    a = [0.1, -2.75]
    r32 = a
    call expect(skr_type(a) == skr_real32 .and. all(r32 == [0.1, -2.75]), "real32")
    a = [0.1_real64, -2.75_real64]
    r64 = a
    call expect(skr_type(a) == skr_real64 .and. all(r64 == [0.1_real64, -2.75_real64]), "real64")
    i32 = a
    r32 = a
    call expect(all(i32 == [0, -2]) .and. all(r32 == [0.1, -2.75]), "converted on the way out")
    a = [.true., .false., .true.]
    b = a
    call expect(skr_type(a) == skr_logical .and. all(b .eqv. [.true., .false., .true.]), "logical")
    a = .not. b
    l = a
    call expect(all(l .eqv. [.false., .true., .false.]), "c_bool")
  end subroutine every_type

  subroutine every_rank()
    type(skr_array) :: a
    integer :: i, scalar, empty(3, 0)
    integer, dimension(2, 1, 3, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 1, 2) :: high, back
    a = 7
    scalar = a
    call expect(scalar == 7 .and. size(shape(a)) == 0 .and. size(a) == 1, "rank 0")
    high = reshape([(i, i=1, 24)], shape(high))
    a = high
    back = 2*a
    call expect(all(shape(a) == shape(high)) .and. all(back == 2*high), "rank 15")
    call expect(size(a, 3) == 3 .and. skr_size(a) == 24_int64, "sizes")
    call refused(spread(a, 1, 2), skr_error_shape, "at most 15 dimensions")
    a = empty
    empty = a + 1
    call expect(all(shape(a) == [3, 0]), "empty")
  end subroutine every_rank

  subroutine native_sections()
    type :: particle
      integer(int8) :: tag
      real(real64) :: mass
    end type particle
    type(particle) :: particles(4)
    type(skr_array) :: a
    real(real64) :: x(7, 6), y(7, 6), wanted(7, 6), masses(4)
    logical :: l(5)
    x = pattern(7, 6)
    a = x(6:2:-2, 2:5)
    call same(a, x(6:2:-2, 2:5))
    y = 0
    wanted = 0
    y(1:7:3, 6:3:-1) = a
    wanted(1:7:3, 6:3:-1) = x(6:2:-2, 2:5)
    call expect(all(y == wanted), "a strided target, and nothing around it")
    a = x(3, :)
    call same(a + x(5, :), x(3, :) + x(5, :))
    masses = x(:4, 1)
    particles%tag = 9
    particles%mass = masses
    a = particles%mass
    call same(a, masses)
    particles%mass = a*2
    call expect(all(particles%mass == 2*masses) .and. all(particles%tag == 9), "components")
    l = .false.
    l(5:1:-2) = skr_array([1, 2, 3]) > 1
    call expect(all(l .eqv. [.true., .false., .true., .false., .false.]), "logicals")
    call truths(skr_array(l(::2)), l(::2))
  end subroutine native_sections

  subroutine scalar_fills()
    type(skr_array) :: a
    real(real64) :: x(3, 2)
    a = pattern(3, 2)
    x = sum(a)
    call expect(all(x == sum(pattern(3, 2))), "a native array")
    a = 4
    x = 4
    call same(a, x, skr_real64)
  end subroutine scalar_fills

  subroutine takes_shape()
    type(skr_array) :: a
    call expect(.not. allocated(a), "at first")
    a = [1, 2, 3]
    a = a*0.5
    call same(a, [0.5_real64, 1.0_real64, 1.5_real64], skr_real32)
    a = pattern(2, 5)
    call same(a, pattern(2, 5), skr_real64)
    call expect(allocated(a), "at last")
  end subroutine takes_shape

  subroutine stays_real()
    type(skr_array) :: a, whole
    a = [0.5, 1.5]
    a = [1, 3, 5]
    call same(a/2, [0.5_real64, 1.5_real64, 2.5_real64], skr_real32)
    whole = [7, 9]
    a = whole
    call same(a/2, [3.5_real64, 4.5_real64], skr_real32)
    call skr_deallocate(a)
    a = 0.5_real64
    a = 3
    call same(a/2, 1.5_real64, skr_real64)
    a = (0.0, 1.0)
    a = whole
    call expect(skr_type(a) == skr_complex32, "so do complex numbers")
  end subroutine stays_real

  subroutine keeps_type()
    type(skr_array) :: a, b
    call skr_allocate(a, skr_real32, [2_int64, 3_int64], device="CPU ")
    call same(a, 0*pattern(2, 3), skr_real32)
    a = [1, 2, 3]
    call same(a/2, [0.5_real64, 1.0_real64, 1.5_real64], skr_real32)
    call skr_allocate(b, skr_real64, 1, device="default")
    b = pattern(4, 4)
    a = b + 1
    call same(a, pattern(4, 4) + 1, skr_real32)
    call expect(skr_device(a) == "cpu", "the chosen device")
    call expect((skr_device(b) /= "cpu") .eqv. has_gpu(), "the default device")
    call skr_deallocate(a)
    call skr_allocate(a, skr_int32, [3, -1])
    call expect(all(shape(a) == [3, 0]), "a negative extent")
  end subroutine keeps_type

  subroutine independent()
    type(skr_array) :: a, b, c
    real(real64) :: x(3, 3)
    x = pattern(3, 3)
    a = x
    b = a
    c = section(a, [1, 2])
    call skr_assign_section(a, 99, 1, 1)
    call same(b, x)
    call same(c, x(1:2, :))
    b = (b)
    b = transpose(b) + b
    call same(b, transpose(x) + x)
    call use_twice(correlate2d(skr_array(x), reshape([2], [1, 1])))
  contains
    subroutine use_twice(value)
      type(skr_array), intent(in) :: value
      b = value
      call skr_assign_section(b, 99, 1, 1)
      c = value
      call skr_assign_section(c, 98, 2, 2)
      call same(value, 2*x)
      call same(section(b, 2, 2), 2*x(2, 2))
      call same(section(c, 1, 1), 2*x(1, 1))
    end subroutine use_twice
  end subroutine independent

  subroutine failure_changes_nothing()
    type(skr_array) :: a, none
    real(real64) :: x(2, 3), scalar
    real(real64), allocatable :: missing(:, :)
    character(200) :: message
    integer :: stat
    a = pattern(3, 2)
    x = 1
    call skr_assign(a, sqrt(a + x)*2, stat, message)
    call failed_with(stat, message, skr_error_shape, "+: shapes (3,2) and (2,3) don't conform")
    call skr_assign(a, none, stat, message)
    call failed_with(stat, message, skr_error_argument, "the array isn't allocated")
    call skr_assign(a, .true., stat, message)
    call failed_with(stat, message, skr_error_type, "can't convert logical to real(8)")
    call same(a, pattern(3, 2))
    call skr_assign(x, a, stat, message)
    call failed_with(stat, message, skr_error_shape, "can't assign shape (3,2) to shape (2,3)")
    call skr_assign(x, transpose(a) > 0, stat, message)
    call failed_with(stat, message, skr_error_type, "can't convert logical to real(8)")
    call expect(all(x == 1), "the native array")
    call skr_assign(scalar, a, stat, message)
    call failed_with(stat, message, skr_error_shape, "to a scalar")
    call skr_assign(missing, a, stat, message)
    call failed_with(stat, message, skr_error_argument, "the native variable isn't allocated")
  end subroutine failure_changes_nothing

  subroutine stat_and_errmsg()
    type(skr_array) :: a
    character(200) :: message
    character(8) :: short
    integer :: stat
    message = "untouched"
    stat = -1
    call skr_allocate(a, skr_int32, 3, stat=stat, errmsg=message)
    call expect(stat == 0 .and. message == "untouched", "success")
    message = repeat("x", len(message))
    call skr_allocate(a, skr_int32, 5, stat=stat, errmsg=message)
    call expect(stat > 0 .and. message == "skr_allocate: the array is already allocated", "padded")
    call expect(size(a) == 3, "kept")
    call skr_deallocate(a)
    call skr_deallocate(a, stat, short)
    call expect(stat > 0 .and. short == "skr_deal", "cut")
    call skr_allocate(a, 77, 3, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_type, "77 isn't a type")
    call skr_allocate(a, skr_int32, [2.0], stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_type, "a shape takes integers, not real(4)")
    call skr_allocate(a, skr_int32, 3, device="abacus", stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_argument, "abacus")
    call expect(.not. allocated(a), "not allocated after a failure")
  end subroutine stat_and_errmsg

  subroutine out_of_memory()
    type(skr_array) :: a, b
    character(200) :: message
    integer :: stat
    a = [1.0_real64, 2.0_real64]
    call skr_set("memory_limit", "268435456")
    call skr_allocate(b, skr_real64, [2**15, 2**15], stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_out_of_memory, "limit")
    call skr_assign(a, spread(a, 2, 2**29), stat, message)
    call failed_with(stat, message, skr_error_out_of_memory, "limit")
    call skr_set("memory_limit", "")
    call expect(.not. allocated(b), "not allocated")
    call same(a, [1.0_real64, 2.0_real64])
  end subroutine out_of_memory

  subroutine wrapping()
    type(skr_array) :: a, b
    real(real64), target, volatile :: x(3, 4)
    character(200) :: message
    integer :: stat
    x = pattern(3, 4)
    call skr_wrap(a, c_loc(x), skr_real64, shape(x), stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_unknown_pointer, "name its device")
    call skr_wrap(a, c_loc(x), skr_real64, shape(x), device="cpu")
    b = a
    a = 2*a + 1
    call expect(all(x == 2*pattern(3, 4) + 1), "an assignment reaches the memory")
    call same(b, pattern(3, 4))
    x(2, 3) = 50
    call same(section(a, 2, 3), 50.0_real64)
    a = 3
    call expect(all(x == 3), "so does a scalar")
    call skr_assign(a, [1, 2], stat, message)
    call failed_with(stat, message, skr_error_shape, "can't assign shape (2) to shape (3,4)")
  end subroutine wrapping
end module assignment_tests
