"""Builds PyTorch's caching allocator into a plug-in, and runs the allocator benchmark on it."""

import subprocess
import sys
import tempfile
from pathlib import Path

from contest import optional

PLUGIN = """
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAFunctions.h>
namespace cache = c10::cuda::CUDACachingAllocator;
extern "C" void* peer_allocate(size_t bytes, void* stream) {
  static const bool started = (cache::init(c10::cuda::device_count()), true);
  return cache::raw_alloc_with_stream(bytes, static_cast<cudaStream_t>(stream));
}
extern "C" void peer_free(void* block) { cache::raw_delete(block); }
"""


def main(benchmark: str) -> None:
    extension = optional("torch.utils.cpp_extension")
    if not extension:
        return
    with tempfile.TemporaryDirectory() as folder:
        plugin = Path(folder) / "plugin.so"
        command = ["c++", "-O2", "-std=c++20", "-shared", "-fPIC", "-xc++", "-", "-o", str(plugin)]
        command += [f"-I{path}" for path in extension.include_paths("cuda")]
        for path in extension.library_paths("cuda"):
            command += [f"-L{path}", f"-Wl,-rpath,{path}"]
        subprocess.run([*command, "-lc10", "-lc10_cuda"], input=PLUGIN, text=True, check=True)
        subprocess.run([benchmark, "PyTorch", str(plugin)], check=True)


if __name__ == "__main__":
    main(sys.argv[1])
