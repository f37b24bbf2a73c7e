#pragma once

/// Makes the PyTorch of this process, if there is one, pass on `record_stream`, `empty_cache` and
/// cuDNN's question about workspace. Its loader takes only two functions, so the others are set
/// through the C++ that it exports. Throws std::runtime_error if it exports too little.
void install_hooks();
