# frozen_string_literal: true

# Finds the highlights in a photograph, measures them, and outlines them in green:
#   ruby -I build/ruby examples/highlights.rb [PICTURE [OVERLAY]]

require "skerry"

photo = Skerry::UInt8.load_image(ARGV.fetch(0, "#{__dir__}/data/coffee.png"))
photo = photo[true, true, :new] if photo.ndim == 2
colour = photo[true, true, photo.shape[2] < 3 ? [0, 0, 0] : 0..2].dup

whiteness = colour.min(axis: 2).median_filter(3) # without its noise
above = whiteness - whiteness.opening(31)        # less the background
mask = above.gt(70).opening(3).fill_holes
labels, count = mask.label(connectivity: 2)

regions = labels.regions(count)
areas, means, centres = [regions.area, regions.mean(whiteness), regions.centroid].map(&:to_a)
puts "#{count} highlights. The largest are:"
areas.zip(means, centres).max(5).each do |area, mean, (row, column)|
  puts "#{area} pixels of brightness #{mean.round}, at row #{row.round} and column #{column.round}"
end

outline = mask.dilate(5) & ~mask
[0, 255, 0].each_with_index { |level, channel| colour[true, true, channel][outline] = level }
colour.save_image(ARGV.fetch(1, "highlights.jpg"))
