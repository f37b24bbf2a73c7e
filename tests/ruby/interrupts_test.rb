# frozen_string_literal: true

require_relative "test_case"

# Each case has a process to itself, which it sends Ctrl-C's signal to.
class InterruptsTest < SkerryTest
  TRAP = "trap('INT', 'DEFAULT')\n" # a background job starts with the signal ignored

  def test_ctrl_c_ends_a_loop_of_long_calls_and_loses_nothing
    assert_equal %w[interrupted 1048576.0], run_script(TRAP + <<~'RUBY')
      a = Skerry::DFloat.ones(1 << 20).eval
      reader, writer = IO.pipe
      spawn("read line; kill -INT #{Process.pid}", in: reader)
      begin
        100_000.times do |i|
          Skerry::NMath.sin(a).sum
          writer.puts if i == 2
        end
      rescue Interrupt
        puts "interrupted", a.sum
      end
    RUBY
  end

  def test_ctrl_c_ends_every_kind_of_wait_while_the_gpu_is_still_busy
    need_gpu
    words = run_script(TRAP + <<~RUBY, "SKERRY_DEVICE" => "cuda")
      include Skerry
      a = DFloat.ones(1 << 27).eval
      heavy = -> { 40.times.reduce(a) { |x, _| NMath.sin(x) }.sum(axis: 0, keepdims: true) }
      expected = heavy.call[0]
      result = Array.new(200) { heavy.call }.last
      finish = Stream.default.record
      [-> { result[0] }, -> { result.to_a }, -> { finish.synchronize },
       -> { Stream.default.synchronize }, -> { Skerry.synchronize }].each do |wait|
        Thread.new do
          Thread.pass until Thread.main.status == "sleep"
          Process.kill("INT", Process.pid)
        end
        wait.call
      rescue Interrupt
        puts finish.done? ? "late" : "early"
      end
      puts result[0] == expected
    RUBY
    assert_equal [*["early"] * 5, "true"], words
  end
end
