# frozen_string_literal: true

require "pathname"
require "tmpdir"
require_relative "../test_case"

class WithoutGpuTest < SkerryTest
  def test_kernels_say_that_they_need_a_gpu
    skip "there is a GPU" if Skerry.info.match?(/^cuda:\d/)

    assert_error(NoDeviceError, "GPU") { Skerry::Module.compile("__global__ void k() {}") }
    assert_error(NoDeviceError, "GPU") { Skerry::Module.load(".version 7.0") }
    assert_error(NoDeviceError, "GPU") { Skerry.elementwise("x", "x + 1").call(DFloat[1]) }
  end

  def test_bad_arguments_are_refused_before_a_gpu_is_needed
    assert_raises(TypeError) { Skerry::Module.compile(nil) }
    assert_raises(TypeError) { Skerry::Module.compile("", options: [1]) }
    assert_raises(TypeError) { Skerry::Module.load(nil) }
    assert_error(ArgumentError, "null") { Skerry::Module.compile("\0") }
    assert_error(ArgumentError, "option") { Skerry::Module.compile("", option: []) }
    assert_error(ArgumentError, "1 to 16", "17") { Skerry.elementwise("x", "x").call(*[1] * 17) }
    assert_error(TypeError, "String") { Skerry.elementwise("x", "x").call("1") }
  end

  def test_read_only_is_a_frozen_view
    array = Int32[1, 2]
    view = array.read_only
    array[0] = 5
    assert_array Int32, [5, 2], view
    assert_raises(FrozenError) { view[0] = 1 }
  end
end

# The base of the tests that run kernels.
class KernelTest < SkerryTest
  SOURCE = <<~CUDA
    #include <skerry/span.hpp>
    struct Pair { int first; float second; };
    __device__ skerry::Span<int> table;
    __device__ int counter = 5;
    __constant__ float weights[3];

    __global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }
    __global__ void copy(int* target, skerry::Span<const int> from) {
      for (int i = 0; i < from.size; ++i) target[i] = from[i];
    }
    __global__ void integers(long long* out, signed char a, unsigned short b, int c, long long d) {
      out[0] = a, out[1] = b, out[2] = c, out[3] = d;
    }
    __global__ void reals(double* out, float a, double b, Pair c) {
      out[0] = a, out[1] = b, out[2] = c.first, out[3] = c.second;
    }
    __global__ void extents(int* out) {
      unsigned shared;
      asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared));
      out[0] = gridDim.x, out[1] = gridDim.y, out[2] = gridDim.z;
      out[3] = blockDim.x, out[4] = blockDim.y, out[5] = blockDim.z, out[6] = shared;
    }
    __global__ void increment() { for (int& value : table) ++value; }
    __global__ void total(int* out) { *out = 0; for (int value : table) *out += value; }
    __global__ void weigh(float* out) { *out = counter++ * (weights[0] + weights[1] + weights[2]); }
  CUDA

  def setup
    need_gpu
    skip "the device is the CPU" if Stream.default.device == "cpu"
  end

  private

  def program = @program ||= Skerry::Module.compile(SOURCE)

  def launch(name, *arguments, **options)
    program.kernel(name).launch(*arguments, grid: 1, block: 1, **options)
  end

  # What a kernel writes to its first argument.
  def output(name, result, *arguments, **options)
    launch(name, result, *arguments, **options)
    result.to_a
  end
end

