#pragma once

#include <span>

#include "graph/pass.hpp"
#include "schedule/fuser.hpp"

namespace skr {

/// Gives the node memory that holds its value, unless it has some, on the current stream. `reason`
/// tells `explain` why, if it isn't that the values are wanted.
void evaluate(const NodePtr& node, const char* reason = nullptr);

/// The same for work that nobody asked for yet. False if it failed, which the next use will report.
bool try_to_evaluate(const NodePtr& node, const char* reason = nullptr) noexcept;

/// As `evaluate`, in a pass with the node's companions.
void evaluate_in_company(const NodePtr& node);

/// Evaluates them all, or for a guess as much of the graph under them as fits one pass. Returns the
/// last pass's Decision::capacity.
int evaluate_all(Obstacles goal);

/// The passes that evaluate_in_company would run now, as text.
std::string explain(const NodePtr& node);

/// Evaluates, declares and locates.
std::byte* read(Pass& pass, const Source& source, Backend& where);
inline std::byte* read(Pass& pass, const Source& source) {
  return read(pass, source, pass.backend());
}

/// The same, but a pending plain copy stays pending, and what it copies is read in its place.
std::byte* read_original(Pass& pass, const Source& source);

/// The source, or a pending copy of it if it is a small part of a pending node.
Source narrowed(const Source& source);

/// An expression that is ready for the caller's plan, and the steps that hold the values asked for.
class Fused {
 public:
  /// Plans `sources` as one expression over `shape`, or over that with some axes split. Its reads
  /// are declared in `pass` and located, after any passes that must come first.
  Fused(Pass& pass, const Dims& shape, std::span<const Source> sources,
        Job::Role role = Job::Role::Read, bool takes_riders = false);

  /// Once the plan has run, gives the riders their values.
  void publish();

  Expression expression;
  SmallVector<uint16_t, 2> values;

 private:
  SmallVector<NodePtr, 2> riders_;
  SmallVector<std::shared_ptr<Buffer>, 2> buffers_;
};

}  // namespace skr
