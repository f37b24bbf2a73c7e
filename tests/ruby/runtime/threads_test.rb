# frozen_string_literal: true

require_relative "../test_case"

class ThreadsTest < SkerryTest
  def test_large_calls_let_other_threads_run
    image = counting(DFloat, 1024, 1024)
    bytes = image.to_binary
    { eval: -> { (image**1.5).eval },
      to_binary: -> { image.to_binary },
      from_binary: -> { DFloat.from_binary(bytes) },
      correlate2d: -> { image.correlate2d([[1, 2]], mode: :valid) } }.each do |name, call|
      assert seen_outside_ruby?(call), "#{name} kept the GVL"
    end
  end

  def test_a_small_operator_keeps_the_gvl
    array = DFloat[1, 2]
    refute seen_outside_ruby?(-> { array + 1 })
  end

  def test_a_loop_over_elements_keeps_the_gvl_and_takes_no_passes_on_the_cpu
    array = counting(DFloat, 1024, 1024)
    step = -> { array[5, 5] += 1 }
    step.call
    refute seen_outside_ruby?(step)
    assert_equal 0, passes_run(&step) if array.device == "cpu"
    assert_operator array[5, 5], :>=, (5 * 1024) + 5 + 201
  end

  def test_fibers_that_take_turns_each_keep_their_own_lazy_values
    shared = DFloat[0, 0]
    fibers = [1, 10].map do |step|
      Enumerator.new do |results|
        loop do
          before = shared * 1
          shared[0] += step
          results << before
        end
      end
    end
    results = Array.new(4) { |turn| fibers[turn % 2].next }
    assert_equal([0, 1, 11, 12], results.map { |result| result[0] })
  end

  def test_a_child_forked_while_other_threads_compute_can_compute
    assert_equal ["0"] * 10, run_script(<<~RUBY, "SKERRY_DEVICE" => "cpu")
      a = Skerry::DFloat.ones(1 << 18).eval
      2.times { Thread.new { loop { a[1..] = a[1..] * 1 } } }
      10.times do
        Thread.pass
        child = fork do
          a[0] = 2
          exit!(a.sum == (1 << 18) + 1)
        end
        waiter = Process.detach(child)
        Process.kill("KILL", child) unless waiter.join(60)
        puts waiter.value.exitstatus || abort("the child hung")
      end
    RUBY
  end

  def test_a_forked_child_reports_the_one_thread_that_it_uses
    assert_equal %w[1 thread], run_script(<<~'RUBY', "SKERRY_DEVICE" => "cpu")
      Skerry::DFloat.ones(1 << 20).sum
      Process.wait(fork { puts Skerry.info[/\d+ threads?/] })
    RUBY
  end

  def test_threads_sharing_an_image_each_get_their_own_result
    image = DFloat.ones(300, 300) * 2
    results = (1..4).map do |weight|
      Thread.new do
        Array.new(10) { image.correlate2d([[weight] * 3] * 3, mode: :valid).to_a.flatten.uniq }.uniq
      end
    end
    assert_equal [[[18]], [[36]], [[54]], [[72]]], results.map(&:value)
  end

  def test_a_string_changed_during_an_upload_is_read_as_it_was
    bytes = [1.0].pack("d") * (4 * MIB)
    uploader = Thread.new { DFloat.from_binary(bytes) }
    Thread.pass while uploader.status == "run"
    bytes.setbyte(-1, 0)
    bytes.clear
    GC.start
    assert [1.0].pack("d") * (4 * MIB) == uploader.value.to_binary, "the array saw the change"
  end

  def test_interrupted_calls_leak_no_arrays
    leaked, = run_script(<<~RUBY)
      Thread.report_on_exception = false
      bytes = "\\0" * (8 << 20)
      work = -> { (Skerry::DFloat.from_binary(bytes) * 2).eval.inspect }
      Thread.new(&work).join
      GC.start
      before = Skerry.stats[:live_bytes]
      40.times do |i|
        thread = Thread.new { loop(&work) }
        sleep i * 0.0005
        thread.raise(IOError)
        thread.join rescue nil
      end
      GC.start
      puts Skerry.stats[:live_bytes] - before
    RUBY
    assert_operator Integer(leaked), :<=, 32 * MIB
  end

  private

  # A thread that has given up the GVL inside a call reports that it sleeps.
  def seen_outside_ruby?(call)
    seen = false
    worker = Thread.new { 200.times { seen ? break : call.call } }
    while (status = worker.status)
      seen ||= status == "sleep"
      Thread.pass
    end
    worker.join
    seen
  end
end
