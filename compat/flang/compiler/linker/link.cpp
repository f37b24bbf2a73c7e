// Gathers the device code of a linked program, and makes an object with each kernel's KernelCode.
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Endian.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "closure.hpp"
#include "commands.hpp"
#include "kernel.hpp"
#include "unit.hpp"

namespace skr::cuf {
namespace {

using llvm::Constant;
using llvm::GlobalValue;
using llvm::GlobalVariable;
using llvm::Module;

std::unique_ptr<Module> read_bitcode(const llvm::Twine& path, llvm::LLVMContext& context) {
  const llvm::ExitOnError check(("skerry-cuf: " + path + ": ").str());
  const auto file = check(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)));
  return check(llvm::parseBitcodeFile(*file, context));
}

/// A program may still ask about a kernel that it never launches, but not about a loop.
void forget_unused_loops(Module& whole, const llvm::object::ObjectFile& program) {
  llvm::StringSet<> names;
  for (const llvm::object::SymbolRef& symbol : program.symbols()) {
    names.insert(llvm::expectedToOptional(symbol.getName()).value_or(""));
  }
  for (llvm::Function& function : whole) {
    llvm::StringRef symbol = function.getName();
    if (symbol.consume_front(mark::entry_prefix) &&
        whole.getFunction((mark::body_prefix + symbol).str()) != nullptr && !names.empty() &&
        !names.contains((mark::use_prefix + symbol).str())) {
      function.removeFnAttr(mark::entry);
    }
  }
}

/// Null if the program has no device code.
std::unique_ptr<Module> gather(llvm::StringRef path, llvm::LLVMContext& context) {
  const llvm::ExitOnError check("skerry-cuf: can't read the program's device code: ");
  const auto program = check(llvm::object::ObjectFile::createObjectFile(path));
  std::unique_ptr<Module> whole;
  for (const llvm::object::SectionRef& section : program.getBinary()->sections()) {
    if (check(section.getName()) != mark::section) {
      continue;
    }
    for (llvm::StringRef rest = check(section.getContents()); rest.size() > 8;) {
      const llvm::StringRef bitcode = rest.substr(8, llvm::support::endian::read64le(rest.data()));
      rest = rest.substr(8 + bitcode.size());
      auto part = check(llvm::parseBitcodeFile({bitcode, path}, context));
      if (whole == nullptr) {
        whole = std::move(part);
      } else if (llvm::Linker::linkModules(*whole, std::move(part))) {
        check(llvm::createStringError("its parts don't link"));
      }
    }
  }
  if (whole != nullptr) {
    forget_unused_loops(*whole, *program.getBinary());
  }
  return whole;
}

Kernel describe(const llvm::Function& entry) {
  const auto marked = [&](llvm::StringRef name) {
    return entry.getFnAttribute(name).getValueAsString().str();
  };
  Kernel kernel;
  kernel.symbol = entry.getName().drop_front(mark::entry_prefix.size());
  // The suffix keeps it apart from the names of functions and from PTX's own words.
  kernel.title = marked(mark::title) + "_";
  kernel.kind = marked(mark::entry);
  kernel.argument_bytes = std::stoll(marked(mark::argument_bytes));
  for (const llvm::Instruction& instruction : llvm::instructions(entry)) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && call->getCalledFunction()->hasFnAttribute(mark::procedure) &&
        !call->getCalledFunction()->getName().starts_with(mark::body_prefix)) {
      kernel.procedure = call->getCalledFunction()->getName();
    }
  }
  return kernel;
}

/// Writes the structs of kernel_abi.hpp.
class Tables {
 public:
  explicit Tables(Module& module) : module_(module), builder_(module.getContext()) {}

  Constant* add(const Kernel& kernel) {
    std::vector<Constant*> uses;
    for (const Kernel::Variable& variable : kernel.variables) {
      uses.insert(uses.end(), {text(name_in_source(variable.symbol)), symbol(variable.symbol),
                               word(variable.kind), word(variable.offset), word(variable.bytes)});
    }
    const llvm::StringRef name = llvm::StringRef(kernel.title).drop_back();
    GlobalVariable* code =
        record({text(name), symbol(kernel.procedure), text(kernel.ptx), text(kernel.why_no_ptx),
                symbol(cpu_symbol(kernel)), word(kernel.argument_bytes),
                word(kernel.parameter_bytes), word(std::ssize(kernel.variables)), record(uses),
                word(kernel.shared_bytes), word(kernel.stack_bytes), word(kernel.waits),
                word(kernel.kind == "grid"), word(kernel.prints), word(0)});
    code->setName(mark::code_prefix + kernel.symbol);
    code->setLinkage(GlobalValue::ExternalLinkage);
    code->setVisibility(GlobalValue::HiddenVisibility);
    return code;
  }

