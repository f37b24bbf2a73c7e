# frozen_string_literal: true

require_relative "test_case"

class SweepTest < SkerryTest
  # In a process of its own, since other tests add Numo's methods to the classes.
  def test_every_public_operation_has_a_case_in_the_benchmark_sweep_or_a_reason
    assert_equal ["[]"], run_script(<<~RUBY)
      require #{File.expand_path("../../bench/sweep/table", __dir__).inspect}
      p Sweep::Table.new.missing
    RUBY
  end
end
