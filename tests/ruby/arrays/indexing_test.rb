# frozen_string_literal: true

require_relative "../test_case"

class IndexingTest < SkerryTest
  def setup
    @matrix = counting(Int32, 3, 4)
    @list = counting(Int32, 6)
  end

  def test_integers_give_ruby_numbers_and_a_lone_one_is_flat
    assert_equal [6, 11, 9, 6, 11], [@matrix[1, 2], @matrix[-1, -1], @matrix[2, -3], @matrix[6],
                                     @matrix[-1]]
    assert_equal 4, @matrix.transpose[1]
    assert_equal "[1.5, 1, 2.0]", [SFloat[1.5][0], Bit[1][0], DFloat.cast(2)[]].inspect
  end

  def test_ranges_pick_what_they_pick_from_an_array
    values = @list.to_a
    ends = [nil, *-6..5]
    ends.product(ends, [false, true]) do |first, last, exclusive|
      range = Range.new(first, last, exclusive)
      assert_equal values[range], @list[range].to_a, range.inspect
    end
    assert_equal [values, []], [@list[0...6].to_a, @list[6..].to_a]
    assert_error(NArray::ShapeError, "empty") { Int32[][0..] }
  end

  def test_stepped_ranges_go_either_way
    { (0..5).step(2) => [0, 2, 4], (1..) % 3 => [1, 4], (5..0) % -2 => [5, 3, 1],
      (0..5).step(2.0) => [0, 2, 4],
      (-1...0) % -1 => [5, 4, 3, 2, 1], (3..) % -1 => [3, 2, 1, 0], 4.step(0, -4) => [4, 0],
      (0..5) % -1 => [], (2..5) % (2**61) => [2] }.each do |range, expected|
      assert_equal expected, @list[range].to_a, range.inspect
    end
  end

  def test_markers_keep_add_and_reverse_axes
    cube = counting(Int32, 2, 3, 4)
    [true, nil, :all, :*].each { |all| assert_equal [1, 5, 9], @matrix[all, 1].to_a }
    [false, :rest, :~].each { |rest| assert_equal [[1, 5, 9], [13, 17, 21]], cube[rest, 1].to_a }
    assert_equal [[3, 1, 4], [1, 4], [1]],
                 [@matrix[true, :new, true], @matrix[:-, 0, true], @matrix[0, 0, :new]].map(&:shape)
    assert_equal [8, 4, 0], @matrix[:reverse, 0].to_a
    assert_equal [[3, 4], []], [@matrix[false].shape, @matrix[0, 0, false].shape]
  end

  def test_a_lone_range_is_flat_and_writable_even_across_strides
    assert_equal [3, 4, 5], @matrix[3..5].to_a
    assert_equal [8, 1, 5], @matrix.transpose[2..4].to_a
    @matrix.transpose[2..4] = -1
    assert_equal [[0, -1, 2, 3], [4, -1, 6, 7], [-1, 9, 10, 11]], @matrix.to_a
  end

  def test_assignment_broadcasts_and_casts
    @matrix[0, true] = 7.9
    @matrix[1.., 1..2] = DFloat[[-1], [-2]]
    @matrix[true, -1] = [1, 2, 3]
    @matrix[1, 0] = Int8[5]
    @matrix[8] = 0
    assert_array Int32, [[7, 7, 7, 1], [5, -1, -1, 2], [0, -2, -2, 3]], @matrix
    @matrix[] = 1
    assert_equal [[1] * 4] * 3, @matrix.to_a
  end

  def test_a_view_and_its_array_see_each_others_writes
    column = @matrix[true, 1]
    column[0] = 50
    @matrix[2, true] = 60
    assert_equal [50, [50, 5, 60]], [@matrix[0, 1], column.to_a]
  end

  def test_an_overlapping_source_is_read_first
    @list[1..] = @list[0..-2]
    assert_equal [0, 0, 1, 2, 3, 4], @list.to_a
    assert_equal [4, 3, 2, 1, 0, 0], @list.store(@list.reverse).to_a
  end

  def test_results_and_copies_keep_the_values_from_before_a_write
    sum = @list + 1
    copy = @list.dup
    @list[0] = 9
    copy[1] = 8
    assert_equal [[1, 2], [0, 8], [9, 1]], [sum, copy, @list].map { _1[0..1].to_a }
  end

  def test_transposes_reorder_axes
    cube = counting(Int32, 2, 3, 4)
    assert_equal @matrix.to_a.transpose, @matrix.transpose.to_a
    assert_equal [[4, 2, 3], [3, 2, 4], [2, 4, 3], [4, 3, 2], [2, 3, 4]],
                 [cube.transpose(2, 0, 1), cube.transpose(1, 0), cube.transpose(-1, -2),
                  cube.swapaxes(0, -1), cube.swapaxes(1, 1)].map(&:shape)
    assert_equal cube[1, 2, 3], cube.transpose(2, 0, 1)[3, 1, 2]
  end

  def test_reverse_expand_dims_and_diagonal
    assert_equal @matrix.to_a.reverse.map(&:reverse), @matrix.reverse.to_a
    assert_equal @matrix.to_a.map(&:reverse), @matrix.reverse(1).to_a
    assert_equal [[1, 3, 4], [3, 4, 1]], [0, -1].map { @matrix.expand_dims(_1).shape }
    assert_equal [[0, 5, 10], [2, 7], [4, 9]], [0, 2, -1].map { @matrix.diagonal(_1).to_a }
    assert_equal [[0, 6], [1, 7]], counting(Int32, 2, 2, 2).diagonal([0, 1]).to_a
  end

  def test_every_view_writes_through_and_reshape_copies
    %i[view transpose reverse diagonal flatten].each do |name|
      array = counting(Int32, 2, 2)
      array.send(name)[0] = 9
      assert_includes array.to_a.flatten, 9, name
    end
    @matrix.reshape(2, true).fill(0)
    assert_equal 11, @matrix[-1]
    assert_equal [[0, 4, 8, 1, 5, 9], [2, 6, 10, 3, 7, 11]], @matrix.transpose.reshape(nil, 6).to_a
  end

  def test_a_broadcast_can_be_read_but_not_written
    rows = @list.broadcast_to(2, 6)
    assert_equal [@list.to_a] * 2, rows.to_a
    [-> { rows.fill(1) }, -> { rows[0, 0] = 1 }, -> { rows[0, true][[0]] = 1 }].each do |write|
      assert_error(ArgumentError, "broadcast", &write)
    end
    assert_equal 0, @list[0]
  end

  def test_a_frozen_array_refuses_writes_through_its_views_too
    parts = [@list, @list[1..], @list[[0, 1]]]
    @list.freeze
    parts.each do |part|
      assert_raises(FrozenError) { part[0] = 9 }
      assert_raises(FrozenError) { part.seq(9) }
    end
    assert_raises(FrozenError) { @list.coerce(2)[0].fill(3) }
    assert_equal [0, 2, 4, 6, 8, 10], (@list * 2).to_a
  end
end
