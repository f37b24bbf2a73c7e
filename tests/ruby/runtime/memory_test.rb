# frozen_string_literal: true

require_relative "../test_case"

# Each case has a process to itself, so that its peak and its collections are its own.
class MemoryTest < SkerryTest
  # 64 MiB in `a`.
  PRELUDE = "a = (Skerry::DFloat.ones(8 << 20) + 1).eval\n"

  def test_dropped_temporaries_stay_under_a_gibibyte_with_few_collections
    peak, collections, full = numbers_from(<<~RUBY)
      before = GC.stat
      100.times { |i| (a + i).eval }
      puts Skerry.stats[:peak_bytes]
      puts GC.count - before[:count], GC.stat(:major_gc_count) - before[:major_gc_count]
    RUBY
    assert_operator peak, :<, 1024 * MIB
    assert_operator collections, :<=, 33
    assert_operator full, :<=, 2
  end

  def test_middling_temporaries_on_the_cpu_reuse_a_few_blocks
    peak, = numbers_from(<<~RUBY, "SKERRY_DEVICE" => "cpu", prelude: "")
      a = Skerry::DFloat.new(1 << 17).seq.eval
      200.times { |i| (a + i).eval }
      puts Skerry.stats[:peak_bytes]
    RUBY
    assert_operator peak, :<, 32 * MIB
  end

  def test_updates_in_place_leave_no_garbage
    peak, last = numbers_from(<<~RUBY)
      GC.disable
      8.times { (a.inplace + 1).eval }
      puts Skerry.stats[:peak_bytes], a[-1].to_i
    RUBY
    assert_operator peak, :<, 160 * MIB
    assert_equal 10, last
  end

  def test_a_stencil_loop_stays_under_a_gibibyte
    peak, centre = numbers_from(<<~RUBY, prelude: "")
      u = Skerry::DFloat.new(2048, 4096).seq.eval
      inner = 1..-2
      60.times do
        u[inner, inner] = (u[0..-3, inner] + u[2.., inner] + u[inner, 0..-3] + u[inner, 2..]) / 4 + 1
      end
      puts Skerry.stats[:peak_bytes], u[1024, 100].to_i
    RUBY
    assert_operator peak, :<, 1024 * MIB
    assert_equal (1024 * 4096) + 100 + 60, centre
  end

  def test_a_sum_of_evaluated_temporaries_stays_under_a_gibibyte
    total, peak = numbers_from(<<~RUBY)
      acc = Skerry::DFloat.zeros(8 << 20)
      100.times { |i| acc = acc + (a + i).eval }
      puts acc[-1].to_i, Skerry.stats[:peak_bytes]
    RUBY
    assert_operator peak, :<, 1024 * MIB
    assert_equal (2..101).sum, total
  end

  def test_several_sums_of_the_same_temporaries_stay_bounded
    early, late = numbers_from(<<~RUBY, prelude: PRELUDE.sub("8", "4"))
      first = second = a
      2.times do
        60.times do |i|
          part = (a + i).eval
          first += part
          second = (second * 0.5) + (part * part)
        end
        puts Skerry.stats[:peak_bytes]
      end
    RUBY
    assert_operator late, :<, [1024 * MIB, early + (128 * MIB)].min
  end

  def test_dropped_results_of_every_eager_operation_stay_under_a_gibibyte
    peak, = numbers_from(<<~RUBY)
      rows = Skerry::DFloat.new(2, 1024).seq.eval
      picks = Skerry::Int32.zeros(8192).eval
      column = Skerry::DFloat.new(2896, 1).seq.eval
      [-> { a.cumsum }, -> { rows[picks, true] }, -> { column.dot(column.transpose) },
       -> { Skerry::DFloat.concatenate([a, [1]]) }, -> { (a + 1)[0] }].each do |work|
        20.times { work.call }
      end
      puts Skerry.stats[:peak_bytes]
    RUBY
    assert_operator peak, :<, 1024 * MIB
  end

  def test_views_selections_and_scalars_survive_gc_stress_and_compaction
    assert_equal %w[9 12 7 11 FrozenError], run_script(<<~RUBY)
      include Skerry
      picked = (Int32.new(2, 1, 1, 1, 3).seq * 2)[false, [2, 0]]
      view = Int32[1, 2].freeze[0..]
      GC.verify_compaction_references(double_heap: true, toward: :empty)
      GC.stress = true
      picked[1] = 6
      puts (picked.transpose * 2 + 1).to_a.flatten.first, (picked * 2)[1]
      puts NArray.concatenate([picked.flatten, view]).sort_index[-1] + 5, picked.max + 1
      puts((view[0] = 1) && "written") rescue puts $!.class
      GC.stress = false
    RUBY
  end

  def test_temporaries_that_grew_old_are_collected_too
    peak, = numbers_from(<<~RUBY)
      pending = Array.new(60) { |i| a + i }
      4.times { GC.start }
      pending.each_index { |i| pending[i] = pending[i].eval.size }
      puts Skerry.stats[:peak_bytes]
    RUBY
    assert_operator peak, :<, 1024 * MIB
  end

  def test_arrays_that_stay_alive_cause_few_collections_and_leave_no_large_budget
    collections, most = numbers_from(<<~RUBY)
      before = GC.count
      kept = Array.new(16) { |i| (a + i).eval }
      puts GC.count - before
      kept.clear
      GC.start
      puts Array.new(30) { |i| (a + i).eval && Skerry.stats[:live_bytes] }.max
    RUBY
    assert_operator collections, :<=, 7
    assert_operator most, :<, 700 * MIB
  end

  def test_a_disabled_gc_stays_idle
    assert_equal [0], numbers_from(<<~RUBY)
      GC.disable
      before = GC.count
      8.times { |i| (a + i).eval }
      puts GC.count - before
    RUBY
  end

  def test_garbage_is_collected_to_stay_within_a_small_limit
    peak, last = numbers_from(<<~RUBY, "SKERRY_MEMORY_LIMIT" => (48 * MIB).to_s, prelude: "")
      a = (Skerry::DFloat.ones(1 << 20) + 1).eval
      100.times { |i| (a + i).eval }
      puts Skerry.stats[:peak_bytes], (a + 5).to_a.last.to_i
    RUBY
    assert_operator peak, :<=, 48 * MIB
    assert_equal 7, last
  end

  def test_running_out_of_memory_raises_with_the_size_and_loses_nothing
    words = run_script(<<~RUBY, "SKERRY_MEMORY_LIMIT" => (100 * MIB).to_s)
      #{PRELUDE}
      b = a + 1
      begin
        b.eval
      rescue Skerry::OutOfMemoryError => e
        puts e.message
      end
      puts (Skerry::DFloat[1] + 1).to_a, a.to_binary.unpack1("d")
    RUBY
    assert_match(/#{64 * MIB}|64(\.0+)? MiB/, words.join(" "))
    assert_equal %w[2.0 2.0], words.last(2)
  end

  def test_trim_gives_unused_memory_back
    before, after = numbers_from(<<~RUBY)
      Thread.new { Array.new(4) { |i| (a + i).eval }.clear }.join
      GC.start
      puts Skerry.stats[:reserved_bytes]
      Skerry.trim
      puts Skerry.stats[:reserved_bytes]
    RUBY
    assert_operator before - after, :>=, 64 * MIB
  end

  def test_binary_strings_are_not_copied_on_the_way
    upload, download = numbers_from(<<~'RUBY', "SKERRY_DEVICE" => "cpu", prelude: "")
      def growth
        peak = -> { File.read("/proc/self/status")[/VmHWM:\s*(\d+)/, 1].to_i << 10 }
        before = peak.call
        yield
        peak.call - before
      end
      bytes = "x" * (128 << 20)
      array = nil
      puts growth { array = Skerry::DFloat.from_binary(bytes) }, growth { array.to_binary }
    RUBY
    assert_in_delta 128 * MIB, upload, 48 * MIB
    assert_in_delta 128 * MIB, download, 48 * MIB
  end

  def test_everything_survives_gc_stress_and_compaction
    assert_equal %w[4.0 6.0 8.0 9 true true], run_script(<<~RUBY)
      include Skerry
      kept = [DFloat[1..3], Stream.new]
      GC.verify_compaction_references(double_heap: true, toward: :empty)
      GC.stress = true
      array, stream = kept
      puts stream.use { (2 * (array + [1, 1, 1])).dup.to_a }
      puts SFloat[[1, 2], SFloat[3, 4]].correlate2d([[0, 1], [1, 1]], mode: :valid).inspect[-3]
      puts stream.record.synchronize.done?, (DFloat[[1], 2] rescue NArray::ShapeError === $!)
      GC.stress = false
    RUBY
  end

  private

  def numbers_from(script, prelude: PRELUDE, **environment)
    run_script(prelude + script, environment).map { |word| Integer(word) }
  end
end
