# frozen_string_literal: true

require_relative "../test_case"

class SelectionTest < SkerryTest
  def setup = @matrix = counting(Int32, 3, 4)

  def test_a_lone_index_array_is_flat_and_gives_its_shape
    [[[5, 0], [-1, 5]], Int8[[5, 0], [-1, 5]], DFloat[[5, 0], [-1, 5]]].each do |indices|
      assert_array Int32, [[5, 0], [11, 5]], @matrix[indices]
    end
    assert_equal [4, 1], @matrix.transpose[[1, 3]].to_a
    assert_equal [0], @matrix[[]].shape
  end

  def test_an_evenly_stepped_array_is_a_slice
    large = DFloat.new(50, 40).seq.eval
    before = Skerry.stats[:kernels]
    picked = [large[[3, 5, 7], [-1, -2]], large[[9], true], large[0, true][[30, 20, 10]]]

    assert_equal before, Skerry.stats[:kernels]
    assert_equal [[159, 158], [239, 238], [319, 318]], picked[0].to_a
    assert_equal [[1, 40], [30, 20, 10]], [picked[1].shape, picked[2].to_a]
    picked[2][[0, 1]] = [-1, -2]

    assert_equal [-2, -1], large[0, [20, 30]].to_a
    assert_equal [39, 0, 1], large[0, [-1, 0, 1]].to_a
    assert_raises(IndexError) { large[[48, 49, 50], 0] }
  end

  # No machine could store any of these, or go through one of their axes.
  def test_picking_costs_what_is_picked_and_not_the_length_of_an_axis
    last = (2**40) - 1
    tall = Int64.new(last + 1, 2).seq
    rows = [5, last, 7]
    many = Array.new(100) { _1 * _1 }

    assert_equal rows.map { [(2 * _1) + 1, 2 * _1, 2 * _1] }, tall[rows, [1, 0, 0]].to_a
    assert_equal many.map { [2 * _1] }, tall[many, Bit[1, 0]].to_a
    assert_equal [11, 2 * last, 15], tall.at(rows, [1, 0, -1]).to_a
    assert_equal [10, 2 * last, 14], tall.transpose.flatten[rows].to_a
    assert_equal [10, 2 * last, -14], Int64.hstack([tall, -tall]).at(rows, [0, 0, 2]).to_a
    assert_equal [0, 3], tall.concatenate(tall).diagonal.to_a
  end

  def test_the_diagonal_of_an_outer_product_costs_only_the_diagonal
    count = 1 << 19
    labels = Int32.new(count).seq % 3
    picked = Int32.new(3, count).seq[labels, Int32.new(count).seq].diagonal

    assert_equal [count + 1, (2 * count) + 2, 3], picked[1..3].to_a
    assert_raises(IndexError) { @matrix[labels + 1, labels] }
  end

  def test_writing_to_picked_elements_takes_no_memory_for_the_rest
    tall = DFloat.zeros(1 << 20, 2).eval
    rows = [5, 900_000, 7]
    before = Skerry.stats[:live_bytes]
    GC.disable
    tall[rows, [1, 0]] += 1
    tall[rows, Bit[0, 1]] = 5
    tall.at(rows, [0, 1, 0]).store(7)

    assert_operator Skerry.stats[:live_bytes] - before, :<, 1 << 16
    assert_equal [[7, 5], [1, 7], [7, 5]], tall[rows, true].to_a
  ensure
    GC.enable
  end

  def test_index_arrays_on_several_axes_make_an_outer_product
    assert_equal [[9, 10], [1, 2]], @matrix[[2, 0], 1..2].to_a
    assert_equal [7, 4], @matrix[1, [-1, 0]].to_a
    assert_equal [[8, 11], [0, 3]], @matrix[[-1, 0], [0, 3]].to_a
    assert_equal [[[[15, 12], [19, 16], [23, 20]]]],
                 counting(Int32, 2, 3, 4)[:new, [1], true, UInt8[3, 0]].to_a
  end

  def test_at_takes_one_index_from_each_list
    assert_equal [8, 3], @matrix.at([2, 0], Int32[0, -1]).to_a
    @matrix.at(0..2, 1..3).store(0)
    assert_equal [[0, 0, 2, 3], [4, 5, 0, 7], [8, 9, 10, 0]], @matrix.to_a
  end

  def test_masks_select_from_the_whole_array_or_along_an_axis
    assert_array Int32, [9, 10, 11], @matrix[@matrix > 8]
    assert_equal [9, 10, 11], (@matrix > 8).mask(@matrix).to_a
    assert_equal [[0, 3], [8, 11]], @matrix[Bit[1, 0, 1], Bit[1, 0, 0, 1]].to_a
    assert_equal [0], @matrix[@matrix > 99].shape
  end

  def test_where_gives_flat_positions
    mask = Bit[[0, 1], [1, 1]]
    assert_array Int32, [1, 2, 3], mask.where
    assert_equal [[1, 2, 3], [0]], mask.where2.map(&:to_a)
  end

  def test_assignment_through_indices_and_masks
    @matrix[[0, 0, -1]] = [7, 8, 9]
    @matrix[[1, 2], [0, 1]] = [[-1], [-2]]
    @matrix[true, [2]] = 0
    assert_equal [[8, 1, 0, 3], [-1, -1, 0, 7], [-2, -2, 0, 9]], @matrix.to_a
    @matrix[@matrix.eq(0)] = DFloat[4, 5, 6]
    @matrix[@matrix.lt(0)] = 2.5
    @matrix[@matrix > 7] += 10
    assert_array Int32, [[18, 1, 4, 3], [2, 2, 5, 7], [2, 2, 6, 19]], @matrix
  end

  def test_a_selection_and_its_array_see_each_others_writes
    rows = @matrix[[2, 0], true]
    doubled = rows * 2
    [-> { @matrix[2, 0] = _1 }, -> { @matrix[true, 0] = _1 }, -> { @matrix.transpose[[2]] = _1 },
     -> { @matrix.fill(_1) }, -> { rows[0] = _1 }].each.with_index(50) do |write, value|
      write.call(value)
      assert_equal [value] * 3, [rows.to_a[0][0], rows[0, 0], @matrix[2, 0]]
    end
    assert_equal 16, doubled[0]
  end

  def test_views_and_selections_of_a_selection_write_to_the_first_array
    rows = @matrix[[2, 0], true]
    assert_equal [[8, 0], [9, 1], [10, 2], [11, 3]], rows.transpose.to_a
    rows.transpose[1, true] = [-1, -2]
    rows[[1], [3]] = -3
    rows.diagonal[[0]].fill(-4)
    rows[rows.eq(10)] = -5
    rows.transpose.flatten[1..1] = -6
    assert_equal [[-6, -2, 2, -3], [4, 5, 6, 7], [-4, -1, -5, 11]], @matrix.to_a
  end

  def test_a_selection_keeps_the_indices_that_it_was_made_with
    indices = Int32[1, 2]
    picked = @matrix[indices]
    indices.fill(99)
    picked.store([-1, -2])
    assert_equal [[-1, -2], [0, -1, -2, 3]], [picked.to_a, @matrix[0, true].to_a]
  end

  def test_indices_and_values_may_come_from_the_target
    array = Int32[2, 0, 1]
    array[array.view] = array[[2, 1, 0]]
    assert_equal [0, 2, 1], array.to_a
  end

  def test_a_copy_of_a_selection_is_independent
    [@matrix[[1, 2]].dup, @matrix[[1, 2]].reshape(2, 1)].each { _1.fill(0) }
    assert_equal [1, 2], @matrix[1..2].to_a
  end

  def test_selections_of_selections_do_not_pile_up
    picked = counting(Int32, 5)
    3001.times { picked = picked[[4, 3, 2, 1, 0]] }
    assert_equal [4, 3, 2, 1, 0], picked.to_a
  end

  def test_a_selection_is_gathered_once_while_its_array_is_unchanged
    rows = @matrix[[2, 0], true]
    assert_equal(0, passes_run { 3.times { rows.eval } })
  end

  def test_any_part_of_a_selection_reads_and_writes_the_elements_that_a_copys_part_names
    random = Random.new(5)
    index_for = lambda do |extent|
      list = Array.new(random.rand(1..4)) { random.rand(-extent...extent) }
      [true, :reverse, list[0], random.rand(extent).., list, Int32.cast(list), Int8.cast(list),
       Bit.cast([1, *Array.new(extent - 1) { random.rand(2) }])].sample(random:)
    end
    300.times do
      shape = Array.new(random.rand(1..3)) { random.rand(1..5) }
      base = counting(Int32, *shape)
      part = base
      3.times do
        indices = part.shape.map(&index_for)
        indices.insert(random.rand(0..indices.size), :new) if random.rand(4).zero?
        expected = part.dup[*indices]
        assert_equal expected, part = part[*indices]
        break unless part.is_a?(NArray)
      end
      next unless part.is_a?(NArray)

      named = part.to_a.flatten.uniq.sort
      part.fill(-1)
      assert_equal [named, -1], [base.flatten.eq(-1).where.to_a, part.max]
    end
  end
end
