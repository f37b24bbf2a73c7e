module region_tests
  use checks, only: expect, failed_with, refused, run, same
  use skerry
  implicit none(type, external)
  private
  public :: test_regions

  !> Each line is a column.
  integer, parameter :: picture(4, 3) = reshape([0, 0, 5, 7, &
                                                 2, 0, 0, 4, &
                                                 0, 6, 0, 0], [4, 3])

contains

  subroutine test_regions()
    call run("labels follow array element order", numbering)
    call run("labels are measured in subscripts", measures)
    call run("holes and distances", holes_and_distances)
    call run("bad calls on regions are named", bad_regions)
  end subroutine test_regions

  subroutine numbering()
    type(skr_array) :: a, labels
    integer :: n
    a = picture
    call skr_label(a > 0, labels, n)
    call expect(n == 3, "three regions")
    call same(labels, dble(reshape([0, 0, 1, 1, 2, 0, 0, 1, 0, 3, 0, 0], [4, 3])), skr_int32)
    call skr_label(a, labels, n, connectivity=8)
    call expect(n == 2, "two regions")
  end subroutine numbering

  subroutine measures()
    type(skr_array) :: a, labels
    a = picture
    call skr_label(a, labels, connectivity=2)
    call same(skr_label_area(labels), [3d0, 2d0], skr_int64)
    call same(skr_label_sum(labels, a, count=3), [16d0, 8d0, 0d0], skr_int64)
    call same(skr_label_mean(labels, a), [16d0/3, 4d0], skr_real64)
    call same(skr_label_minval(labels, a), [4d0, 2d0], skr_int32)
    call same(skr_label_maxval(labels, a), [7d0, 6d0])
    call same(skr_label_centroid(labels), reshape([11d0/3, 4d0/3, 1.5d0, 2.5d0], [2, 2]), &
              tolerance=1d-15)
    call same(skr_label_centroid(labels, a), reshape([59d0/16, 1.25d0, 1.75d0, 2.75d0], [2, 2]))
    call same(skr_label_bounds(labels, 3), &
              dble(reshape([3, 1, 4, 2, 1, 2, 2, 3, 1, 1, 0, 0], [2, 2, 3])), skr_int64)
    call expect(all(shape(skr_label_bounds(labels, 0)) == [2, 2, 0]), "no labels")
  end subroutine measures

  subroutine holes_and_distances()
    type(skr_array) :: ring, cross
    ring = reshape([0, 1, 0, 1, 0, 1, 0, 1, 0], [3, 3])
    cross = skr_fill_holes(ring)
    call same(skr_label_area(cross), [5d0])
    call same(skr_label_area(skr_fill_holes(ring, 2)), [4d0])
    call same(skr_distance_transform(cross, [3.0, 4.0]), &
              dble(reshape([0, 3, 0, 4, 5, 4, 0, 3, 0], [3, 3])), skr_real64)
    call same(skr_distance_transform(ring, 2, kind=4), &
              dble(reshape([0, 2, 0, 2, 0, 2, 0, 2, 0], [3, 3])), skr_real32)
  end subroutine holes_and_distances

  subroutine bad_regions()
    type(skr_array) :: a, labels
    character(200) :: message
    integer :: stat
    a = picture
    call skr_label(a, labels, connectivity=3, stat=stat, errmsg=message)
    call failed_with(stat, message, skr_error_argument, "connectivity")
    call refused(skr_distance_transform(a, [1, 2, 3]), skr_error_argument, "3 spacings")
    call refused(skr_label_bounds(real(a)), skr_error_type, "measuring labels")
    call refused(skr_label_centroid(a, count=-1), skr_error_argument, "-1 labels")
    call refused(skr_label_sum(a, transpose(a)), skr_error_shape, "(3,4)")
  end subroutine bad_regions
end module region_tests
