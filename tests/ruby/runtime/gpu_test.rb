# frozen_string_literal: true

require_relative "../test_case"

class GpuTest < SkerryTest
  def setup = need_gpu

  def test_cuda_puts_even_small_arrays_on_the_gpu
    assert_equal %w[cuda:0 3.0], run_script(<<~RUBY, "SKERRY_DEVICE" => "cuda")
      sum = Skerry::DFloat[1] + 2
      puts sum.device, sum.to_a
    RUBY
  end

  def test_auto_places_arrays_by_size_and_mixes_them
    assert_equal %w[cpu cuda:0 3.0], run_script(<<~RUBY, "SKERRY_DEVICE" => "auto")
      small = Skerry::DFloat[2]
      large = Skerry::DFloat.ones(1 << 24)
      puts small.device, large.device, (small + large).to_binary.unpack1("d")
    RUBY
  end

  def test_auto_keeps_loops_over_elements_and_rows_off_the_gpu
    passes, *values = run_script(<<~'RUBY', "SKERRY_DEVICE" => "auto")
      a = Skerry::DFloat.zeros(512, 512)
      listing = Skerry.explain do
        (1...512).each { |j| a[0, j] = a[0, j - 1] + 1 }
        (1...512).each { |i| a[i, true] = a[i - 1, true] + 1 }
      end
      puts listing.scan(/^pass \d+ on cuda/).size, a.device, a[-1, -1], a.sum
    RUBY
    assert_includes 1..48, Integer(passes)
    assert_equal ["cuda:0", "1022.0", (511.0 * 512 * 512).to_s], values
  end

  def test_auto_works_on_the_small_result_of_a_reduction_on_the_cpu
    assert_equal %w[0 cpu 612.0], run_script(<<~'RUBY', "SKERRY_DEVICE" => "auto")
      totals = Skerry::DFloat.ones(512, 512).sum(axis: 0)
      listing = Skerry.explain { 100.times { (totals += 1).max } }
      puts listing.scan(/^pass \d+ on cuda/).size, totals.device, totals[7]
    RUBY
  end

  def test_default_streams_of_different_devices_differ
    assert_equal "cuda:0", Stream.default(device: "cuda").device
    refute_equal Stream.default(device: "cpu"), Stream.default(device: "cuda")
  end

  def test_a_changing_scalar_compiles_nothing_new
    assert_equal ["0"], run_script(<<~RUBY, "SKERRY_DEVICE" => "cuda")
      array = Skerry::DFloat[1..100]
      (array * 0.5).eval
      before = Skerry.stats[:compiles]
      20.times { |i| (array * (i + 0.25)).eval }
      puts Skerry.stats[:compiles] - before
    RUBY
  end

  def test_a_foreign_stream_can_be_wrapped_used_and_destroyed
    assert_equal %w[true 2.0 4.0], run_script(<<~RUBY, "SKERRY_DEVICE" => "cuda")
      require "ffi"
      module Driver
        extend FFI::Library
        ffi_lib "libcuda.so.1"
        attach_function :cuDevicePrimaryCtxRetain, %i[pointer int], :int
        attach_function :cuCtxSetCurrent, %i[pointer], :int
        attach_function :cuStreamCreate, %i[pointer uint], :int
        attach_function :cuStreamDestroy_v2, %i[pointer], :int

        def self.call(name, *arguments) = send(name, *arguments).zero? || abort(name.to_s)
      end
      array = Skerry::DFloat[1].eval
      Skerry::Stream.default.synchronize
      out = FFI::MemoryPointer.new(:pointer)
      Driver.call(:cuDevicePrimaryCtxRetain, out, 0)
      Driver.call(:cuCtxSetCurrent, out.read_pointer)
      Driver.call(:cuStreamCreate, out, 1)
      stream = Skerry::Stream.wrap(out.read_pointer.address)
      doubled = stream.use { (array * 2).eval }
      puts stream.to_i == out.read_pointer.address
      stream.close
      Driver.call(:cuStreamDestroy_v2, out.read_pointer)
      puts doubled.to_a, (doubled * 2).to_a
    RUBY
  end
end
