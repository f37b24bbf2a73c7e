# frozen_string_literal: true

require_relative "../test_case"

# The layouts are those that Numo prints for the same arrays.
class InspectTest < SkerryTest
  def test_elements_show_six_significant_digits
    array = SFloat[1, 2.5, 1e20, 1/3r, -0.0, -Float::NAN, -Float::INFINITY]
    assert_equal "Skerry::SFloat#shape=[7]\n[1, 2.5, 1e+20, 0.333333, -0, nan, -inf]", array.inspect
  end

  def test_each_row_has_a_line
    assert_equal "Skerry::DFloat#shape=[2,2,2]\n[[[0, 1], \n  [2, 3]], \n [[4, 5], \n  [6, 7]]]",
                 counting(DFloat, 2, 2, 2).inspect
  end

  def test_long_rows_are_cut
    assert_equal "[#{[*0..20].join(", ")}, ...]", counting(DFloat, 100).inspect.lines.last
    assert_equal "  [#{[*120..133].join(", ")}, ...]]]",
                 counting(DFloat, 2, 2, 40).inspect.lines.last
  end

  def test_only_twenty_rows_are_shown
    assert_equal [" [18], \n", " [19]]"], counting(DFloat, 20, 1).inspect.lines.last(2)
    assert_equal [" [19], \n", " ..."], counting(DFloat, 21, 1).inspect.lines.last(2)
  end

  def test_arrays_without_dimensions_elements_or_contents
    assert_equal "Skerry::DFloat#shape=[]\n3", DFloat.cast(3).inspect
    assert_equal "Skerry::DFloat#shape=[0,3](empty)", DFloat.zeros(0, 3).inspect
    assert_equal "Skerry::DFloat(uninitialized)", DFloat.allocate.inspect
  end

  def test_a_huge_array_is_not_brought_into_ruby
    array = (counting(SFloat, 4096, 1) + counting(SFloat, 4096)).eval
    GC.start
    GC.disable
    before = GC.stat
    lines = array.inspect.lines
    assert_operator GC.stat(:total_allocated_objects) - before[:total_allocated_objects], :<, 5000
    assert_operator GC.stat(:malloc_increase_bytes) - before[:malloc_increase_bytes], :<, MIB
    assert_equal " [#{[*19..36].join(", ")}, ...], \n", lines[20]
  ensure
    GC.enable
  end

  def test_a_lazy_array_too_large_for_memory_shows_its_first_elements
    assert_match(/\ASkerry::DFloat#shape=\[#{2**50}\]\n\[2, 2, /, (DFloat.ones(2**50) + 1).inspect)
  end

  def test_an_array_that_needs_too_much_memory_says_so
    picked = DFloat.ones(2**25, 2**25).gaussian_filter(1)[[7, 0, 2]]
    assert_match(/shape=\[3\]\(.*memory.*\)\z/, picked.inspect)
  end

  def test_integers_bits_views_and_selections
    assert_equal "Skerry::UInt64#shape=[2]\n[0, #{(2**64) - 1}]", UInt64[0, -1].inspect
    assert_equal "Skerry::Bit#shape=[2]\n[1, 0]", Bit[1, 0].inspect
    array = counting(Int32, 2, 2)
    assert_equal "Skerry::Int32(view)#shape=[2,2]\n[[0, 2], \n [1, 3]]", array.transpose.inspect
    assert_equal "Skerry::Int32(view)#shape=[1,2]\n[[2, 3]]", array[[1], true].inspect
  end

  def test_pending_work_is_shown_on_any_stream
    text = Stream.new.use { (counting(DFloat, 100_000) * 2).inspect }
    assert_match(/^\[0, 2, 4, 6, /, text)
  end
end
