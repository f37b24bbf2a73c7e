# frozen_string_literal: true

require_relative "../test_case"

# Plain `require "skerry"` beside a stand-in for the real Numo.
class RealNumoTest < SkerryTest
  NUMO = <<~RUBY
    module Numo
      NArray = Struct.new(:to_binary, :shape) do
        def self.from_binary(...) = new(...)
        def self.upcast(other) = self::UPCAST[other]
        def empty? = false
      end
      types = Skerry::NArray.subclasses.map { const_set(_1.name[/\\w+$/], Class.new(NArray)) }
      types.each { |type| type.const_set(:UPCAST, types.to_h { [_1, DComplex] }.freeze) }
      class NArray; end
    end
  RUBY

  def test_arrays_convert_both_ways
    assert_equal "Numo::Int16 Skerry::Int16 [[1, -2]]", run_script(NUMO + <<~RUBY).join(" ")
      theirs = Skerry::Int16[[1, -2]].to_numo
      ours = Skerry::NArray.cast(theirs)
      p theirs.class, ours.class, ours.to_a
    RUBY
  end

  def test_numos_operators_learn_to_cast_skerrys_arrays
    assert_equal %w[Numo::DComplex], run_script("#{NUMO}p Numo::Int8.upcast(Skerry::DFloat)")
  end

  def test_numos_arrays_are_operands_indices_and_masks
    need_real_numo
    assert_equal "Skerry::DFloat [2.0, 4.0] Numo::DFloat [2.0, 4.0] true true [2.0, 1.0] [2.0] 5.0",
                 run_script(<<~RUBY).join(" ")
                   require "numo/narray"
                   s = Skerry::DFloat[1, 2]
                   n = s.to_numo
                   [s + n, n + s].each { p _1.class, _1.to_a }
                   p s == n, n == s, s[Numo::Int32[1, 0]].to_a, s[n > 1].to_a, s.dot(n)
                 RUBY
  end

  private

  def need_real_numo
    skip "the real Numo isn't installed" unless
      $LOAD_PATH.resolve_feature_path("numo/narray") || Gem.find_files("numo/narray.rb").any?
  end
end
