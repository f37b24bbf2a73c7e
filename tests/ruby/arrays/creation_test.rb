# frozen_string_literal: true

require_relative "../test_case"

class CreationTest < SkerryTest
  def test_a_literal_keeps_its_shape_and_values
    TYPES.each_key do |type|
      array = type[[1, 2.5, -3], [4, 5, 6]]
      assert_instance_of type, array
      assert_kind_of NArray, array
      assert_equal [[2, 3], 6, 2], [array.shape, array.size, array.ndim]
      assert_equal [[1.0, 2.5, -3.0], [4.0, 5.0, 6.0]], array.to_a
    end
  end

  def test_every_kind_of_real_number_is_rounded_to_the_type
    TYPES.each_key do |type|
      assert_equal rounded(type, [0.1, 1.0 / 3, 2.0**80, Float::INFINITY]),
                   type[0.1, 1/3r, 2**80, Float::INFINITY].to_a
    end
  end

  def test_ranges_and_sequences_stand_for_their_values
    assert_equal [1, 2, 3, 7], DFloat[1..3, 7].to_a
    assert_equal [[1, 2], [3, 4]], DFloat[[1...3], [3..4]].to_a
    assert_equal [1.5, 2.5, 3.5], DFloat.cast(1.5..4).to_a
    assert_equal [0, 7, 5, 3], DFloat[0, 7.step(3, -2)].to_a
  end

  def test_ranges_without_numeric_ends_are_refused
    assert_error(RangeError, "1..") { DFloat[1..] }
    assert_error(RangeError, "Infinity") { DFloat[0..Float::INFINITY] }
    assert_error(TypeError, "..3") { DFloat[..3] }
    assert_error(TypeError, '"a".."c"') { DFloat["a".."c"] }
  end

  def test_arrays_may_be_rows_and_elements_of_a_literal
    assert_equal [[1, 2], [3, 4]], DFloat[SFloat[1, 2], [DFloat.cast(3), 4]].to_a
  end

  def test_a_number_casts_to_an_array_without_dimensions
    array = SFloat.cast(3)
    assert_equal [[], 1, 0, [3.0]], [array.shape, array.size, array.ndim, array.to_a]
  end

  def test_cast_converts_another_type_and_returns_its_own_unchanged
    array = DFloat[0.1, 1e300]
    assert_same array, DFloat.cast(array)
    assert_instance_of SFloat, SFloat.cast(array)
    assert_equal [*rounded(SFloat, [0.1]), Float::INFINITY], SFloat.cast(array).to_a
  end

  def test_zeros_ones_and_new_take_extents_singly_or_as_an_array
    TYPES.each_key do |type|
      assert_equal [[0, 0, 0]] * 2, type.zeros(2, 3).to_a
      assert_equal [[1], [1]], type.ones([2, 1]).to_a
      assert_equal [[0, 0]], type.new(1, 2).to_a
      assert_empty type.ones.shape
    end
  end

  def test_empty_arrays_keep_their_shapes
    assert_equal [[0], []], [DFloat[].shape, DFloat[].to_a]
    assert_equal [[2, 0], [[], []]], [DFloat[[], []].shape, DFloat[[], []].to_a]
    assert_equal [[0, 3], ""], [DFloat.zeros(0, 3).shape, DFloat.zeros(0, 3).to_binary]
  end

  def test_every_rank_up_to_32_keeps_its_shape
    (1..32).each do |rank|
      shape = Array.new(rank) { |axis| axis == rank - 1 ? 3 : 1 }
      array = counting(DFloat, *shape) + 1
      assert_equal shape, array.shape
      assert_equal shape, DFloat.cast(array.to_a).shape
      assert_equal [1, 2, 3], array.to_a.flatten
    end
  end

  def test_ragged_arrays_are_refused_with_the_position
    assert_error(NArray::ShapeError, "[1]", "length 1", "length 2") { DFloat[[1, 2], [3]] }
    assert_error(NArray::ShapeError, "[1]", "length 3", "length 2") { DFloat[[1, 2], [3, 4, 5]] }
    assert_error(NArray::ShapeError, "[1] is a number") { DFloat[[1, 2], 3] }
    assert_error(NArray::ShapeError, "[1][0] is an Array") { DFloat[[1], [[2]]] }
    assert_error(NArray::ShapeError, "length 0") { DFloat[[], [1]] }
  end

  def test_items_that_are_not_real_numbers_are_refused_with_the_position
    ["2", nil, true, :two, Complex(1, 2)].each do |item|
      assert_error(TypeError, "[1][0]", item.class.name) { DFloat[[1], [item]] }
    end
    assert_error(NArray::CastError, "String", "Skerry::SFloat") { SFloat.cast("1") }
  end

  def test_an_array_that_contains_itself_is_refused
    first = [].tap { |list| list << list }
    last = [1].tap { |list| list << list }
    assert_error(ArgumentError, "contains itself") { DFloat.cast(first) }
    assert_error(NArray::ShapeError, "ragged") { DFloat.cast(last) }
  end

  def test_an_array_that_shrinks_while_it_is_read_is_refused
    list = []
    shrinker = Class.new(Numeric) { define_method(:to_f) { list.clear.size.to_f } }
    list.push(shrinker.new, *1..100)
    assert_error(TypeError, "[1]") { DFloat.cast(list) }
  end

  def test_bad_shapes_are_refused
    assert_error(ArgumentError, "[2, -1]") { DFloat.zeros(2, -1) }
    assert_error(ArgumentError, "negative") { DFloat.zeros(-(2**70)) }
    assert_error(ArgumentError, "33", "32") { DFloat.zeros([1] * 33) }
    assert_error(TypeError, "String") { DFloat.ones("3") }
    [[2**40, 2**40], [2**70], [2**59], [0, 2**40, 2**40]].each do |shape|
      assert_error(NArray::ShapeError, shape.inspect, "overflows") { SFloat.zeros(shape) }
    end
  end

  def test_binary_strings_round_trip_bit_for_bit
    TYPES.each_key do |type|
      [24, 3 * MIB].each do |length|
        bytes = Random.new(1).bytes(length)
        copy = type.from_binary(bytes).to_binary
        assert_equal Encoding::BINARY, copy.encoding
        assert bytes == copy, "#{length} bytes of #{type} changed"
      end
    end
  end

  def test_from_binary_takes_a_shape_and_keeps_no_tie_to_the_string
    bytes = [1, 2, 3, 4].pack("d*")
    arrays = [[2, 2], 4, nil].map { |shape| DFloat.from_binary(bytes, shape) }
    bytes.setbyte(7, 0)
    assert_equal [[[1, 2], [3, 4]], [1, 2, 3, 4], [1, 2, 3, 4]], arrays.map(&:to_a)
  end

  def test_from_binary_refuses_a_string_of_the_wrong_size
    assert_error(ArgumentError, "9 bytes", "8") { DFloat.from_binary("x" * 9) }
    assert_error(ArgumentError, "[3]", "24", "16") { DFloat.from_binary("x" * 16, [3]) }
    assert_error(ArgumentError, "[1]", "4", "16") { SFloat.from_binary("x" * 16, [1]) }
    assert_error(NArray::ShapeError, "overflows") { DFloat.from_binary("", [2**32, 2**32]) }
    assert_raises(TypeError) { DFloat.from_binary(8) }
  end

  def test_a_copy_outlives_its_original
    copy = SFloat[1, 2].freeze.dup
    GC.start
    assert_equal [SFloat, [1, 2], false], [copy.class, copy.to_a, copy.frozen?]
    assert_equal [1, 2], copy.freeze.clone.to_a
  end

  def test_a_subclass_makes_its_own_instances
    subclass = Class.new(SFloat)
    [subclass[1], subclass.ones(1), subclass.cast(SFloat[1]), subclass[1].dup].each do |array|
      assert_instance_of subclass, array
      assert_equal [1].pack("f"), array.to_binary
    end
  end

  def test_the_base_class_makes_no_arrays_without_values
    assert_error(TypeError, "no element type") { NArray.zeros(2) }
    assert_raises(TypeError) { NArray.new(2) }
  end

  def test_every_method_refuses_an_object_that_was_only_allocated
    blank = DFloat.allocate
    arguments = { correlate2d: [[[1]]], convolve2d: [[[1]]], "stream=": [Stream.default],
                  "[]=": [1], cast_to: [Int32], at: [[0]], store_binary: [""],
                  save_npy: ["unwritten.npy"], save_image: ["unwritten.png"], resize: [2],
                  median_filter: [3], minimum_filter: [3], maximum_filter: [3],
                  percentile_filter: [50, 3], correlate2d_separable: [[1], [1]],
                  convolve2d_separable: [[1], [1]] }
    harmless = %i[inspect allocate marshal_load coerce_cast row_major? column_major? to_numo
                  byte_swapped? host_order? little_endian? vacs_order? network_order? to_host
                  to_vacs bincount regions]
    (NArray.public_instance_methods(false) - harmless + [:dup]).each do |name|
      given = arguments.fetch(name) { [1] * blank.method(name).parameters.count { _1[0] == :req } }
      block = proc { 0 } if name.match?(/\A(each|map\z|map_with|borrow)/)
      assert_error(Skerry::Error, "uninitialized") { blank.public_send(name, *given, &block) }
    end
    assert_error(Skerry::Error, "uninitialized") { DFloat[1] + blank }
    assert_error(Skerry::Error, "uninitialized") { DFloat[blank] }
    assert_error(Skerry::Error, "uninitialized") { DFloat.cast(blank) }
  end

  def test_an_array_cannot_be_initialized_twice
    array = DFloat[1, 2]
    assert_error(TypeError, "already initialized") { array.send(:initialize, 5) }
    assert_equal [1, 2], array.to_a
  end
end
