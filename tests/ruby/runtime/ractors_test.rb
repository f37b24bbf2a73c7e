# frozen_string_literal: true

require_relative "../test_case"

# A second Ractor changes how the whole interpreter runs, so each of these has one of its own.
class RactorsTest < SkerryTest
  def test_an_array_is_copied_unless_it_is_frozen
    assert_equal %w[false true true true false true true], ractors(<<~RUBY)
      matrix = DFloat.new(300, 300).seq
      [matrix, matrix.dup.freeze].each do |array|
        back = result(Ractor.new(array) { _1 })
        p back.equal?(array), back == array
      end
      view = matrix[[2, 0, 1], 1..].freeze
      p Ractor.shareable?(view), result(Ractor.new(view) { _1.dup }) == view
      Ractor.make_shareable(view)
      p result(Ractor.new(view) { _1[1.., [0, 1, 5]].sum }) == view[1.., [0, 1, 5]].sum
    RUBY
  end

  def test_several_compute_at_once_from_one_pending_array
    assert_equal %w[true] * 4, ractors(<<~RUBY)
      shared = (DFloat.new(100_000).seq % 7).freeze
      workers = Array.new(4) do |number|
        Ractor.new(shared, number) do |x, k|
          total = DFloat.zeros(x.size)
          200.times { |step| total.inplace + (x * k) }
          small = 20_000.times.sum { |step| (Int64[step, 1] * k).sum }
          total.max == 1200 * k && small == 20_000 * 20_001 / 2 * k
        end
      end
      workers.each { p result(_1) }
    RUBY
  end

  def test_they_draw_different_random_numbers
    assert_equal %w[4000], ractors(<<~RUBY)
      workers = Array.new(4) { Ractor.new { Array.new(500) { DFloat.new(2).rand.to_a } } }
      p workers.flat_map { result(_1) }.flatten.uniq.size
    RUBY
  end

  def test_every_constant_is_shareable_and_no_method_is_a_closure
    assert_empty ractors(<<~RUBY)
      ObjectSpace.each_object(::Module).select { _1.name&.start_with?("Skerry::") }.each do |owner|
        owner.constants(false).each { puts "\#{owner}::\#{_1}" unless Ractor.shareable?(owner.const_get(_1)) }
      end
      worker = Ractor.new do
        image = UInt8.new(9, 9).seq
        [image.erode(3), image.gaussian_filter(1), Linalg.qr(image), FFT.fft(image), image.inspect,
         NArray.parse("1 2"), image.gt(9).label, image.resize(4, 4), (DComplex[1].sort rescue TypeError)]
      end
      result(worker)
    RUBY
  end

  def test_a_fork_waits_for_other_ractors_calls
    skip "Ruby before 3.4 may hang in a fork beside a Ractor" if RUBY_VERSION < "3.4"
    assert_equal %w[true] * 5, ractors(<<~RUBY)
      Ractor.new { loop { (DFloat.ones(50) + 1).sum } }
      5.times { p Process.wait2(fork { exit!(DFloat[1, 2].sum == 3) })[1].success? }
      $stdout.flush
      exit!(true)
    RUBY
  end

  private

  def ractors(script) = run_script(<<~RUBY)
    include Skerry
    def result(ractor) = ractor.respond_to?(:value) ? ractor.value : ractor.take
    #{script}
  RUBY
end
