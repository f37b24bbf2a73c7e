# frozen_string_literal: true

require_relative "../test_case"

# What kept results cost. Each case has a process to itself.
class RetentionTest < SkerryTest
  def test_kept_results_hold_about_their_own_size
    results = { "a[0...10].dup" => 80, "a > 0.5" => MIB, "UInt8.cast(a * 255)" => MIB,
                "a.sort[0...5].dup" => 40, "a.median(axis: 1)" => 8192,
                "a.percentile(100, axis: 1)" => 8192, "a.rms(axis: 0)" => 8192,
                "a[[3, 1]].dup" => 16, "a.cumsum[-9..] * 2" => 72 }
    live = run_script(<<~RUBY).map { Integer(_1) }
      include Skerry
      [#{results.keys.map { "->(a) { #{_1} }" }.join(", ")}].each do |result|
        GC.start
        before = Skerry.stats[:live_bytes]
        kept = Thread.new { Array.new(10) { result.call(DFloat.new(1024, 1024).rand) } }.value
        GC.start
        puts Skerry.stats[:live_bytes] - before
        kept.clear
      end
    RUBY
    results.zip(live) do |(code, bytes), used|
      assert_operator used, :<=, (10 * bytes * 1.1) + (5 * MIB), code
    end
  end

  def test_a_stencil_that_keeps_a_row_of_each_step_runs_in_little_memory
    assert_equal %w[200 200], run_script(<<~RUBY, "SKERRY_MEMORY_LIMIT" => (128 * MIB).to_s)
      u = Skerry::DFloat.zeros(1000, 1000)
      inner = 1..-2
      rows = Array.new(200) do
        u[inner, inner] = (u[0..-3, inner] + u[2.., inner] + u[inner, 0..-3] + u[inner, 2..]) / 4 + 1
        u[500, true].dup
      end
      puts rows.each_with_index.count { |row, step| row[500] == step + 1 }, rows.last.max.to_i
    RUBY
  end

  def test_very_many_tiny_arrays_take_a_few_hundred_bytes_each
    each, total = run_script(<<~'RUBY', "SKERRY_DEVICE" => "cpu").map { Integer(_1) }
      resident = -> { File.read("/proc/self/status")[/VmRSS:\s*(\d+)/, 1].to_i << 10 }
      Array.new(100_000) { |i| Skerry::DFloat[i, 1, 2] * 2 }.then do |first|
        before = resident.call
        kept = Array.new(300_000) { |i| Skerry::DFloat[i, 1, 2] * 2 }
        puts (resident.call - before) / kept.size, (first + kept).sum { _1[0] }.to_i
      end
    RUBY
    assert_operator each, :<=, 330
    assert_equal (100_000 * 99_999) + (300_000 * 299_999), total
  end
end
