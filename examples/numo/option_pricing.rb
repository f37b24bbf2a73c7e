# frozen_string_literal: true

# Prices European calls by Monte Carlo and by the Black-Scholes formula.
# On Skerry: ruby -r skerry/numo option_pricing.rb

require "numo/narray"

spot = 100.0
rate = 0.05
volatility = 0.2
years = 1.0
strikes = Numo::DFloat[90, 100, 110]

spread = volatility * Math.sqrt(years)
discount = Math.exp(-rate * years)

shocks = Numo::DFloat.new(1_000_000).rand_norm
final = spot * Numo::NMath.exp((rate * years) - ((spread**2) / 2) + (spread * shocks))
payoffs = Numo::DFloat.maximum(final[:new, true] - strikes[true, :new], 0)
simulated = discount * payoffs.mean(axis: 1)

normal = ->(x) { (1 + Numo::NMath.erf(x / Math.sqrt(2))) / 2 }
d = ((Numo::NMath.log(spot / strikes) + (rate * years)) / spread) + (spread / 2)
exact = (spot * normal[d]) - (discount * strikes * normal[d - spread])

strikes.size.times do |i|
  puts format("strike %<strike>3d: simulated %<simulated>.2f, exact %<exact>.4f",
              strike: strikes[i], simulated: simulated[i], exact: exact[i])
end
