!> The options that are given as words.
module skerry_choices
  use skerry_outcomes, only: fail, outcome, skr_error_argument
  use skerry_text, only: lower_case
  implicit none(type, external)
  private
  public :: choice, modes, boundaries, methods, sides, norms, structures, transpositions
  public :: interpolations

  !> In the order of the C ABI's constants.
  character(*), parameter :: modes(*) = [character(9) :: "full", "same", "valid"]
  character(*), parameter :: boundaries(*) = [character(9) :: "fill", "wrap", "symmetric", &
                                              "nearest", "mirror"]
  character(*), parameter :: methods(*) = [character(9) :: "auto", "direct", "fft"]
  character(*), parameter :: sides(*) = [character(9) :: "left", "right"]
  character(*), parameter :: norms(*) = [character(9) :: "backward", "ortho", "forward"]
  character(*), parameter :: structures(*) = [character(9) :: "general", "symmetric", "hermitian", &
                                              "positive"]
  character(*), parameter :: transpositions(*) = ["n", "t", "c"]
  character(*), parameter :: interpolations(*) = [character(9) :: "cubic", "linear", "nearest"]

contains

  !> The position of `word` among `words`, from 0.
  integer function choice(o, what, word, words)
    type(outcome), intent(inout) :: o
    character(*), intent(in) :: what, word, words(:)
    character(:), allocatable :: known
    integer :: i
    do choice = 0, size(words) - 1
      if (lower_case(word) == words(choice + 1)) return
    end do
    known = trim(words(1))
    do i = 2, size(words)
      known = known//", "//trim(words(i))
    end do
    call fail(o, skr_error_argument, "'"//trim(word)//"' isn't a "//what//"; there are: "//known)
  end function choice
end module skerry_choices
