# frozen_string_literal: true

require "skerry/numo"
require_relative "../test_case"

# The base of the tests that run under skerry/numo, which renames the classes for the whole process.
class NumoTest < SkerryTest
  RObject = Numo::RObject

  private

  def numo(script) = run_script("require 'skerry/numo'\n#{script}")
end
