// A program that runs twice. While it is being written, each call runs alone and is evaluated, and
// calls that move data are checked against the host. Then the same calls run with nothing between
// them, free to fuse, and each read must give the same bits. On a GPU they do so three times:
// with tuned kernels, with the general kernel, and switching at random.
//
// SKERRY_TEST_TRACE=1 prints each call before it runs, for a program that crashes or hangs.
#pragma once

#include <optional>

#include "api/random_programs/choices.hpp"

namespace test {

class Program;

/// What one run of a program holds.
struct Run {
  Run() = default;
  Run(const Run&) = delete;
  ~Run();

  std::vector<Value> arrays;
  std::array<std::optional<Stream>, 2> streams;
  skr_stream current = 0;
  skr_borrow loan = 0;
  void* lent = nullptr;
};

/// An array of a program. When its last copy ends, the handle is released or becomes garbage.
struct Name {
  Program* program = nullptr;
  size_t number = 0;
  skr_dtype dtype = SKR_F64;
  Shape shape;
  bool writable = false;
  bool row_major = true;            ///< all of its owner, in order
  Value owner;                      ///< the first run's array that this is a view of, or this one
  std::function<Grid()> positions;  ///< of each element, in the owner
  std::shared_ptr<void> lifetime;

  size_t rank() const { return shape.size(); }
  int64_t count() const { return count_of(shape); }
  std::string text() const { return "v" + std::to_string(number); }
};

using Names = std::vector<Name>;
using Values = std::vector<Value>;
using Grids = std::vector<Grid>;

class Program {
 public:
  using Call = std::function<Value(const Values& operands)>;
  using Model = std::function<Grid(const Grids& operands)>;
  using Effect = std::function<void(const Values& operands, Run& run)>;
  using Reading = std::function<Bytes(const Values& operands, Run& run)>;

  /// Runs the program that `write` makes of each seed, and reports the first that fails.
  static void check(const std::vector<uint64_t>& seeds,
                    const std::function<void(Program&, uint64_t seed)>& write);

  // In each `text`, $0, $1... stand for the operands.

  /// Adds a call that makes an array. `model`, if there is one, makes the same on the host.
  Name make(const std::string& text, const Names& operands, const Call& call,
            const Model& model = {});
  /// Adds a call that makes a view. `model` picks the same elements on the host.
  Name view(const std::string& text, const Name& base, const Call& call, const Model& model);
  /// Adds a call that writes to its first operand. `model` gives that one's new elements.
  void write(const std::string& text, const Names& operands, const Effect& effect,
             const Model& model = {});
  void act(const std::string& text, const Names& operands, const Effect& effect);
  /// Adds a call that gives elements of its operand's type, on which the two runs must agree.
  void observe(const std::string& text, const Name& operand, const Reading& reading);
  void remark(const std::string& text);

 private:
  struct Line {
    std::string text;
    std::function<void(Run&)> perform;
  };

  explicit Program(uint64_t seed);

  void add(Line line);
  void replay(const std::string& tuning);
  void drop(size_t number, int64_t bytes);
  void release_garbage();
  /// Whether the host still has time for a model of so many elements.
  bool affords(int64_t count);
  Grids contents(const Names& names) const;
  std::string listing() const;

  Choices choices_;
  int64_t model_budget_;
  uint64_t lingering_;    ///< one handle in this many becomes garbage, or for 0 none does
  size_t garbage_limit_;  ///< how many make a collection
  std::vector<size_t> garbage_;
  int64_t garbage_bytes_ = 0;
  std::vector<size_t> dropped_;  ///< to be released before the next call
  std::vector<Line> lines_;
  size_t begun_ = 0;    ///< how many lines the current run has come to
  std::string tuning_;  ///< empty in the first run
  std::unique_ptr<Run> first_run_ = std::make_unique<Run>();
};

}  // namespace test
