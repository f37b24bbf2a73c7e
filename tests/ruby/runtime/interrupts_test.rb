# frozen_string_literal: true

require_relative "../test_case"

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

  def test_ctrl_c_a_timeout_and_a_raise_each_end_one_pass_that_would_take_hours
    words = run_script(TRAP + <<~'RUBY', "SKERRY_DEVICE" => "cpu")
      require "timeout"
      column = Skerry::DFloat.new(1 << 21, 1).seq.eval
      vast = Skerry::NMath.sin(column * column.transpose)
      spawn("sleep 0.1; kill -INT #{Process.pid}")
      [-> { vast.sum }, -> { Timeout.timeout(0.05) { vast.max } },
       lambda {
         worker = Thread.new { vast.min }.tap { _1.report_on_exception = false }
         Thread.pass until worker.status == "sleep"
         worker.tap { _1.raise(IOError) }.join
       }].each do |call|
        call.call
      rescue Interrupt, StandardError => e
        puts e.class
      end
      puts vast[2, 3].round(9) == Math.sin(6).round(9)
    RUBY
    assert_equal %w[Interrupt Timeout::Error IOError true], words
  end

  def test_a_call_completes_though_a_handler_that_returns_keeps_stopping_it
    words = run_script(<<~'RUBY', "SKERRY_DEVICE" => "cpu")
      column = Skerry::DFloat.ones(10_000, 1).eval
      count = Skerry::Int64.zeros(1)
      trap("USR1") { count.inplace + 1 }
      timer = spawn("while kill -USR1 #{Process.pid}; do sleep 0.002; done")
      Thread.pass while count[0].zero?
      puts (column * column.transpose).sum
      Process.kill("KILL", timer)
    RUBY
    assert_equal %w[100000000.0], words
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
