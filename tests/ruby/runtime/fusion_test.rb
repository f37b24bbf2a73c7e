# frozen_string_literal: true

require_relative "../test_case"

class FusionTest < SkerryTest
  def test_a_long_chain_is_one_pass
    a, b = [1, 2].map { (counting(DFloat, 100_000) / 1e5 / _1).eval }
    chain = lambda do |math, x, y|
      5.times { x = (math.exp(-((x - y)**2) / 2) * math.sqrt(y)) + (math.sin(y) * 0.5) }
      x
    end
    result = nil
    assert_equal(1, passes_run { result = chain.call(NMath, a, b).eval })
    assert_in_epsilon chain.call(Math, a[-1], b[-1]), result[-1], 1e-13
  end

  def test_a_reduction_shares_its_pass_with_the_expression
    a = counting(DFloat, 100_000)
    alone = passes_run { a.sum }
    assert_equal(alone, passes_run { assert_equal 99_999 * 100_000, ((a * 4) - a - a).abs.sum })
  end

  def test_a_stencil_step_assigned_into_a_view_is_one_pass
    grid = Array.new(300) { |i| Array.new(300) { |j| ((i * j) % 7).to_f } }
    u = DFloat.cast(grid)
    mid = 1..-2
    3.times do
      passes = passes_run do
        u[mid, mid] = (u[0..-3, mid] + u[2.., mid] + u[mid, 0..-3] + u[mid, 2..]) * 0.25
        u.eval
      end
      assert_equal 1, passes
      grid = relaxed(grid)
    end
    assert grid == u.to_a, "the grids differ"
  end

  def test_a_row_by_row_recurrence_runs_a_pass_a_row_and_copies_nothing
    [100, 400].each do |rows|
      a = (DFloat.ones(rows, 1000) + 1).eval
      GC.start
      GC.disable
      before = Skerry.stats[:live_bytes]
      passes = passes_run { (rows - 1).times { |i| a[i + 1, true] = a[i, true] * 2 } }
      assert_includes (rows - 1)..(2 * rows), passes
      assert_operator Skerry.stats[:live_bytes] - before, :<=, 1.5 * a.size * 8
      assert_equal 2.0**rows, a[-1, -1]
    ensure
      GC.enable
    end
  end

  def test_a_number_stored_through_a_mask_fuses
    a = counting(DFloat, 100_000)
    assert_equal(1, passes_run { (a[a < 5] = -1) && a.eval })
    assert_equal [-1, 5], a[4..5].to_a
  end

  def test_explain_describes_pending_work_without_running_it
    result = NMath.tanh(counting(DFloat, 1000) + 1)
    assert_equal(0, passes_run { assert_includes result.explain, "tanh" })
    refute_includes result.eval.explain, "tanh"
  end

  def test_explain_with_a_block_describes_what_it_ran_and_its_result
    array = counting(DFloat, 1000)
    text = Skerry.explain { NMath.cbrt(array).sum && NMath.tanh(array) }
    %w[cbrt tanh].each { assert_includes text, _1 }
  end

  def test_explain_recovers_from_a_block_that_raises_or_nests
    assert_raises(IOError) { Skerry.explain { raise IOError } }
    assert_raises(ArgumentError) { Skerry.explain { Skerry.explain { 1 } } }
    assert_raises(LocalJumpError) { Skerry.explain }
    assert_includes Skerry.explain { NMath.tanh(DFloat[1]) }, "tanh"
  end

  private

  def relaxed(grid)
    result = grid.map(&:dup)
    Array(1..grid.size - 2).repeated_permutation(2) do |i, j|
      result[i][j] = (grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] + grid[i][j + 1]) * 0.25
    end
    result
  end
end
