module creation_tests
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use checks, only: expect, pattern, refused, run, same
  use skerry
  implicit none(type, external)
  private
  public :: test_creation

contains

  subroutine test_creation()
    call run("random_number fills an array, as random_seed says", random_numbers)
    call run("sequences, even steps and identities", rules)
    call run("concatenations and diagonals", parts)
  end subroutine test_creation

  subroutine random_numbers()
    type(skr_array) :: a, first, second
    integer, allocatable :: seed(:)
    integer :: length
    call random_seed(size=length)
    allocate (seed(length), source=5)
    call skr_allocate(a, skr_real32, [100, 100], lbound=0)
    call random_seed(put=seed)
    call random_number(a)
    first = a
    call random_number(a)
    second = a
    call random_seed(put=seed)
    call random_number(harvest=a)
    call expect(all(a == first) .and. count(a == second) < 3, "the seed names the sequence")
    call expect(minval(a) >= 0 .and. maxval(a) < 1 .and. abs(skr_mean(a) - 0.5) < 0.02, "uniform")
    call expect(skr_type(a) == skr_real32 .and. all(ubound(a) == 99), "its type and bounds stay")
  end subroutine random_numbers

  subroutine rules()
    integer :: i
    call same(skr_sequence(0, 3), [0d0, 1d0, 2d0, 3d0], skr_int32)
    call same(skr_sequence(9, -2, -4), [(dble(i), i=9, -2, -4)])
    call expect(size(skr_sequence(1, 0, 3)) == 0, "an empty sequence")
    call refused(skr_sequence(1, 2, 0), skr_error_argument, "the stride is 0")
    call same(skr_linspace(1, 2.0, 3), [1d0, 1.5d0, 2d0], skr_real64)
    call same(skr_eye(2, real32), reshape([1d0, 0d0, 0d0, 1d0], [2, 2]), skr_real32)
    call refused(skr_eye(2, 3), skr_error_type, "no kind 3")
  end subroutine rules

  subroutine parts()
    type(skr_array) :: a
    real(real64) :: x(3, 4)
    integer :: i
    x = pattern(3, 4)
    a = x
    call same(skr_concatenate(a, int(2*a), 2), reshape([x, 2*x], [3, 8]), skr_real64)
    call same(section(skr_concatenate(a, -a), [4, 6]), -x)
    call refused(skr_concatenate(a, transpose(a)), skr_error_shape, "(4,3)")
    call same(skr_diagonal(a), [(x(i, i), i=1, 3)])
    call same(skr_diagonal(a, 2), [(x(i, i + 2), i=1, 2)])
  end subroutine parts
end module creation_tests
