# frozen_string_literal: true

require_relative "test_case"

class ExamplesTest < SkerryTest
  def test_kmeans_finds_the_centres_that_the_points_were_drawn_around
    assert_near [0, 0, 6, 1, 2, 7], decimals_from("kmeans"), 0.03
  end

  def test_the_plate_cools_as_its_lowest_mode_does
    decay = 1 - (8 * 0.2 * (Math.sin(Math::PI / 512)**2))
    assert_near [decay**500] * 2, decimals_from("heat"), 2e-6
  end

  def test_both_ways_of_pricing_options_give_the_formulas_prices
    simulated, exact = decimals_from("option_pricing").each_slice(2).to_a.transpose
    prices = [16.6994, 10.4506, 6.0401]
    assert_near prices, exact, 1e-4
    assert_near prices, simulated, 0.08
  end

  private

  def decimals_from(name)
    path = File.expand_path("../../examples/numo/#{name}.rb", __dir__)
    run_script("require 'skerry/numo'; load #{path.dump}").join(" ").scan(/-?\d+\.\d+/).map(&:to_f)
  end

  def assert_near(expected, actual, delta)
    assert_equal expected.size, actual.size
    expected.zip(actual) { |one, other| assert_in_delta one, other, delta }
  end
end
