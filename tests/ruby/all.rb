# frozen_string_literal: true

# Runs every Ruby test on the device that SKERRY_DEVICE names: ruby -I build/ruby tests/ruby/all.rb

Dir.glob("{.,arrays,exchange,operations,runtime}/*_test.rb", base: __dir__)
   .each { |file| require_relative file }
