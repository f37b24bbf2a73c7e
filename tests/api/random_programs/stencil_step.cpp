#include "api/random_programs/stencil_step.hpp"

#include <map>
#include <utility>

#include "api/random_programs/mixer.hpp"
#include "support/sliding.hpp"

namespace test {
namespace {

class Step : Mixer {
 public:
  Step(Stencil& stencil, uint64_t seed)
      : Mixer(seed, stencil.nonlinear),
        stencil_(stencil),
        program_(*stencil.fields[0].program),
        shape_(stencil.fields[0].shape),
        boundary_(one_of(all_boundaries)) {}

  void take() {
    if (stencil_.scheme == Scheme::Staggered) {
      take_staggered();
      return;
    }
    if (stencil_.nonlinear && chance(2)) {
      const Name& field = one_of(stencil_.fields);
      shared_ = mixed(field, one_of(stencil_.fields));
    }
    Names results;
    for (size_t field = 0; field < stencil_.fields.size(); ++field) {
      results.push_back(updated(stencil_.fields[field]));
      if (stencil_.sequential) {
        publish(field, std::exchange(results.back(), {}));
      }
    }
    for (size_t field = 0; field < results.size() && !stencil_.sequential; ++field) {
      publish(field, std::exchange(results[field], {}));
    }
    if (stencil_.scheme == Scheme::Shrinking) {
      for (Name& coefficient : stencil_.coefficients) {
        coefficient = window(coefficient, Shape(shape_.size(), 0));
      }
    }
  }

 private:
  int64_t inner_extent(size_t axis) const {
    return shape_[axis] - stencil_.before[axis] - stencil_.after[axis];
  }

  /// The interior, moved by `offset`. A broadcast axis stays whole.
  Name window(const Name& array, const Shape& offset) const {
    Slices slices;
    for (size_t axis = shape_.size() - array.rank(); axis < shape_.size(); ++axis) {
      const bool spans = array.shape[slices.size()] == shape_[axis];
      slices.push_back(spans ? range(stencil_.before[axis] + offset[axis], inner_extent(axis))
                             : whole_axis);
    }
    return slice(array, slices);
  }

  Name joined_shift(const Name& array, size_t axis, int64_t offset) {
    const int64_t extent = shape_[axis];
    const int64_t cut = (offset % extent + extent) % extent;
    Names parts{slice_along(array, axis, range(cut, extent - cut)),
                slice_along(array, axis, range(0, cut))};
    if (boundary_ == SKR_BOUNDARY_FILL || boundary_ == SKR_BOUNDARY_NEAREST) {
      Name& beyond = parts[offset > 0 ? 1 : 0];
      const Name edge = boundary_ == SKR_BOUNDARY_FILL
                            ? scalar(program_, 1)
                            : slice_along(array, axis, range(offset > 0 ? extent - 1 : 0, 1));
      beyond = broadcast(edge, beyond.shape);
    }
    return concatenate(parts, axis, array.dtype);
  }

  Name neighbours(Name array, const Shape& offset) {
    if (stencil_.scheme >= Scheme::Shrinking) {
      return window(array, offset);
    }
    if (array.shape != shape_ || std::ranges::count(offset, 0) == std::ssize(offset)) {
      return array;
    }
    if (stencil_.scheme == Scheme::Pads) {
      if (!padded_.contains(array.number)) {
        padded_[array.number] =
            pad(array, stencil_.before, stencil_.after, boundary_, scalar(program_, 1));
      }
      Slices slices;
      for (size_t axis = 0; axis < shape_.size(); ++axis) {
        slices.push_back(range(stencil_.before[axis] + offset[axis], shape_[axis]));
      }
      return slice(padded_[array.number], slices);
    }
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      if (offset[axis] != 0) {
        array = stencil_.scheme == Scheme::Rolls ? roll(array, -offset[axis], axis)
                                                 : joined_shift(array, axis, offset[axis]);
      }
    }
    return array;
  }

  /// Along one axis, or diagonal.
  Shape any_offset() {
    Shape offset(shape_.size(), 0);
    const size_t chosen = bits() % shape_.size();
    const bool diagonal = chance(4);
    for (size_t axis = 0; axis < shape_.size(); ++axis) {
      const int64_t least = -stencil_.before[axis];
      const int64_t most = stencil_.after[axis];
      if (diagonal || axis == chosen) {
        offset[axis] = one_of({least, most, between(least, most)});
      }
    }
    return offset;
  }

  Name updated(const Name& field) {
    Name total = neighbours(field, chance(4) ? any_offset() : Shape(shape_.size(), 0));
    // A producer that is read at several shifts, as a flux is.
    const Name flux = chance(3) ? bounded(field) : field;
    for (int64_t left = between(1, one_of({2, 4, 4, 8})); left > 0; --left) {
      const Name source = shared_.program != nullptr && chance(4) ? shared_
                          : chance(3)                             ? one_of(stencil_.fields)
                                                                  : flux;
      Name term = neighbours(source, any_offset());
      if (!stencil_.coefficients.empty() && chance(3)) {
        const Name& whole = one_of(stencil_.coefficients);
        const Name weight = neighbours(whole, chance(3) ? any_offset() : Shape(shape_.size(), 0));
        term = is_float(term.dtype) && is_float(weight.dtype)
                   ? compute(SKR_OP_MULTIPLY, term, weight)
                   : mixed(term, weight);
      }
      total = mixed(total, term);
    }
    return bounded(total);
  }

