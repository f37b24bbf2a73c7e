# frozen_string_literal: true

require_relative "../test_case"

# Each call must raise by itself, name the values, and leave the array as it was.
class RefusalTest < SkerryTest
  def setup = @a = counting(Int32, 2, 3)

  def test_bad_shapes
    error = NArray::ShapeError
    refused(error, "[2, 3]", "[2]") { @a + Int32[1, 2] }
    refused(error, "[2]", "[3]") { @a[0, true] = [1, 2] }
    refused(error, "[3]", "[2]") { @a[[0, 1]] = [1, 2, 3] }
    refused(error, "[2]") { @a[0, 0] = [1, 2] }
    refused(error, "[3]", "[2, 3]") { @a[Bit[1, 0, 1]] = 0 }
    refused(error, "[2, 3]") { @a.dot(@a) }
    refused(error, "[2, 3]", "[1, 2]") { @a.concatenate([[1, 2]]) }
    refused(error, "3 axes", "[2, 3]") { @a.concatenate(Int32.ones(1, 2, 3)) }
    refused(error, "[2, 3]", "[3, 3]") { @a.broadcast_to(3, 3) }
    refused(error, "[1, 2]") { @a.at([0], [0, 1]) }
    refused(error, "empty", "[2, 0]") { @a[true, 0...0].sum }
    refused(ArgumentError, "[2, 3]", "[4, true]") { @a.reshape(4, true) }
    refused(ArgumentError, "[-2, -3]") { @a.reshape(-2, -3) }
    refused(ArgumentError, "[true, nil]") { @a.reshape(true, nil) }
    refused(ArgumentError, "33") { @a[*[:new] * 33, false] }
  end

  def test_bad_axes
    %i[sum mean max argmin max_index cumsum sort sort_index reverse].product([2, -3, "0"]) do |m, n|
      refused(NArray::DimensionError, n.inspect, "[2, 3]") { @a.send(m, axis: n) }
    end
    refused(NArray::DimensionError, "5") { @a.swapaxes(0, 5) }
    refused(NArray::DimensionError, "3") { @a.expand_dims(3) }
    refused(NArray::DimensionError, "2") { @a.concatenate(@a, axis: 2) }
    refused(NArray::DimensionError, "[3]") { @a[0, true].diagonal }
    refused(NArray::DimensionError, "[3]") { @a[0, true].eye }
    refused(ArgumentError, "[1, -1]") { @a.transpose(1, -1) }
    refused(ArgumentError, "[2, 3]", "offset 3") { @a.diagonal(3) }
    refused(ArgumentError, "offset [1]") { @a.diagonal([0, 1], [1]) }
    refused(ArgumentError, "both") { @a.sum(0, axis: 1) }
  end

  def test_bad_indices_on_reads_and_writes
    { [2, 0] => [IndexError, "2", "[2, 3]"], [0, -4] => [IndexError, "-4", "axis 1"],
      [6] => [IndexError, "6"], [2**70] => [IndexError, (2**70).to_s],
      [0, 0, 0] => [IndexError, "3 indices"], [false, false] => [IndexError, "only one"],
      ["0", 0] => [IndexError, '"0"'], [:odd] => [IndexError, ":odd"],
      [0, 1..3] => [RangeError, "1..3", "[2, 3]"], [-3.., 0] => [RangeError, "-3.."],
      [0, (3..0) % -1] => [RangeError, "3..0"], [0, (0..2) % 0.5] => [ArgumentError, "0.5"],
      [[0, 17]] => [IndexError, "17"], [true, [0, -19]] => [IndexError, "-19"],
      [[0], [0, 4]] => [IndexError, "4"], [true, [[0]]] => [IndexError, "[1, 1]"],
      [true, Bit[1, 0]] => [IndexError, "[2]", "3"], [[0, nil]] => [TypeError, "NilClass"] }
      .each do |index, expected|
        refused(*expected) { @a[*index] }
        refused(*expected) { @a[*index] = 9 }
      end
    refused(IndexError, "3") { @a.at([0], [3]) }
    refused(IndexError, "2") { @a[[0, 1]][2] = 9 }
  end

  def test_bad_types_and_values
    refused(TypeError, "&", "DFloat") { @a & 1.5 }
    refused(TypeError, "+", "Bit") { (@a > 1) + (@a > 2) }
    refused(TypeError, "isnan", "Int32") { @a.isnan }
    refused(TypeError, "rand_norm", "Int32") { @a.rand_norm }
    refused(TypeError, "String") { @a[0, 0] = "1" }
    refused(TypeError, "NilClass") { @a[0, true] = [7, 8, nil] }
    refused(TypeError, "Array") { @a.fill([1]) }
    refused(TypeError, "String") { @a.seq("1") }
    refused(TypeError, ":f32") { @a.cast_to(:f32) }
    refused(TypeError, "Float") { NArray.srand(1.5) }
    refused(RangeError, (2**40).to_s) { @a[@a > 1] = 2**40 }
    refused(RangeError, "0...300", "UInt8") { UInt8.new(2).rand(300) }
    refused(ArgumentError, "5", "3") { @a.rand(5, 3) }
    refused(ArgumentError, "bounds") { @a.rand }
  end

  private

  def refused(...)
    assert_error(...)
    assert_equal [[0, 1, 2], [3, 4, 5]], @a.to_a
  end
end
