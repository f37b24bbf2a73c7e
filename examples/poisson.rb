# frozen_string_literal: true

# The potential of two opposite charges in a periodic box, by a spectral solve of Poisson's
# equation. Given a path, it saves the potential there:
#   ruby -I build/ruby examples/poisson.rb [POTENTIAL.npy]

require "skerry"

rows = 192
columns = 256
spacing = 1.0 / columns
y = Skerry::DFloat.new(rows, 1).seq * spacing
x = Skerry::DFloat.new(1, columns).seq * spacing
cloud = ->(down, across) { Skerry::NMath.exp(-(((y - down)**2) + ((x - across)**2)) / (0.04**2)) }
charge = cloud.call(0.3, 0.35) - cloud.call(0.45, 0.65)

# The Laplacian multiplies each wave by minus its wavenumber squared, so solving is dividing.
ky = 2 * Math::PI * Skerry::FFT.fftfreq(rows, spacing)[true, :new]
kx = 2 * Math::PI * Skerry::FFT.rfftfreq(columns, spacing)[:new, true]
squares = (ky**2) + (kx**2)
squares[0, 0] = Float::INFINITY # which makes the potential's mean 0
potential = Skerry::FFT.irfft2(Skerry::FFT.rfft2(charge) * (1 / squares))

# A check by finite differences, whose own error falls with the square of the spacing.
stencil = [[0, 1, 0], [1, -4, 1], [0, 1, 0]]
laplacian = potential.correlate2d(stencil, mode: :same, boundary: :wrap) / (spacing**2)
puts format("highest potential %.6f", potential.max)
puts format("largest residual %.4f", (laplacian + charge).abs.max)
potential.save_npy(ARGV[0]) if ARGV[0]
