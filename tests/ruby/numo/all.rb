# frozen_string_literal: true

# Runs the tests of skerry/numo: ruby -I build/ruby tests/ruby/numo/all.rb

Dir.glob("*_test.rb", base: __dir__).each { |file| require_relative file }
