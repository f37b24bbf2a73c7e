! Components that flang's runtime allocates as it copies a structure, which loops then use. The
! argument is "cpu", "gpu", or "stand-in" for a driver that runs no kernels.
program copied_components
  use, intrinsic :: iso_c_binding, only: c_loc
  use checks, only: check, checks_made, is_managed, is_unknown, kind_of
  implicit none(type, external)

  type :: patch
    real, allocatable :: v(:)
    character(:), allocatable :: name
    character(2), allocatable :: codes(:)
  end type patch

  type(patch) :: one
  type(patch), allocatable, target :: list(:), other(:)
  character(:), allocatable, target :: text
  character(8) :: device
  integer :: wanted

  call get_command_argument(1, device)
  wanted = merge(is_unknown, is_managed, device == "cpu")
  one%v = [1, 2]
  one%name = "ab"
  allocate (list(2))
  list = one
  call expect(list, "an assignment of a structure")
  other = list
  call expect(other, "and of a list")
  call expect([one, one], "a constructor")
  call expect(cshift(list, 1), "an intrinsic's result")
  call expect_one(patch([1.0, 2.0], "ab"))
  deallocate (list)
  allocate (list(2), source=one)
  call expect(list, "a source")
  deallocate (list(1)%name, list(2)%name)
  allocate (character(2) :: list(1)%name, text)
  list(1)%name(:) = "ab"
  list(2)%name = "ab"
  call expect(list, "strings that were allocated and assigned")
  list(1)%codes = ["ab"]
  call check(kind_of(c_loc(list(1)%codes)) == wanted, "strings of a fixed length")
  call check(kind_of(c_loc(text)) == is_unknown, "a whole string stays on the host")
  print "(i0, a)", checks_made, " checks passed"

contains

  subroutine expect(patches, what)
    type(patch), intent(in), target :: patches(:)
    character(*), intent(in) :: what
    real, allocatable :: found(:)
    integer :: i

    do i = 1, 2
      call check(kind_of(c_loc(patches(i)%v)) == wanted .and. &
                 kind_of(c_loc(patches(i)%name)) == wanted, "the memory after "//what)
    end do
    if (device == "stand-in") return
    allocate (found(2))
    do concurrent(i=1:2)
      found(i) = patches(i)%v(i) + ichar(patches(i)%name(i:i))
    end do
    call check(all(found == [98, 100]), what)
  end subroutine expect

  subroutine expect_one(made)
    type(patch), intent(in), target :: made
    call check(kind_of(c_loc(made%v)) == wanted .and. kind_of(c_loc(made%name)) == wanted, &
               "the memory of a structure's constructor")
  end subroutine expect_one
end program copied_components
