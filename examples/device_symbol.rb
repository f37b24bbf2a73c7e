# frozen_string_literal: true

# Gives a kernel an array through a __device__ pointer, with no parameter. It needs a GPU:
#   ruby -I build/ruby examples/device_symbol.rb

require "skerry"

program = Skerry::Module.compile(<<~CUDA)
  __device__ float* my_float_ptr;

  __global__ void show() { printf("my_float_ptr: %f\\n", my_float_ptr[0]); }
CUDA

program.symbol("my_float_ptr").bind(Skerry::SFloat[5])
program.kernel("show").launch(grid: 1, block: 1)
Skerry.synchronize
