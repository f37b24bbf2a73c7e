# frozen_string_literal: true

# Lloyd's algorithm finds three clusters of points. On Skerry: ruby -r skerry/numo kmeans.rb

require "numo/narray"

count = 100_000 # in each cluster
truth = Numo::DFloat[[0, 0], [6, 1], [2, 7]]
noise = Numo::DFloat.new(3, count, 2).rand_norm
points = (truth[true, :new, true] + noise).reshape(3 * count, 2)

centres = Numo::DFloat[[1, 1], [4, 2], [3, 4]]
100.times do
  distances = ((points[true, :new, true] - centres[:new, true, true])**2).sum(axis: 2)
  labels = distances.argmin(axis: 1)
  previous = centres.dup
  3.times { |k| centres[k, true] = points[labels.eq(k).where, true].mean(axis: 0) }
  break if (centres - previous).abs.max < 1e-6
end

centres.to_a.each { |x, y| puts format("centre at %<x>.2f, %<y>.2f", x:, y:) }
