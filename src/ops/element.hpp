#pragma once

#include "graph/array.hpp"

/// Single elements. Where the host already holds one, using it takes no pass.
namespace skr {

struct Element {
  std::shared_ptr<Storage> storage;
  int64_t offset = 0;
};

/// `position` is row-major. Throws if it is out of range.
Element element_at(const Array& array, int64_t position);

void read_element(const Element& element, void* value);
void write_element(const Element& element, const void* value);

}  // namespace skr
