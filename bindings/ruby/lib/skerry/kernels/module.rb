# frozen_string_literal: true

# Users' own CUDA code.
module Skerry
  # A function of arrays and numbers that broadcast together, from one CUDA C++ expression. The
  # result has +type+, or by default the type that adding the operands would give.
  def self.elementwise(parameters, expression, type: nil)
    parameters, expression = [parameters, expression].map { |text| String.new(text).freeze }
    ->(*operands) { Native.apply_custom(parameters, expression, type, operands) }
  end

  # Arrays as the arguments of users' kernels.
  class NArray
    # A frozen view, which tells Skerry that a kernel only reads it.
    def read_only = view.freeze
  end

  # CUDA kernels and their variables, on one GPU.
  class Module
    class << self
      def compile(source, file_name: nil, device: nil, **lists)
        file_name &&= File.path(file_name)
        new(Native.compile(source, file_name, compiler_lists(**lists), device))
      end

      # From the bytes of PTX, a cubin or a fatbin.
      def load(image, device: nil) = new(Native.load_image(image, device))

      private :new

      private

      def compiler_lists(options: [], include_paths: [], instantiations: [])
        paths = include_paths.is_a?(Array) ? include_paths : [include_paths]
        [Array(options), paths.map { |path| File.path(path) }, Array(instantiations)]
      end
    end

    def initialize(handle)
      @handle = handle
      @bindings = Bindings.new(handle)
    end

    def kernel(name) = Kernel.send(:new, @handle, text_of(name), @bindings)

    # A <tt>__device__</tt> pointer or <tt>skerry::Span</tt>.
    def symbol(name) = DeviceSymbol.send(:new, @handle, text_of(name), @bindings)

    # Any <tt>__device__</tt> or <tt>__constant__</tt> variable.
    def variable(name) = Variable.send(:new, @handle, text_of(name))

    def inspect = "#<#{self.class}>"

    private

    def text_of(name) = name.is_a?(Symbol) ? name.name : -String.new(name)

    # A <tt>__global__</tt> function.
    class Kernel
      private_class_method :new

      attr_reader :name

      def initialize(owner, name, bindings)
        @handle = Native.find_kernel(owner, name)
        @name = name
        @bindings = bindings
      end

      def launch(*arguments, grid:, block:, shared: 0, stream: nil)
        Native.launch(@handle, @name, arguments, @bindings.written, grid, block, shared, stream)
      end

      def inspect = "#<#{self.class} #{name}>"
    end
  end
end
