# frozen_string_literal: true

# A fused expression and a convolution. It prints "24 32", and then the shared libraries in use.
require "skerry"

image = Skerry::DFloat[[2, 8, 18], [32, 50, 72]]
sums = Skerry::NMath.sqrt(image + image).correlate2d([[1, 1], [1, 1]], mode: :valid)
puts sums.to_a.flatten.map(&:round).join(" ")
puts File.read("/proc/self/maps").scan(%r{/.*\.so.*}).uniq
