// A kernel's own file knows which of its arguments go by value, so that is where they are packed.
// A launch anywhere calls a stub with the kernel's arguments, after a Launch.
#include "kernel_entry.hpp"
#include "passes.hpp"
#include "residence.hpp"

namespace skr::cuf {
namespace {

SmallVector<Type> stub_parameters(FuncOp kernel) {
  SmallVector<Type> types{reference_to(mlir::IntegerType::get(kernel.getContext(), 8))};
  llvm::append_range(types, kernel.getArgumentTypes());
  return types;
}

void define_stub(ModuleOp module, FuncOp kernel) {
  Builder host = Builder::defining(module, kernel.getLoc(), mark::stub_prefix + kernel.getName(),
                                   stub_parameters(kernel));
  const ValueRange given = host.getFunction().getArguments();
  KernelEntry entry(kernel.getName().str(), source_name(kernel.getName()));
  for (auto [position, value] : llvm::enumerate(given.drop_front())) {
    hlfir::DeclareOp declaration = declaration_of(kernel, position);
    const bool optional = has_flag(declaration, fir::FortranVariableFlagsEnum::optional);
    if (fir::isPolymorphicType(value.getType()) || mlir::isa<fir::BoxProcType>(value.getType())) {
      kernel.emitError(
          "a kernel's argument can't be polymorphic or a procedure: declare it with "
          "type(...), or choose the procedure inside the kernel");
      return;
    }
    if (!has_flag(declaration, fir::FortranVariableFlagsEnum::value) || !designates(value)) {
      entry.add(value, is_descriptor_address(value), optional);
      continue;
    }
    const Type type = declaration.getMemref().getType();
    if (!fir::isa_ref_type(type) || fir::hasDynamicSize(fir::unwrapRefType(type))) {
      declaration.emitError("a kernel's value argument needs a constant size: make ")
          << variable_name(declaration.getBase()) << " a device array instead";
      return;
    }
    const Value address = mlir::isa<fir::BoxCharType>(value.getType())
                              ? Value(host.make<fir::BoxAddrOp>(type, value))
                              : value;
    entry.add(address, true, optional);
  }
  host.call("skr_cuf_launch", {entry.code(host), given.front(), entry.pack(host)});

  Builder device =
      entry.define(host, has_attribute(kernel, ::cuf::ProcAttribute::Global) ? "kernel" : "grid");
  SmallVector<Value> arguments = entry.unpack(device);
  for (const auto [argument, type] : llvm::zip_equal(arguments, kernel.getArgumentTypes())) {
    const auto letters = mlir::dyn_cast<fir::CharacterType>(fir::unwrapRefType(argument.getType()));
    if (letters && mlir::isa<fir::BoxCharType>(type)) {
      argument = device.make<fir::EmboxCharOp>(type, argument, device.index(letters.getLen()));
    }
  }
  device.make<fir::CallOp>(kernel, arguments);
}

void lower_launch(ModuleOp module, ::cuf::KernelLaunchOp launch) {
  if (is_device_code(launch)) {
    launch.emitError("a kernel can't launch a kernel: launch both from the host");
    return;
  }
  Builder host(launch);
  auto kernel = module.lookupSymbol<FuncOp>(launch.getCallee());
  const std::string name = (mark::stub_prefix + kernel.getName()).str();
  FuncOp stub = host.getNamedFunction(name);
  if (!stub) {
    stub = host.createFunction(host.place, name, host.getFunctionType(stub_parameters(kernel), {}));
  }
  SmallVector<Value> arguments{host.address(
      host.words(launch_words(host, {launch.getGridX(), launch.getGridY(), launch.getGridZ()},
                              {launch.getBlockX(), launch.getBlockY(), launch.getBlockZ()},
                              launch.getBytes(), launch.getStream())))};
  llvm::append_range(arguments, launch.getArgs());
  host.make<fir::CallOp>(stub, arguments);
  launch.erase();
}

}  // namespace

void lower_launches(ModuleOp module, Unit& /*unit*/) {
  for (FuncOp function : all<FuncOp>(module)) {
    if (is_kernel(function) && !function.isDeclaration()) {
      define_stub(module, function);
    }
  }
  for (const ::cuf::KernelLaunchOp launch : all<::cuf::KernelLaunchOp>(module)) {
    lower_launch(module, launch);
  }
}

}  // namespace skr::cuf
