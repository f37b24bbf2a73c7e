# frozen_string_literal: true

require_relative "../test_case"

class AtomicUpdatesTest < SkerryTest
  SIZE = 100_000
  THREADS = 4

  def test_no_operation_in_place_is_lost
    ones = DFloat.ones(SIZE).eval
    { operator: ->(total) { total.inplace + ones },
      second_operand: ->(total) { ones + total.inplace },
      formula: ->(total) { total.inplace.poly(1, 1) },
      view: ->(total) { total[1..].inplace + 1 } }.each do |name, add_one|
      total = DFloat.zeros(SIZE)
      in_threads { 100.times { add_one.call(total) } }
      assert_equal [100 * THREADS] * 2, total[1..].minmax, name
    end
  end

  def test_no_store_through_disjoint_masks_is_lost
    owners = (Int32.new(SIZE).seq % (THREADS * 25)).eval
    { number: ->(mask) { [mask, 1] },
      array: ->(mask) { [mask, DFloat.ones(mask.count)] },
      indices: ->(mask) { [mask.where, 1] } }.each do |name, arguments|
      array = DFloat.zeros(SIZE)
      in_threads do |thread|
        25.times { array.send(:[]=, *arguments.call(owners.eq((_1 * THREADS) + thread))) }
      end
      assert_equal SIZE, array.sum, name
    end
  end

  def test_no_element_is_lost_beside_an_update_of_the_whole
    array = DFloat.zeros(SIZE)
    in_threads do |thread|
      100.times { |i| thread.even? ? array[(i * THREADS) + thread] = 1 : array.inplace.clip(0, 1) }
    end
    assert_equal 50 * THREADS, array.sum
  end

  def test_no_addition_through_a_selection_is_lost
    array = DFloat.zeros(SIZE)
    evens = Int32.new(SIZE / 2).seq(0, 2)
    in_threads { 25.times { array[evens].inplace + 1 } }
    assert_equal [25 * THREADS] * 2, array[evens].minmax
  end

  def test_a_killed_thread_lets_go_of_the_array
    array = DFloat.zeros(SIZE)
    10.times do |round|
      worker = Thread.new { loop { array.inplace + 1 } }
      sleep round * 0.001
      worker.kill.join
    end
    assert Thread.new { array.inplace * 0 }.join(60), "the array stayed claimed"
    assert_equal [0, 0], array.minmax
  end

  def test_a_signal_handler_can_draw_numbers_and_update_arrays
    assert_equal %w[true 1.0], run_script(<<~RUBY)
      Thread.new { sleep }
      array = Skerry::DFloat.zeros(3)
      drawn = nil
      trap("USR1") do
        array.inplace + 1
        drawn = Skerry::DFloat.new(1).rand[0]
      end
      Process.kill("USR1", Process.pid)
      sleep 0.01 until drawn
      puts (0...1).cover?(drawn), array[2]
    RUBY
  end

  private

  def in_threads(&) = Array.new(THREADS) { Thread.new(_1, &) }.each(&:join)
end
