# frozen_string_literal: true

require "tmpdir"
require_relative "test_case"

# skerry/numo renames the classes, so each of these runs in an interpreter of its own.
class NumoNamespaceTest < SkerryTest
  # What numo-narray 0.9.2.1 writes for DFloat[[1, 2]].
  SAVED = "\x04\bU:\x11Numo::DFloat[\ti\x06[\ai\x06i\ai\x00".b
  VALUES = [1.0, 2.0].pack("d*")

  def test_the_classes_take_numos_names_and_satisfy_its_require
    assert_equal %w[false false true Numo::SFloat#shape=[1] [2] Numo::NArray::ShapeError
                    Numo::SFloat], numo(<<~RUBY)
                      p require("numo/narray"), require("numo/narray/alt")
                      p Numo::Float64.equal?(Skerry::DFloat), Numo::SFloat[1] * 2
                      p((Numo::Int8[1, 2] + [1, 2, 3] rescue $!.class))
                      p Numo::SFloat::Math.sqrt(Numo::DFloat[4]).class
                    RUBY
  end

  def test_it_refuses_to_load_after_the_real_numo
    assert_includes run_script(<<~RUBY).join(" "), "the real Numo is already loaded"
      module Numo; class NArray; end; end
      begin; require "skerry/numo"; rescue LoadError => e; puts e.message; end
    RUBY
  end

  def test_marshal_reads_and_writes_numos_format
    saved = "#{SAVED}I\"\x15".b + VALUES + "\x06:\x06EF".b
    loaded, dumped = numo(<<~RUBY)
      array = Marshal.load([#{saved.unpack1("H*").inspect}].pack("H*"))
      puts [array.class, array.to_a].inspect.delete(" "), Marshal.dump(array).unpack1("H*")
    RUBY
    assert_equal "[Numo::DFloat,[[1.0,2.0]]]", loaded
    assert_equal "#{SAVED}\"\x15".b + VALUES, [dumped].pack("H*")
  end

  def test_complex_types_have_numos_names_padding_and_marshal_data
    saved = "\x04\bU:\x13Numo::DComplex[\ti\x06[\x06i\x06i\x00I\"\x15".b + VALUES + "\x06:\x06EF".b
    expected = "Numo::DComplex#shape=[1] [1+2i] true Numo::SComplex#shape=[1] [0+2i] " \
               "Numo::DComplex#shape=[2,2] [[0+1i, 2+0i], [3+0i, 0+0i]]"
    assert_equal expected.split, numo(<<~RUBY)
      p Marshal.load([#{saved.unpack1("H*").inspect}].pack("H*"))
      p [Numo::Complex32, Numo::Complex64] == [Numo::SComplex, Numo::DComplex]
      p Numo::SComplex::Math.sqrt(Numo::DFloat[-4]), Numo::NArray[[1i, 2], [3]]
    RUBY
  end

  def test_ruby_arrays_are_padded_and_cut_as_numo_does
    expected = [[[1, 2], [3, 0]], [[3, 0], [1, 2]], [[1, 0, 0], [0, 1, 2]], [NAN, 1.0],
                [[1, 0], [2, 0]], [1, 2], [7, 0, 1], [97, 98], [1, 0, 0]]
    assert_equal expected.inspect.split, numo(<<~RUBY)
      include Numo
      p [Int32[[1, 2], [3]], Int32[3, Int32[1, 2]], Int32[[1], [0..2]], DFloat[nil, 1],
         Int32.ones(2, 2).store([1, 2]), Int32.ones(2).store([1, 2, 3]),
         Int32.ones(3).tap { _1[[0, 1]] = [7] }, UInt8.from_binary("abc", [2]),
         Bit.from_binary("ab", [3])].map(&:to_a)
    RUBY
  end

  def test_what_is_left_out_says_so
    Dir.mktmpdir do |folder|
      File.write("#{folder}/linked.rb", 'raise LoadError, "x.so: undefined symbol: numo_cNArray"')
      messages = numo(<<~RUBY).join(" ").split(" | ")
        [-> { Numo::RObject[1] }, -> { Numo::Struct.new(:a) },
         -> { Numo::NArray["a"] }, -> { require "#{folder}/linked" }].each do |attempt|
          attempt.call
        rescue Skerry::NotSupportedError, TypeError, LoadError => e
          puts e.message, "|"
        end
      RUBY
      assert_equal 4, messages.grep(/Skerry leaves out/).size, messages
    end
  end

  def test_arrays_convert_to_and_from_another_numo
    assert_equal "Numo::Int16 Skerry::Int16 [[1, -2]]", run_script(<<~RUBY).join(" ")
      module Numo
        NArray = Struct.new(:to_binary, :shape) do
          def self.from_binary(...) = new(...)
          def empty? = false
        end
        %i[Bit Int8 Int16].each { const_set(_1, Class.new(NArray)) }
      end
      theirs = Skerry::Int16[[1, -2]].to_numo
      ours = Skerry::NArray.cast(theirs)
      p theirs.class, ours.class, ours.to_a
    RUBY
  end

  private

  def numo(script) = run_script("require 'skerry/numo'\n#{script}")
end
