# frozen_string_literal: true

require_relative "test_case"

class NumoNamespaceTest < NumoTest
  # What numo-narray 0.9.2.1 writes for DFloat[[1, 2]].
  SAVED = "\x04\bU:\x11Numo::DFloat[\ti\x06[\ai\x06i\ai\x00".b
  VALUES = [1.0, 2.0].pack("d*")

  def test_the_classes_take_numos_names_and_satisfy_its_require
    %w[numo/narray numo/narray/alt numo/narray/narray].each { |feature| refute require(feature) }
    assert_same Skerry::DFloat, Numo::Float64
    assert_equal [SComplex, DComplex], [Numo::Complex32, Numo::Complex64]
    assert_equal "Numo::SFloat#shape=[1]\n[2]", (SFloat[1] * 2).inspect
    assert_equal "Numo::NArray::ShapeError", NArray::ShapeError.name
    assert_array SFloat, [2], SFloat::Math.sqrt(DFloat[4])
    assert_array SComplex, [Complex(0.0, 2.0)], SComplex::Math.sqrt(DFloat[-4])
    assert NArray.alternative? && NArray::ALTERNATIVE
  end

  def test_it_refuses_to_load_after_the_real_numo
    assert_includes run_script(<<~RUBY).join(" "), "the real Numo is already loaded"
      module Numo; class NArray; end; end
      begin; require "skerry/numo"; rescue LoadError => e; puts e.message; end
    RUBY
  end

  # rubocop:disable Security/MarshalLoad
  def test_marshal_reads_and_writes_numos_format
    array = Marshal.load("#{SAVED}I\"\x15".b + VALUES + "\x06:\x06EF".b)
    assert_array DFloat, [[1, 2]], array
    assert_equal "#{SAVED}\"\x15".b + VALUES, Marshal.dump(array)
    saved = "\x04\bU:\x13Numo::DComplex[\ti\x06[\x06i\x06i\x00I\"\x15".b + VALUES + "\x06:\x06EF".b
    assert_array DComplex, [Complex(1.0, 2.0)], Marshal.load(saved)
  end
  # rubocop:enable Security/MarshalLoad

  def test_ruby_arrays_are_padded_and_cut_as_numo_does
    assert_array Int32, [[1, 2], [3, 0]], Int32[[1, 2], [3]]
    assert_array Int32, [[3, 0], [1, 2]], Int32[3, Int32[1, 2]]
    assert_array Int32, [[1, 0, 0], [0, 1, 2]], Int32[[1], [0..2]]
    assert_array DFloat, [NAN, 1], DFloat[nil, 1]
    assert_equal DComplex[[1i, 2], [3, 0]], NArray[[1i, 2], [3]]
    assert_array Int32, [[1, 0], [2, 0]], Int32.ones(2, 2).store([1, 2])
    assert_array Int32, [1, 2], Int32.ones(2).store([1, 2, 3])
    assert_array Int32, [7, 0, 1], Int32.ones(3).tap { _1[[0, 1]] = [7] }
    assert_array UInt8, [97, 98], UInt8.from_binary("abc", [2])
    assert_array Bit, [1, 0, 0], Bit.from_binary("ab", [3])
  end

  def test_nil_in_place_of_a_row_is_zeros
    assert_array DFloat, [[1, 2], [0, 0], [3, 0]],
                 DFloat.ones(3, 2).store([DFloat[1, 2], nil, DFloat[3]])
  end

  def test_a_type_doesnt_respond_to_an_operation_that_it_lacks
    { Int64 => :isnan, DFloat => :bincount, DComplex => :sort, Bit => :abs }.each do |type, name|
      refute_respond_to type[1], name
      assert_error(TypeError, name.to_s, type.to_s) { type[1].public_send(name) }
    end
    assert_raises(NoMethodError) { Int64[1].no_such_method }
  end

  def test_what_is_left_out_says_so
    assert_error(NotSupportedError, "Skerry leaves out") { Numo::Struct.new(:a) }
    assert_error(NotSupportedError, "Skerry leaves out") { DFloat[1].debug_info }
  end

  def test_ractors_copy_an_robject_and_have_all_of_the_namespace
    assert_equal %w[false [10] [2.0] 3.0], numo(<<~RUBY)
      require "numo/linalg"
      objects = Numo::RObject[1].freeze
      worker = Ractor.new(objects) do |given|
        [given, given * 10, Numo::SFloat::Math.sqrt([4]), Numo::Linalg.det([[3]])]
      end
      given, product, root, det = worker.respond_to?(:value) ? worker.value : worker.take
      p given.equal?(objects), product.to_a, root.to_a, det
    RUBY
  end
end
