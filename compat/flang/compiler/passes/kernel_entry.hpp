// How a kernel's arguments travel: the host packs them into one block, and an entry unpacks them.
#pragma once

#include "builder.hpp"

namespace skr::cuf {

class KernelEntry {
 public:
  /// `symbol` is unique in the program, and `title` is for users.
  KernelEntry(std::string symbol, std::string title)
      : symbol_(std::move(symbol)), title_(std::move(title)) {}

  /// Adds an argument, and gives its position. With `copy`, what an address points to goes along,
  /// and the kernel gets the address of a copy of its own. An optional one may be absent.
  unsigned add(Value value, bool copy = false, bool optional = false);

  /// Gives the address of the block.
  Value pack(Builder& host) const;

  /// The block's members that start with the address of a variable's data.
  SmallVector<Value> addresses_in(Builder& host, Value block) const;

  /// The address of the kernel's KernelCode, which linking defines.
  Value code(Builder& host) const;

  /// Defines the entry, whose `kind` is as for mark::entry, and gives a builder inside it.
  Builder define(Builder& host, StringRef kind) const;

  /// In the entry, the arguments as they were added.
  SmallVector<Value> unpack(Builder& device) const;

 private:
  struct Argument {
    Value value;
    bool copy;
    bool optional;
  };

  mlir::TupleType block_type(Builder& builder) const;

  std::string symbol_;
  std::string title_;
  SmallVector<Argument> arguments_;
};

/// The words of a Launch. An extent or `shared_bytes` that isn't given is null.
SmallVector<Value> launch_words(Builder& host, llvm::ArrayRef<Value> grid,
                                llvm::ArrayRef<Value> block, Value shared_bytes, Value stream);

}  // namespace skr::cuf