  void register_on_load(llvm::ArrayRef<Constant*> kernels) {
    llvm::Function* constructor =
        llvm::Function::Create(llvm::FunctionType::get(builder_.getVoidTy(), false),
                               GlobalValue::InternalLinkage, "skr_cuf_kernels", module_);
    builder_.SetInsertPoint(llvm::BasicBlock::Create(module_.getContext(), "", constructor));
    builder_.CreateCall(
        module_.getOrInsertFunction("skr_cuf_register_kernels", builder_.getVoidTy(),
                                    builder_.getPtrTy(), builder_.getInt64Ty()),
        {record(kernels), word(std::ssize(kernels))});
    builder_.CreateRetVoid();
    llvm::appendToGlobalCtors(module_, constructor, 101);
  }

 private:
  Constant* word(Word value) { return builder_.getInt64(value); }

  Constant* text(llvm::StringRef letters) {
    return letters.empty() ? word(0) : builder_.CreateGlobalString(letters, "", 0, &module_);
  }

  Constant* symbol(llvm::StringRef name) {
    if (name.empty()) {
      return word(0);
    }
    GlobalValue* known = module_.getNamedValue(name);
    return known != nullptr ? known : module_.getOrInsertGlobal(name, builder_.getInt8Ty());
  }

  GlobalVariable* record(llvm::ArrayRef<Constant*> members) {
    Constant* value = llvm::ConstantStruct::getAnon(module_.getContext(), members);
    return new GlobalVariable(module_, value->getType(), false, GlobalValue::PrivateLinkage, value);
  }

  Module& module_;
  llvm::IRBuilder<> builder_;
};

void report(llvm::StringRef severity, llvm::StringRef obstacle) {
  const auto [place, cause] = obstacle.split(": ");
  if (place.contains(':')) {
    llvm::errs() << place << ": " << severity << cause << '\n';
  } else {
    llvm::errs() << "skerry-cuf: " << severity << obstacle << '\n';
  }
}

}  // namespace

int link_kernels(llvm::ArrayRef<const char*> arguments) {
  const llvm::StringRef folder = arguments[1];
  const llvm::StringRef libdevice_path = arguments[2];
  llvm::LLVMContext context;
  const std::unique_ptr<Module> program = gather(arguments[0], context);
  if (program == nullptr || llvm::none_of(*program, [](const llvm::Function& f) {
        return f.hasFnAttribute(mark::entry);
      })) {
    return 0;
  }
  const auto gpu = read_bitcode(folder + "/gpu.bc", context);
  const auto cpu = read_bitcode(folder + "/cpu.bc", context);
  const bool has_libdevice = libdevice_path != "missing" && libdevice_path != "none";
  const auto libdevice = has_libdevice ? read_bitcode(libdevice_path, context) : nullptr;
  const Libraries libraries{*gpu, *cpu, libdevice.get()};

  const auto machine = make_machine(program->getTargetTriple(), "", "");
  Module object("kernels", context);
  object.setTargetTriple(program->getTargetTriple());
  object.setDataLayout(program->getDataLayout());
  std::vector<Kernel> kernels;
  bool failed = false;
  for (llvm::Function& entry : *program) {
    if (!entry.hasFnAttribute(mark::entry)) {
      continue;
    }
    Kernel& kernel = kernels.emplace_back(describe(entry));
    auto own = copy_closure(*program, &entry, [](const GlobalValue&) { return false; });
    lower_variables(*own, kernel);
    kernel.prints = own->getFunction("_FortranAioEndIoStatement") != nullptr;
    if (libdevice_path == "none") {
      kernel.why_no_ptx = "it was linked with -gpu=none";
    } else if (!find_deep_copy(*own).empty()) {
      kernel.why_no_ptx = find_deep_copy(*own);
    } else if (kernel.parameter_bytes > largest_parameters) {
      kernel.why_no_ptx =
          "the arguments of " + kernel.title + ", with the host's variables that it uses, pass " +
          std::to_string(largest_parameters) + " bytes: make the large ones device variables";
    } else if (!compile_for_gpu(llvm::CloneModule(*own), libraries, kernel)) {
      return needs_libdevice;
    }
    std::string obstacle = compile_for_cpu(*own, libraries, *machine, kernel);
    if (obstacle.empty() && kernel.ptx.empty() && libdevice_path != "none") {
      if (kernel.kind == "concurrent") {
        report("warning: a do concurrent runs on the CPU, since ", kernel.why_no_ptx);
      } else {
        obstacle = kernel.why_no_ptx;
      }
    }
    if (!obstacle.empty()) {
      report("error: ", obstacle);
      failed = true;
    }
    failed = failed || llvm::Linker::linkModules(object, std::move(own));
  }
  if (failed) {
    return 1;
  }

  Tables tables(object);
  tables.register_on_load(
      llvm::map_to_vector(kernels, [&](const Kernel& kernel) { return tables.add(kernel); }));
  for (const Kernel& kernel : kernels) {
    object.getFunction(cpu_symbol(kernel))->setLinkage(GlobalValue::InternalLinkage);
  }
  llvm::ExitOnError("skerry-cuf: ")(llvm::writeToOutput(arguments[3], [&](llvm::raw_ostream& file) {
    file << emit(object, *machine, llvm::CodeGenFileType::ObjectFile);
    return llvm::Error::success();
  }));
  return 0;
}

}  // namespace skr::cuf
