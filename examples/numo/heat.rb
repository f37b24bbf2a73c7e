# frozen_string_literal: true

# A square plate cools with its edges held at zero, by explicit finite differences.
# On Skerry: ruby -r skerry/numo heat.rb

require "numo/narray"

side = 257
steps = 500
rate = 0.2 # the time step over the square of the spacing; stable up to 0.25

wave = Numo::NMath.sin(Numo::DFloat.linspace(0, Math::PI, side))
u = wave[true, :new] * wave[:new, true]
inner = 1..-2
steps.times do
  around = u[0..-3, inner] + u[2..-1, inner] + u[inner, 0..-3] + u[inner, 2..-1]
  u[inner, inner] += rate * (around - (4 * u[inner, inner]))
end

time = steps * rate / ((side - 1)**2)
puts format("centre %.6f", u[side / 2, side / 2])
puts format("exact  %.6f", Math.exp(-2 * (Math::PI**2) * time))
