# frozen_string_literal: true

require_relative "../test_case"

# Borrowed addresses and DLPack, with the ffi gem as the other side.
class ExchangeTest < SkerryTest
  # DLManagedTensorVersioned: the version, context, deleter, flags, data, device, rank, type, shape,
  # strides and offset.
  LAYOUT = "L2Q4l3C2SQ3"

  def setup
    require "ffi"
  rescue LoadError
    skip "the ffi gem isn't installed"
  end

  def test_a_borrowed_address_is_on_the_host_and_its_writes_show
    [3, 100_000].each do |size|
      array = DFloat.new(size).seq
      before = array + 1
      picked = array[[2, 0, 1]]
      result = array.borrow(writable: true) do |address|
        FFI::Pointer.new(address).put_float64(16, 9)
        array[0] = 7
        [picked.to_a, FFI::Pointer.new(address).read_array_of_double(3)]
      end
      assert_equal [[9, 7, 1], [7, 1, 9]], result
      assert_equal [9, 3], [(array + 0)[2], before[2]]
    end
  end

  def test_a_view_with_gaps_is_lent_as_a_copy_that_is_stored_back
    matrix = counting(Int32, 2, 2)
    matrix[true, 1].borrow(writable: true) do |address|
      pointer = FFI::Pointer.new(address)
      pointer.write_array_of_int32(pointer.read_array_of_int32(2).map(&:-@))
    end
    assert_array Int32, [[0, -1], [2, -3]], matrix
    assert_error(ArgumentError, "contiguous") { matrix.transpose.borrow(host: false) { flunk } }
  end

  def test_a_borrow_ends_with_its_block_and_respects_freezing
    array = DFloat.ones(4)
    assert_raises(IOError) { array.borrow(host: false) { raise IOError } }
    assert_equal(0, passes_run { array + 1 })
    assert_raises(FrozenError) { array.freeze.borrow(writable: true) { flunk } }
    assert_error(ArgumentError, "block") { array.borrow }
  end

  def test_an_export_describes_the_view_and_shares_its_memory
    matrix = counting(SFloat, 2, 3)
    tensor = matrix.transpose.to_dlpack(writable: true)
    fields = FFI::Pointer.new(tensor.address).read_bytes(80).unpack(LAYOUT)
    major, _, _, _, flags, _, device, _, rank, code, bits, _, shape, strides = fields
    assert_equal [1, 0, matrix.device == "cpu" ? 1 : 2, 2, 2, 32],
                 [major, flags, device, rank, code, bits]
    lists = [shape, strides].map { |address| FFI::Pointer.new(address).read_array_of_int64(2) }
    assert_equal [[3, 2], [1, 3]], lists

    other = NArray.from_dlpack(tensor)
    other[2, 0] = 9
    refute_predicate other, :contiguous?
    assert_equal [9, [0, 3, 1, 4, 9, 5]], [matrix[0, 2], other.flatten.to_a]
    assert_equal 9, other.borrow { FFI::Pointer.new(_1).get_float32(16) }
    assert_error(Error, "handed over") { NArray.from_dlpack(tensor) }
  end

  def test_an_export_is_read_only_by_default_and_ends_when_it_is_closed
    array = DFloat[1, 2]
    assert_error(ArgumentError, "read-only") do
      NArray.from_dlpack(array.dup.to_dlpack.hand_over).fill(0)
    end
    array.to_dlpack.close
    assert_equal(0, passes_run { array + 1 })
    assert_array DFloat, [2, 1, 1], NArray.from_dlpack(array[[1, 0, 0]].to_dlpack)
    assert_raises(FrozenError) { array.freeze.to_dlpack(writable: true) }
  end

  def test_an_import_reads_foreign_memory_and_calls_a_ruby_deleter_outside_the_collector
    deletions = 0
    deleter = FFI::Function.new(:void, [:pointer]) { deletions += [1].dup.size }
    data = FFI::MemoryPointer.new(:int16, 3).write_array_of_int16([1, 2, 3])
    shape = FFI::MemoryPointer.new(:int64).write_int64(3)
    tensor = FFI::MemoryPointer.from_string(
      [1, 0, 0, deleter.to_i, 0, data.to_i, 1, 0, 1, 0, 16, 1, shape.to_i, 0, 0].pack(LAYOUT)
    )
    20.times do
      picked = NArray.from_dlpack(tensor)[[2, 0, 1]]
      data.put_int16(0, 5)
      assert_array Int16, [3, 5, 2], picked
      data.put_int16(0, 1)
    end
    GC.start
    Skerry.synchronize
    assert_includes 15..20, deletions
    tensor.put_uint8(53, 7)
    assert_error(TypeError, "bits 7") { NArray.from_dlpack(tensor) }
  ensure
    (@@kept ||= []) << [deleter, data, tensor] # rubocop:disable Style/ClassVars
  end

  def test_what_isnt_a_tensor_is_refused
    assert_error(TypeError, "String") { NArray.from_dlpack("12") }
    assert_error(ArgumentError, "null") { NArray.from_dlpack(FFI::Pointer::NULL) }
  end
end
