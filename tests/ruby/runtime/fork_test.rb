# frozen_string_literal: true

require_relative "../test_case"

# What a forked child gets of the arrays that its parent has on a GPU.
class ForkTest < SkerryTest
  PRELUDE = <<~RUBY
    include Skerry
    $stdout.sync = true
    def in_child
      child = fork do
        puts yield
      rescue DeviceLostError
        puts "lost"
      end
      Process.wait2(child)[1].success? || abort("the child failed")
    end
    a = DFloat.new(512, 512).seq.eval
    abort("it is on " + a.device) unless a.device == "cuda:0"
  RUBY
  TOTAL = ((512 * 512) - 1) * 512 * 256.0

  def setup = need_gpu

  def test_a_child_computes_with_stored_pending_and_constant_arrays_and_views
    assert_equal ["cpu", TOTAL, 2 * TOTAL, 512.0 * 512, 513.0, 4.0, "cuda:0"].map(&:to_s),
                 run_forking(<<~RUBY)
                   pending = a * 2
                   ones = DFloat.ones(512, 512)
                   row = a[1, true]
                   small = a[0, 0..2] * 2
                   in_child { [a.device, a.sum, pending.sum, ones.sum, row[1], small[2]] }
                   puts a.device
                 RUBY
  end

  def test_each_child_sees_the_array_as_it_was_and_keeps_its_own_writes
    assert_equal %w[-1.0 0.0 5.0 6.0 6.0], run_forking(<<~RUBY)
      in_child { a[0, true].fill(-1).then { a[0, 0] } }
      in_child { a[0, 0] }
      a[0..1, true] = 5
      in_child { a[0, 0] }
      a.inplace + 1
      in_child { a[0, 0] }
      puts a[0, 0]
    RUBY
  end

  def test_only_the_first_fork_copies_and_spawn_copies_nothing
    assert_equal %w[0 2 2], run_forking(<<~RUBY).grep_v(/\./)
      before = Skerry.stats[:live_bytes]
      grown = -> { puts (Skerry.stats[:live_bytes] - before) >> 20 }
      system("true")
      Process.wait(spawn("true"))
      grown.call
      2.times { in_child { a.sum }.then { grown.call } }
    RUBY
  end

  def test_a_grandchild_can_compute_too
    assert_equal [TOTAL.to_s, "true"], run_forking("in_child { in_child { a.sum } }")
  end

  def test_an_array_placed_by_hand_is_lost_to_the_child
    assert_equal ["lost", TOTAL.to_s, TOTAL.to_s], run_forking(<<~RUBY)
      kernels = Skerry::Module.compile("__device__ double* table;")
      placed = kernels.symbol("table").allocate(DFloat, 512, 512).store(a)
      in_child { placed.sum }
      in_child { a.sum }
      puts placed.sum
    RUBY
  end

  def test_under_cuda_a_child_is_told_that_the_gpu_is_lost
    assert_equal ["lost", TOTAL.to_s], run_forking("in_child { a.sum }; puts a.sum", "cuda")
  end

  private

  def run_forking(script, device = "auto") = run_script(PRELUDE + script, "SKERRY_DEVICE" => device)
end
