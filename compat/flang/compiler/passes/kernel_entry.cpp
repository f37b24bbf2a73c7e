#include "kernel_entry.hpp"

#include "kernel_abi.hpp"
#include "residence.hpp"

namespace skr::cuf {
namespace {

constexpr unsigned service_words = sizeof(Services) / sizeof(Word);

void copy_into(Builder& builder, Value target, Value source) {
  const Type type = fir::unwrapRefType(target.getType());
  if (mlir::isa<fir::SequenceType, fir::RecordType>(type)) {
    builder.make<fir::CopyOp>(source, target, true);
  } else {
    builder.store(builder.load(source), target);
  }
}

}  // namespace

unsigned KernelEntry::add(Value value, bool copy, bool optional) {
  const bool is_box = mlir::isa<fir::BaseBoxType>(value.getType());
  arguments_.push_back({value, copy, optional && (copy || is_box)});
  return arguments_.size() - 1;
}

// After the services, each argument has a member, and an optional one then has a flag.
mlir::TupleType KernelEntry::block_type(Builder& builder) const {
  SmallVector<Type> members(service_words, builder.getI64Type());
  for (const auto& [value, copy, optional] : arguments_) {
    members.push_back(copy ? fir::unwrapRefType(value.getType()) : value.getType());
    if (optional) {
      members.push_back(builder.getI1Type());
    }
  }
  return builder.getTupleType(members);
}

Value KernelEntry::pack(Builder& host) const {
  const Value block = host.slot(block_type(host));
  unsigned position = service_words;
  for (const Argument& argument : arguments_) {
    const Value member = host.member(block, position++);
    const auto put = [&] {
      if (argument.copy) {
        copy_into(host, member, argument.value);
      } else {
        host.store(argument.value, member);
      }
    };
    if (argument.optional) {
      const Value present = host.make<fir::IsPresentOp>(host.getI1Type(), argument.value);
      host.store(present, host.member(block, position++));
      host.when(present, put);
    } else {
      put();
    }
  }
  return block;
}

SmallVector<Value> KernelEntry::addresses_in(Builder& host, Value block) const {
  SmallVector<Value> members;
  unsigned position = service_words;
  for (const auto& [value, copy, optional] : arguments_) {
    if (copy ? is_descriptor_address(value) : designates(value)) {
      members.push_back(host.member(block, position));
    }
    position += optional ? 2 : 1;
  }
  return members;
}

// It is declared with the block's type, which is how embedding.cpp learns the block's size.
Value KernelEntry::code(Builder& host) const {
  fir::GlobalOp code =
      host.createGlobal(host.place, block_type(host), (mark::code_prefix + symbol_).str());
  return host.make<fir::AddrOfOp>(code.resultType(), code.getSymbol());
}

Builder KernelEntry::define(Builder& host, StringRef kind) const {
  Builder device = Builder::defining(host.getModule(), host.place, mark::entry_prefix + symbol_,
                                     reference_to(block_type(host)));
  FuncOp entry = device.getFunction();
  entry->setAttr(::cuf::getProcAttrName(),
                 ::cuf::ProcAttributeAttr::get(host.getContext(), ::cuf::ProcAttribute::Device));
  set_mark(entry, mark::entry, kind);
  set_mark(entry, mark::title, title_);
  return device;
}

SmallVector<Value> KernelEntry::unpack(Builder& device) const {
  const Value block = device.getFunction().getArgument(0);
  SmallVector<Value> values;
  unsigned position = service_words;
  for (const auto& [original, copy, optional] : arguments_) {
    const Value member = device.member(block, position++);
    Value value;
    if (copy) {
      value = device.slot(fir::unwrapRefType(member.getType()));
      copy_into(device, value, member);
      value = device.cast(original.getType(), value);
    } else {
      value = device.load(member);
    }
    if (optional) {
      value = device.select(device.load(device.member(block, position++)), value,
                            device.make<fir::AbsentOp>(value.getType()));
    }
    values.push_back(value);
  }
  return values;
}

SmallVector<Value> launch_words(Builder& host, llvm::ArrayRef<Value> grid,
                                llvm::ArrayRef<Value> block, Value shared_bytes, Value stream) {
  SmallVector<Value> words;
  for (const llvm::ArrayRef<Value> extents : {grid, block}) {
    for (size_t axis = 0; axis < 3; ++axis) {
      words.push_back(axis < extents.size() ? extents[axis] : host.word(extents.empty() ? -1 : 1));
    }
  }
  words.append({shared_bytes ? shared_bytes : host.word(0),
                stream ? host.spill(host.word(host.load(stream))) : host.null(), host.file(),
                host.line()});
  return words;
}

}  // namespace skr::cuf
