#include "modules/foreign_binding.hpp"

#include "base/error.hpp"
#include "device/current_stream.hpp"

namespace skr {
namespace {

Array checked(Variable symbol, const Array& array) {
  const void* address = symbol.address;
  check_symbol_size(fmt::format("the symbol at {}", address), symbol.bytes);
  if (!array.view.is_dense()) {
    fail(SKR_ERROR_ARGUMENT,
         "an array for a symbol must be row-major with no gaps, but has shape {} and strides {}",
         to_string(array.shape()), to_string(array.view.strides));
  }
  if (address_of(address) % 8 != 0 ||
      array.backend().device().classify(address) == MemoryKind::Host) {
    fail(SKR_ERROR_ARGUMENT, "{} isn't the device address of a symbol: use cudaGetSymbolAddress",
         address);
  }
  return array;
}

}  // namespace

ForeignBinding::ForeignBinding(Variable symbol, const KernelArray& array, ForeignBinding* replaced)
    : gpu_(dynamic_cast<GpuBackend&>(array.array.backend())),
      symbol_(symbol),
      borrow_(checked(symbol, array.array), array.writable) {
  point({address_of(borrow_.data()), static_cast<uint64_t>(array.array.view.count())});
  if (replaced != nullptr && replaced->symbol_.address == symbol.address) {
    replaced->owns_symbol_ = false;
  }
}

ForeignBinding::~ForeignBinding() {
  try {
    if (owns_symbol_) {
      point({});
    }
  } catch (const std::exception&) {
    return;  // the context is lost, and the symbol with it
  }
}

void ForeignBinding::point(SpanWords span) {
  gpu_.enqueue_store(symbol_.address, {span.data(), symbol_.bytes / 8},
                     current_stream_on(gpu_.device()));
}

}  // namespace skr
