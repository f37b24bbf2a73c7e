#include "api/random_programs/program.hpp"

#include <cstdlib>
#include <iostream>
#include <utility>

namespace test {
namespace {

void trace(const std::string& text) {
  static const bool wanted = std::getenv("SKERRY_TEST_TRACE") != nullptr;
  if (wanted) {
    std::cerr << text << '\n';
  }
}

std::string spelled(std::string text, const Names& operands) {
  for (size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at)) {
    text.replace(at, 2, operands.at(static_cast<size_t>(text[at + 1] - '0')).text());
  }
  return text;
}

/// Finds the operands in a run. It holds no Name, so it keeps no handle alive.
auto finder(const Names& operands) {
  std::vector<size_t> numbers;
  for (const Name& operand : operands) {
    numbers.push_back(operand.number);
  }
  return [numbers](const Run& run) {
    Values values;
    for (const size_t number : numbers) {
      values.push_back(run.arrays.at(number));
    }
    return values;
  };
}

void require_model(const Value& array, const Grid& expected) {
  if (const testing::AssertionResult result = holds(array, expected); !result) {
    throw std::runtime_error(std::string("against the host's model, ") + result.message());
  }
}

/// NaNs match each other, since their signs and payloads are unspecified.
void require_same(const Bytes& found, const Bytes& expected, skr_dtype dtype) {
  if (found == expected) {
    return;
  }
  const auto width = static_cast<size_t>(bytes_of(dtype));
  std::vector<size_t> wrong;
  for (size_t at = 0; at < expected.size(); at += width) {
    if (!identical(load(&found.at(at), dtype), load(&expected[at], dtype))) {
      wrong.push_back(at);
    }
  }
  if (wrong.empty()) {
    return;
  }
  std::ostringstream message;
  message << wrong.size() << " of " << expected.size() / width << " elements differ, the last at "
          << wrong.back() / width;
  wrong.resize(std::min<size_t>(wrong.size(), 6));
  for (const size_t at : wrong) {
    message << "\n  element " << at / width << " is " << to_text(load(&found[at], dtype))
            << ", not " << to_text(load(&expected[at], dtype));
  }
  throw std::runtime_error(message.str());
}

}  // namespace

Run::~Run() {
  if (loan != 0) {
    EXPECT_EQ(skr_borrow_release(loan), SKR_OK);
  }
  EXPECT_EQ(skr_stream_set_current(0), SKR_OK);
}

Program::Program(uint64_t seed)
    : choices_(~seed),
      model_budget_(choices_.chance(16) ? 500'000 : 30'000),
      lingering_(choices_.one_of<uint64_t>({0, 0, 0, 1, 1, 5})),
      garbage_limit_(choices_.one_of<size_t>({7, 60, 2048, 2048})) {}

void Program::check(const std::vector<uint64_t>& seeds,
                    const std::function<void(Program&, uint64_t seed)>& write) {
  const auto tunings = default_device() == SKR_DEVICE_CPU ? std::vector{"eager"}
                                                          : std::vector{"eager", "never", "random"};
  for (const uint64_t seed : seeds) {
    const Setting tuned("tuning", "eager");
    const std::string command = how_to_repeat(seed);
    Program program(seed);
    try {
      trace("== one call at a time: " + command);
      write(program, seed);
      for (const char* tuning : tunings) {
        trace(std::string("== fused, with tuning ") + tuning + ": " + command);
        program.replay(tuning);
      }
    } catch (const std::exception& error) {
      FAIL() << program.listing() << "That last call failed "
             << (program.tuning_.empty() ? "when run alone" : "when fused, with tuning ")
             << program.tuning_ << ": " << error.what() << '\n'
             << command;
    }
  }
}

Name Program::make(const std::string& text, const Names& operands, const Call& call,
                   const Model& model) {
  Name name;
  name.program = this;
  name.number = first_run_->arrays.size();
  add({name.text() + " = " + spelled(text, operands),
       [call, find = finder(operands)](Run& run) { run.arrays.push_back(call(find(run))); }});
  name.owner = first_run_->arrays.back();
  name.dtype = name.owner.dtype();
  name.shape = name.owner.shape();
  name.writable = name.owner.info().writable != 0;
  name.positions = [shape = name.shape] { return Grid::counting(shape); };
  name.lifetime = {nullptr, [this, number = name.number, bytes = name.count() * 8](void*) {
                     drop(number, bytes);
                   }};
  lines_.back().text += "  # " + name_of(name.dtype) + " " + testing::PrintToString(name.shape);
  // A scalar stays a number, which belongs to no device.
  if (!operands.empty() || name.rank() > 0) {
    name.owner.eval();
  }
  if (model && affords(std::max(name.count(), operands.empty() ? 0 : operands[0].count()))) {
    require_model(name.owner, model(contents(operands)));
  }
  return name;
}

