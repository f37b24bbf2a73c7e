# frozen_string_literal: true

require_relative "../test_case"

class StreamTest < SkerryTest
  # Large enough to be placed on the default stream's device under every setting.
  LARGE = 4 * MIB

  def test_the_default_stream_is_zero_and_current_at_first
    assert_equal [0, 0], [Stream.default.id, Stream.default.to_i]
    assert_equal Stream.default, Stream.current
    assert_equal Stream.default, Stream.wrap(0)
  end

  def test_streams_are_equal_when_they_are_the_same_queue
    stream = Stream.new
    refute_equal stream, Stream.new
    refute_equal stream, stream.id
    assert_equal stream, Stream.wrap(stream.to_i)
    assert_equal 2, [Stream.default, stream, Stream.default].uniq.size
  end

  def test_a_stream_is_on_the_device_asked_for
    stream = Stream.new(device: :cpu)
    assert_equal "cpu", stream.device
    assert_equal "#<Skerry::Stream #{stream.id} on cpu>", stream.inspect
    assert_equal "#<Skerry::Stream default on cpu>", Stream.default(device: "cpu").inspect
  end

  def test_each_thread_has_its_own_per_thread_stream
    assert_equal Stream.per_thread, Stream.per_thread
    refute_equal Stream.per_thread, Thread.new { Stream.per_thread }.value
    refute_equal Stream.per_thread, Stream.default
  end

  def test_use_nests_and_returns_the_blocks_value
    outer = Stream.new
    inner = Stream.new
    seen = outer.use { |given| [given, inner.use { evaluating_stream }, evaluating_stream] }
    assert_equal [outer, inner, outer], seen
    assert_equal Stream.default, evaluating_stream
  end

  def test_use_restores_the_stream_however_the_block_ends
    outer = Stream.new
    outer.use do
      assert_raises(IOError) { Stream.new.use { raise IOError } }
      catch(:out) { Stream.new.use { throw :out } }
      assert_equal [outer, outer], [Stream.current, evaluating_stream]
    end
  end

  def test_a_suspended_fiber_keeps_its_stream_to_itself
    stream = Stream.new
    fiber = Fiber.new { stream.use { Fiber.yield || evaluating_stream } }
    fiber.resume
    assert_equal [Stream.default] * 2, [Stream.current, evaluating_stream]
    assert_equal stream, fiber.resume
  end

  def test_a_new_thread_starts_on_the_default_stream
    assert_equal Stream.default, (Stream.new.use { Thread.new { evaluating_stream }.value })
  end

  def test_an_array_can_be_handed_to_another_stream
    array = SFloat.ones(LARGE) + 1
    stream = Stream.new
    array.stream = stream
    assert_equal stream, array.stream
    assert_equal [2], array.to_binary.unpack("f*").uniq
  end

  def test_an_array_passed_between_streams_waits_by_itself
    streams = Array.new(3) { Stream.new }
    array = SFloat.zeros(LARGE)
    30.times { |i| array = streams[i % 3].use { (array + i).eval } }
    assert_equal [(0...30).sum], array.to_binary.unpack("f*").uniq
  end

  def test_an_array_outlives_the_stream_that_computed_it
    stream = Stream.new
    array = stream.use { (SFloat.ones(LARGE) * 3).eval }
    stream.close
    assert_equal [3], array.to_binary.unpack("f*").uniq
    assert_equal Stream.default, array.stream
  end

  def test_events_mark_points_in_a_streams_work
    stream = Stream.new
    start = stream.record
    stream.use { (SFloat.ones(LARGE) + 1).eval }
    stop = stream.record
    assert_operator stop.seconds_since(start), :>, 0
    assert_same stop, stop.synchronize
    assert_equal [true, true], [start.done?, stop.done?]
  end

  def test_a_stream_that_waits_for_an_event_finishes_after_it
    producer = Stream.new
    consumer = Stream.new
    producer.use { 10.times { |i| (SFloat.ones(LARGE)**i).eval } }
    event = producer.record
    assert_same consumer, consumer.wait(event).synchronize
    assert_predicate event, :done?
  end

  def test_a_closed_stream_is_refused
    stream = Stream.new
    event = stream.record
    2.times { assert_nil stream.close }
    [-> { stream.use { flunk } }, -> { stream.synchronize }, -> { stream.record },
     -> { stream.wait(event) }, -> { stream.to_i }, -> { DFloat[1].stream = stream }]
      .each { |call| assert_error(Skerry::Error, "closed") { call.call } }
  end

  def test_closing_the_current_stream_falls_back_to_the_default
    Stream.new.use do |stream|
      stream.close
      assert_equal [Stream.default] * 2, [Stream.current, evaluating_stream]
    end
  end

  def test_bad_arguments_are_refused
    stream = Stream.new
    assert_error(TypeError, "Skerry::Event") { stream.wait(stream) }
    assert_error(TypeError, "Skerry::Event") { stream.record.seconds_since(0) }
    assert_error(TypeError, "Skerry::Stream") { DFloat[1].stream = nil }
    assert_error(TypeError, "String") { Stream.wrap("0") }
    assert_error(ArgumentError, "-1") { Stream.wrap(-1) }
    assert_error(ArgumentError, (2**64).to_s) { Stream.wrap(2**64) }
    assert_error(ArgumentError, "abacus") { Stream.new(device: "abacus") }
    assert_raises(LocalJumpError) { stream.use }
    [stream, stream.record].each { |owner| assert_raises(TypeError) { owner.dup } }
  end

  private

  # Where the library, not the gem, says that work goes.
  def evaluating_stream = (SFloat.ones(LARGE) + 1).eval.stream
end