class ModuleTest < KernelTest
  PTX = <<~PTX
    .version 7.0
    .target sm_70
    .address_size 64
    .visible .entry put(.param .u64 out, .param .f32 value, .param .align 4 .b8 bits[4]) {
      .reg .b64 %address;
      .reg .f32 %real, %raw;
      ld.param.u64 %address, [out];
      ld.param.f32 %real, [value];
      ld.param.f32 %raw, [bits];
      st.f32 [%address], %real;
      st.f32 [%address+4], %raw;
      ret;
    }
  PTX

  def test_options_include_paths_and_instantiations
    Dir.mktmpdir do |folder|
      File.write("#{folder}/b.h", "#define B 20\n")
      @program = Skerry::Module.compile(<<~CUDA, **settings(folder))
        #include <b.h>
        template <class T> __global__ void sum(int* out) { *out = A + B + sizeof(T); }
      CUDA
    end
    assert_equal [321], output("sum<char>", Int32[0])
    assert_equal [328], output("sum<double>", Int32[0])
  end

  def test_a_compile_error_has_the_whole_log_with_the_users_lines
    source = Array.new(60) { |i| "__device__ int v#{i} = missing_#{i};\n" }.join
    assert_error(CompileError, "mine.cu(1)", "missing_0", "mine.cu(60)", "missing_59") do
      Skerry::Module.compile(source, file_name: "mine.cu")
    end
  end

  def test_ptx_loads_and_a_parameter_of_unknown_kind_follows_the_numbers_class
    @program = Skerry::Module.load(PTX)
    assert_equal [2.0, 1.5], output(:put, SFloat[0, 0], 2, 1.5)
    assert_equal [2.0, 1.0], output(:put, SFloat[0, 0], 2, 0x3f800000)
    assert_raises(ArgumentError) { Skerry::Module.load(PTX[0..-20]) }
  end

  def test_unknown_names_are_refused
    assert_error(ArgumentError, "ad_", "increment") { program.kernel("ad_") }
    assert_error(ArgumentError, "tabel") { program.symbol("tabel") }
    assert_error(ArgumentError, "tabel") { program.variable(:tabel) }
    assert_raises(TypeError) { program.kernel(1) }
  end

  def test_integers_take_their_parameters_width_with_or_without_a_sign
    least = [-128, 0, -(2**31), -(2**63)]
    assert_equal least, output(:integers, Int64.zeros(4), *least)
    assert_equal [-1, 65_535, -1, -1],
                 output(:integers, Int64.zeros(4), 255, 65_535, (2**32) - 1, (2**64) - 1)
    assert_equal [1, 0, 0, 0], output(:integers, Int64.zeros(4), true, false, 0, 0)
    beyond = [[256, -129], [65_536], [2**32, -(2**31) - 1], [2**64, -(2**63) - 1]]
    beyond.each_with_index do |bad, i|
      bad.each do |number|
        arguments = [0, 0, 0, 0].tap { _1[i] = number }
        assert_error(RangeError, "parameter #{i + 1} of integers", number.to_s) do
          launch(:integers, Int64.zeros(4), *arguments)
        end
      end
    end
  end

  def test_floats_take_any_real_number_and_structs_take_bytes
    pair = [3, 4.5].pack("lf")
    assert_equal [*rounded(SFloat, [0.1]), 0.1, 3, 4.5],
                 output(:reals, DFloat.zeros(4), 0.1, 0.1, pair)
    assert_equal [2, 0.25], output(:reals, DFloat.zeros(4), 2, 1r / 4, pair).first(2)
    assert_equal [Float::INFINITY], output(:reals, DFloat.zeros(4), 1 / 0.0, 0, pair).first(1)
    assert_error(RangeError, "1.0e+39") { launch(:reals, DFloat.zeros(4), 1e39, 0, pair) }
  end

  def test_wrong_arguments_launch_nothing
    values = Int32[1]
    assert_error(ArgumentError, "add", "given 1, expected 2") { launch(:add, values) }
    assert_error(TypeError, "parameter 1 of add", "Float") { launch(:add, values, 1.0) }
    assert_error(TypeError, "NilClass") { launch(:add, values, nil) }
    assert_error(TypeError, "Array") { launch(:add, [1], 1) }
    assert_error(ArgumentError, "4 bytes", "String of 3") { launch(:add, values, "abc") }
    assert_error(ArgumentError, "4") { launch(:add, values, values) }
    assert_error(TypeError, "a float of 8") { launch(:reals, DFloat.zeros(4), 0, DFloat[1], 0) }
    assert_error(TypeError, "16 bytes") { launch(:copy, values, 0) }
    assert_array Int32, [1], values
  end

  def test_grids_blocks_and_shared_memory
    assert_equal [2, 3, 4, 5, 6, 1, 1024],
                 output(:extents, Int32.zeros(7), grid: [2, 3, 4], block: [5, 6], shared: 1024)
    [0, [2, 0]].each { |grid| assert_equal [0] * 7, output(:extents, Int32.zeros(7), grid:) }
    [{ block: 2048 }, { block: [1, 0] }, { grid: -1 }, { grid: [] }, { grid: [1] * 4 },
     { shared: 1 << 30 }].each do |options|
      assert_error(ArgumentError, options.keys[0].name) { launch(:increment, **options) }
    end
    assert_error(TypeError, "grid", "1.5") { launch(:increment, grid: 1.5) }
  end

  def test_a_launch_goes_on_the_given_or_the_current_stream
    stream = Stream.new
    given, current = Array.new(2) { |i| Int32[1, 2] * (i + 2) }
    launch(:add, given, 10, block: 2, stream:)
    stream.use { launch(:add, current, 10, block: 2) }
    assert_equal stream, current.stream
    assert_array Int32, [25, 30], given + current
    stream.close
    assert_error(Skerry::Error, "closed") { launch(:increment, stream:) }
  end

  def test_pending_readers_keep_their_values_and_selections_see_the_write
    values = Int32[1, 2, 3]
    doubled = values * 2
    picked = values[[2, 0]]
    assert_equal [3, 1], picked.to_a
    launch(:add, values[1..], 10, block: 2)
    assert_equal [[2, 4, 6], [13, 1]], [doubled.to_a, picked.to_a]
  end

  def test_only_arrays_that_cannot_be_written_may_have_any_layout
    grid = Int32[[1, 2], [3, 4]]
    { grid.transpose.read_only => [1, 3, 2, 4], grid.dup.freeze.transpose => [1, 3, 2, 4],
      Int32[5, 6].broadcast_to(2, 2) => [5, 6, 5, 6],
      grid[[3, 2, 1, 0]].read_only => [4, 3, 2, 1] }.each do |view, expected|
      assert_equal expected, output(:copy, Int32.zeros(4), view)
    end
    assert_raises(ArgumentError) { launch(:copy, Int32.zeros(4), grid.transpose) }
    assert_error(ArgumentError, "selection", "read_only") { launch(:add, grid[[0]], 1) }
  end

  def test_a_kernel_outlives_its_module_in_threads_and_under_the_gc
    add = Skerry::Module.compile(SOURCE).kernel(:add)
    GC.start
    workers = Array.new(4) do |i|
      Thread.new { Int32[0].tap { |sum| 100.times { add.launch(sum, i, grid: 1, block: 1) } } }
    end
    assert_equal [[0], [100], [200], [300]], workers.map(&:value).map(&:to_a)
  end

  def test_a_fault_is_reported_and_the_process_exits_cleanly
    assert_equal %w[true true], run_script(<<~RUBY)
      add = Skerry::Module.compile(#{SOURCE.inspect}).kernel(:add)
      add.launch(0, 1, grid: 1, block: 1)
      [-> { Skerry.synchronize }, -> { add.launch(0, 1, grid: 1, block: 1) }].each do |call|
        call.call
      rescue Skerry::DeviceLostError => e
        puts e.message.include?("faulted")
      end
    RUBY
  end

  private

  def settings(folder)
    { options: ["-DA=300"], include_paths: [Pathname(folder)],
      instantiations: %w[sum<char> sum<double>] }
  end
end

class DeviceSymbolTest < KernelTest
  def test_the_example_prints_its_float
    path = File.expand_path("../../../examples/device_symbol.rb", __dir__)
    %w[cuda auto].each do |device|
      assert_equal %w[my_float_ptr: 5.000000],
                   run_script("load #{path.inspect}", "SKERRY_DEVICE" => device)
    end
  end

  def test_allocate_resize_and_unbind
    assert_nil table.array
    array = table.allocate(Int32, 2, 2)
    assert_same array, table.array
    array.seq
    launch(:increment)
    assert_array Int32, [[1, 2], [3, 4], [0, 0]], table.resize(3)
    launch(:increment)
    assert_equal [[[1, 2], [3, 4]], [[2, 3], [4, 5], [1, 1]]], [array.to_a, table.array.to_a]
    assert_nil table.unbind
    assert_equal [nil, [0]], [table.array, output(:total, Int32[-1])]
    assert_raises(ArgumentError) { table.resize(1) }
  end

  def test_a_binding_keeps_its_array_from_the_gc
    table.bind(Int32[1, 2, 3] * 2)
    GC.start
    Array.new(8) { Int32[9, 9, 9].eval }
    assert_equal [12], output(:total, Int32[0])
  end

  def test_selections_see_what_a_kernel_writes_through_a_symbol
    [-> { table.bind(Int32[0, 0]) }, -> { table.allocate(Int32, 2) },
     -> { table.resize(3).fill(0) }].each do |bind|
      picked = bind.call[[1]]
      assert_equal [0], picked.to_a
      launch(:increment)
      assert_equal [1], picked.to_a
    end
  end

  def test_a_refused_binding_leaves_the_old_one
    array = table.bind(Int32[[1, 2], [3, 4]])
    assert_raises(ArgumentError) { table.bind(array.transpose) }
    assert_error(ArgumentError, "selection") { table.bind(array[[0]]) }
    assert_raises(TypeError) { table.bind([1]) }
    assert_raises(TypeError) { table.allocate(String, 1) }
    assert_raises(TypeError) { table.resize(1.5) }
    assert_error(ArgumentError, "counter") { program.symbol(:counter).bind(array) }
    assert_same array, table.array
    assert_equal [10], output(:total, Int32[0])
  end

  def test_an_array_that_is_frozen_after_binding_must_be_bound_again
    array = table.bind(Int32[1, 2]).freeze
    assert_raises(FrozenError) { launch(:increment) }
    table.bind(array)
    assert_equal [3], output(:total, Int32[0])
  end

  def test_variables_are_copied_whole
    weights, counter = %i[weights counter].map { program.variable(_1) }
    assert_equal 12, weights.bytesize
    weights.write(SFloat[1, 2, 3])
    assert_equal [30], output(:weigh, SFloat[0])
    assert_equal [6].pack("l"), counter.read
    counter.write([2].pack("l"))
    assert_array Int32, [2], counter.read(Int32)
    assert_error(ArgumentError, "weights", "12", "24") { weights.write(DFloat[1, 2, 3]) }
    assert_raises(TypeError) { weights.write(1.0) }
    assert_raises(TypeError) { weights.read(String) }
    assert_array SFloat, [1, 2, 3], weights.read(SFloat)
  end

  private

  def table = program.symbol(:table)
end

class CustomFunctionTest < KernelTest
  def test_operands_broadcast_and_promote_as_for_operators
    leaky = Skerry.elementwise("x, slope", "x > 0 ? x : slope * x")
    assert_array SFloat, [-1, 3], leaky.call(SFloat[-2, 3], 0.5)
    assert_array DFloat, [-1, 3], leaky.call(Int32[-2, 3], 0.5)
    assert_array Int32, [[-4, 3], [-6, 3]], leaky.call(Int32[3, -2][[1, 0]], [[2], [3]])
    assert_raises(NArray::ShapeError) { leaky.call(Int32[1, 2], Int32[1, 2, 3]) }
    assert_raises(ArgumentError) { leaky.call(Int32[1]) }
  end

  def test_the_result_can_have_another_type
    assert_array Bit, [0, 1],
                 Skerry.elementwise("x, y", "x > y", type: Bit).call(DFloat[1, 3], 2.5)
    assert_array Int32, [7, 300], Skerry.elementwise("m, a, b", "m ? a : b").call(Bit[1, 0], 7, 300)
  end

  def test_a_bad_expression_is_a_compile_error
    assert_error(CompileError, "missing") { Skerry.elementwise("x", "missing(x)").call(DFloat[1]) }
  end
end