  void end_statement(const Name& array) const {
    if (stencil_.held_back) {
      evaluate_later(array);
    }
  }

  void publish(size_t index, Name result) {
    Name& field = stencil_.fields[index];
    if (!stencil_.assigns()) {
      field = std::move(result);
      end_statement(field);
      return;
    }
    if (stencil_.scheme == Scheme::TwoBuffers) {
      std::swap(field, stencil_.spares[index]);
    } else if (stencil_.scheme == Scheme::Copies) {
      field = compute(SKR_OP_COPY, field);
    }
    if (const Name interior = window(field, Shape(shape_.size(), 0)); chance(6)) {
      compute_into(field.dtype == SKR_BOOL ? SKR_OP_BIT_XOR : SKR_OP_SUBTRACT, interior, result);
    } else {
      assign(interior, result);
    }
    result = {};
    write_boundary(field, stencil_.before, stencil_.after);
    end_statement(field);
  }

  void write_boundary(const Name& field, const Shape& before, const Shape& after) {
    const int64_t usual = between(0, 5);
    for (const int64_t which : any_order(field.rank())) {
      const auto axis = static_cast<size_t>(which);
      const int64_t inner = field.shape[axis] - before[axis] - after[axis];
      write_side(field, axis, 0, before[axis], inner, chance(4) ? between(0, 5) : usual);
      write_side(field, axis, before[axis] + inner, after[axis], -inner,
                 chance(4) ? between(0, 5) : usual);
    }
    if (chance(4)) {
      set_element(field, one_of({int64_t{0}, field.count() - 1, between(0, field.count() - 1)}), 1);
    }
    if (chance(6)) {
      const Name corner = slice(field, Slices(field.rank(), at(0)));
      Slices place;
      for (const int64_t extent : field.shape) {
        place.push_back(at(chance(2) ? extent - 1 : between(0, extent - 1)));
      }
      assign(corner, bounded(slice(field, place)));
    }
  }

  /// Writes `width` rows from `first`. Their periodic images lie `period` further on.
  void write_side(const Name& field, size_t axis, int64_t first, int64_t width, int64_t period,
                  int64_t kind) {
    if (width == 0 || kind == 0) {
      return;
    }
    const bool drops_axis = width == 1 && !chance(3);
    const auto rows = [&](int64_t start, int64_t count) {
      return slice_along(field, axis, drops_axis ? at(start) : range(start, count));
    };
    const int64_t nearest = period > 0 ? first + width : first - 1;
    const Name target = rows(first, width);
    switch (kind) {
      case 1: assign(target, scalar(program_, one_of({0.0, 1.0, 0.25}))); break;
      case 2: assign(target, rows(nearest, 1)); break;
      case 3: assign(target, bounded(rows(nearest, 1))); break;
      default: assign(target, rows(first + period, width));
    }
  }

  Name difference(const Name& array, size_t axis) {
    const int64_t count = array.shape[axis] - 1;
    const Name upper = slice_along(array, axis, range(1, count));
    return mixed(upper, slice_along(array, axis, range(0, count)));
  }

  void take_staggered() {
    Name& cells = stencil_.fields[0];
    const Name pressure = chance(2) ? bounded(cells) : cells;
    for (size_t index = 1; index < stencil_.fields.size(); ++index) {
      Name& faces = stencil_.fields[index];
      const size_t axis = staggered_axis(index, shape_.size());
      Shape walls(shape_.size(), 0);
      walls[axis] = 1;
      const Name inner = slice_along(faces, axis, range(1, shape_[axis] - 1));
      const Name result = bounded(mixed(inner, difference(pressure, axis)));
      if (shape_[axis] == 1 || chance(3)) {
        faces = pad(result, walls, walls, shape_[axis] == 1 ? SKR_BOUNDARY_FILL : boundary_,
                    scalar(program_, 1));
      } else {
        assign(inner, result);
        write_boundary(faces, walls, walls);
      }
      end_statement(faces);
    }
    Name total = cells;
    for (size_t index = 1; index < stencil_.fields.size(); ++index) {
      const Name& faces = stencil_.fields[index];
      const Name flux = chance(2) ? bounded(faces) : faces;
      total = mixed(total, difference(flux, staggered_axis(index, shape_.size())));
    }
    if (chance(2)) {
      cells = bounded(total);
    } else {
      assign(cells, bounded(total));
    }
    end_statement(cells);
  }

  Stencil& stencil_;
  Program& program_;
  Shape shape_;
  skr_boundary boundary_;
  Name shared_;  ///< a term that several fields read
  std::map<size_t, Name> padded_;
};

}  // namespace

bool Stencil::has_room() const {
  return std::ranges::all_of(all_axes(before.size()), [&](int64_t which) {
    const auto axis = static_cast<size_t>(which);
    return before[axis] + after[axis] < fields[0].shape[axis];
  });
}

size_t staggered_axis(size_t field, size_t rank) { return rank - 1 - (field - 1) % rank; }

void take_step(Stencil& stencil, uint64_t seed) { Step(stencil, seed).take(); }

}  // namespace test
