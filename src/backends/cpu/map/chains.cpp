#include "backends/cpu/map/chains.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "plan/readers.hpp"

namespace skr::cpu {
namespace {

/// What a step does to a running value that is its argument number `running`.
std::optional<Link::Kind> kind_of(const Step& step, size_t running) {
  if (step.kind != Step::Kind::Apply || !is_float(step.working)) {
    return std::nullopt;
  }
  switch (step.op) {
    case Op::add: return Link::Kind::Add;
    case Op::multiply: return Link::Kind::Multiply;
    case Op::subtract: return running == 0 ? Link::Kind::Subtract : Link::Kind::SubtractFrom;
    case Op::divide: return running == 0 ? Link::Kind::Divide : Link::Kind::DivideInto;
    default: return std::nullopt;
  }
}

}  // namespace

Chains::Chains(const Expression& expression, std::span<const uint16_t> results)
    : ends_(expression.steps.size()), starts_(ends_.size() + 1) {
  const auto& steps = expression.steps;
  std::vector<int> readers = count_readers(expression);
  for (const uint16_t result : results) {
    ++readers[result];
  }
  // The argument that is the running value. The later one leaves the fewest values waiting.
  const auto running_of = [&](const Step& step) -> std::optional<size_t> {
    const size_t later = step.arguments[1] > step.arguments[0] ? 1 : 0;
    for (const size_t k : {later, 1 - later}) {
      const Step& source = steps[step.arguments[k]];
      if (readers[step.arguments[k]] == 1 && source.box == step.box && kind_of(source, 0)) {
        return k;
      }
    }
    return std::nullopt;
  };
  std::iota(ends_.begin(), ends_.end(), size_t{0});
  for (size_t i = steps.size(); i-- > 0;) {
    if (const auto running = kind_of(steps[i], 0) ? running_of(steps[i]) : std::nullopt) {
      ends_[steps[i].arguments[*running]] = ends_[i];
    }
  }
  const auto add_link = [&](Link::Kind kind, size_t step, size_t argument) {
    links_.push_back(
        {kind, static_cast<uint8_t>(argument), static_cast<uint16_t>(step),
         steps[steps[step].arguments[argument]].kind == Step::Kind::Scalar ? 0 : SIZE_MAX});
  };
  for (size_t end = 0; end < steps.size(); starts_[++end] = links_.size()) {
    if (is_absorbed(end) || !kind_of(steps[end], 0)) {
      continue;
    }
    for (size_t i = end;;) {
      const std::optional<size_t> running = running_of(steps[i]);
      const size_t k = running.value_or(0);
      add_link(kind_of(steps[i], k).value_or(Link::Kind::Add), i, 1 - k);
      if (!running) {
        add_link(Link::Kind::Add, i, 0);
        break;
      }
      i = steps[i].arguments[k];
    }
    std::reverse(links_.begin() + static_cast<ptrdiff_t>(starts_[end]), links_.end());
  }
  for (const Link& link : links_) {
    --readers[steps[link.step].arguments[link.argument]];
  }
  other_readers_ = std::move(readers);
}

}  // namespace skr::cpu
