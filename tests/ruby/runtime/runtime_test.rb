# frozen_string_literal: true

require_relative "../test_case"

class RuntimeTest < SkerryTest
  def test_the_report_names_the_version
    assert_match(/\A\d+\.\d+\.\d+\z/, Skerry::VERSION)
    assert_includes Skerry.info, Skerry::VERSION
  end

  def test_stats_count_passes_and_bytes
    GC.start
    before = Skerry.stats
    array = (counting(DFloat, 1024, 1) + counting(DFloat, 1024)).eval
    assert_nil Skerry.synchronize
    after = Skerry.stats
    assert_equal %i[kernels compiles live_bytes peak_bytes reserved_bytes], after.keys
    assert_operator after[:kernels], :>, before[:kernels]
    assert_operator after[:live_bytes] - before[:live_bytes], :>=, array.size * 7
    assert_operator after[:reserved_bytes], :>=, after[:live_bytes]
  end

  def test_arrays_are_on_the_chosen_device
    assert_equal ["cpu"], run_script("puts Skerry::DFloat[1].device", "SKERRY_DEVICE" => "cpu")
  end

  def test_a_missing_gpu_raises_at_first_use_and_not_at_require
    environment = { "SKERRY_DEVICE" => "cuda", "CUDA_VISIBLE_DEVICES" => "" }
    assert_equal %w[loaded refused refused true], run_script(<<~RUBY, environment)
      puts "loaded"
      [-> { Skerry::DFloat[1] }, -> { Skerry::Stream.new }].each do |use|
        use.call
      rescue Skerry::NoDeviceError
        puts "refused"
      end
      puts Skerry.info.include?(Skerry::VERSION)
    RUBY
  end

  def test_a_bad_setting_raises_at_first_use_and_names_itself
    words = run_script(<<~RUBY, "SKERRY_DEVICE" => "abacus")
      begin
        Skerry::DFloat[1]
      rescue ArgumentError => e
        puts e.message
      end
    RUBY
    assert_match(/SKERRY_DEVICE.*abacus/, words.join(" "))
  end

  def test_a_forked_child_computes_on_the_cpu
    assert_equal %w[3.0 0], run_script(<<~RUBY, "SKERRY_DEVICE" => "cpu")
      array = (Skerry::DFloat.ones(1 << 20) + 1).eval
      Process.wait(fork { puts (array + 1).to_a.last })
      puts $?.exitstatus
    RUBY
  end

  def test_require_opens_no_cuda_library
    assert_empty run_script(<<~RUBY)
      puts File.read("/proc/self/maps").scan(/libcuda|libnvrtc/)
    RUBY
  end
end
