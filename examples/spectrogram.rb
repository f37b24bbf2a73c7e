# frozen_string_literal: true

# The spectrogram of a rising whistle over a quiet hum. Given a path, it saves the levels there:
#   ruby -I build/ruby examples/spectrogram.rb [LEVELS.npy]

require "skerry"

rate = 8000 # samples a second
length = 1024
hop = 256

time = Skerry::DFloat.new(4 * rate).seq / rate
cycles = (500 + (300 * time)) * time # from 500 Hz, rising by 600 Hz a second
whistle = Skerry::NMath.sin(2 * Math::PI * cycles)
hum = 0.1 * Skerry::NMath.sin(2 * Math::PI * 60 * time)
sound = Skerry::SFloat.cast(whistle + hum).eval
hann = (Skerry::NMath.sin(Skerry::SFloat.new(length).seq * (Math::PI / length))**2).eval

# The frames are a view, and everything from them to the decibels is one pass.
passes = Skerry.stats[:kernels]
frames = sound.windows(length, step: hop)
power = Skerry::FFT.rfft(frames * hann).abs**2
levels = (10 * Skerry::NMath.log10(power + 1e-4)).eval
puts "#{levels.shape.join(" frames of ")} frequencies, in #{Skerry.stats[:kernels] - passes} pass"

frequencies = Skerry::FFT.rfftfreq(length, 1.0 / rate)
levels.argmax(axis: 1).to_a.each_with_index.each_slice(24) do |(loudest, frame), *|
  middle = ((frame * hop) + (length / 2.0)) / rate
  puts format("%<middle>.2f s: %<pitch>4.0f Hz", middle:, pitch: frequencies[loudest])
end
levels.save_npy(ARGV[0]) if ARGV[0]