Name Program::view(const std::string& text, const Name& base, const Call& call,
                   const Model& model) {
  Name name = make(text, {base}, call, model);
  name.owner = base.owner;
  name.row_major = false;
  name.positions = [model, inner = base.positions] { return model({inner()}); };
  return name;
}

void Program::write(const std::string& text, const Names& operands, const Effect& effect,
                    const Model& model) {
  const Name& target = operands[0];
  std::optional<Grid> expected;
  if (model && affords(target.owner.info().count)) {
    expected = Grid::read(target.owner);
    const Numbers places = target.positions().values;
    const Numbers values = model(contents(operands)).values;
    for (size_t i = 0; i < places.size(); ++i) {
      expected->values.at(static_cast<size_t>(places[i])) = values.at(i);
    }
  }
  act(text, operands, effect);
  target.owner.eval();
  if (expected) {
    require_model(target.owner, *expected);
  }
}

void Program::act(const std::string& text, const Names& operands, const Effect& effect) {
  add({spelled(text, operands),
       [effect, find = finder(operands)](Run& run) { effect(find(run), run); }});
}

void Program::observe(const std::string& text, const Name& operand, const Reading& reading) {
  const auto first = std::make_shared<std::optional<Bytes>>();
  act(text + "  # " + testing::PrintToString(operand.shape), {operand},
      [reading, first, dtype = operand.dtype](const Values& in, Run& run) {
        if (*first) {
          require_same(reading(in, run), **first, dtype);
        } else {
          *first = reading(in, run);
        }
      });
}

void Program::remark(const std::string& text) {
  add({"# " + text, [](Run&) {}});
}

void Program::add(Line line) {
  if (!dropped_.empty()) {
    std::string text = "    release";
    for (const size_t number : dropped_) {
      text += " v" + std::to_string(number);
    }
    add({text, [numbers = std::exchange(dropped_, {})](Run& run) {
           for (const size_t number : numbers) {
             run.arrays[number] = {};
           }
         }});
  }
  trace(line.text);
  lines_.push_back(std::move(line));
  begun_ = lines_.size();
  lines_.back().perform(*first_run_);
}

void Program::replay(const std::string& tuning) {
  first_run_.reset();
  tuning_ = tuning;
  begun_ = 0;
  Run run;
  for (const Line& line : lines_) {
    trace(line.text);
    ++begun_;
    const char* any = choices_.one_of({"eager", "never", "background"});
    ok(skr_setting_set("tuning", tuning == "random" ? any : tuning.c_str()));
    line.perform(run);
  }
}

void Program::drop(size_t number, int64_t bytes) {
  first_run_->arrays[number] = {};
  if (lingering_ == 0 || !choices_.chance(lingering_)) {
    dropped_.push_back(number);
    return;
  }
  garbage_.push_back(number);
  garbage_bytes_ += bytes;
  if (garbage_.size() >= garbage_limit_ || garbage_bytes_ > int64_t{256} << 20) {
    release_garbage();
  }
}

void Program::release_garbage() {
  choices_.shuffle(garbage_);
  dropped_.insert(dropped_.end(), garbage_.begin(), garbage_.end());
  garbage_.clear();
  garbage_bytes_ = 0;
}

bool Program::affords(int64_t count) {
  if (count > model_budget_) {
    return false;
  }
  model_budget_ -= count;
  return true;
}

Grids Program::contents(const Names& names) const {
  Grids grids;
  for (const Name& name : names) {
    grids.push_back(Grid::read(first_run_->arrays[name.number]));
  }
  return grids;
}

std::string Program::listing() const {
  std::string text;
  for (size_t i = 0; i < begun_; ++i) {
    text += "  " + lines_[i].text + "\n";
  }
  return text;
}

}  // namespace test
