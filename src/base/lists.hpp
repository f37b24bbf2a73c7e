// When an element of a temporary in braces throws, GCC 11 doesn't destroy those before it. It does
// for a named variable and for a function's arguments, so lists of what owns something are made
// here, and structs of several such things have constructors.
#pragma once

#include <array>
#include <utility>
#include <vector>

namespace skr {

template <class... Items>
auto array_of(Items&&... items) {
  std::array all{std::forward<Items>(items)...};
  return all;
}

template <class T, class... Items>
std::vector<T> vector_of(Items&&... items) {
  std::vector<T> all;
  all.reserve(sizeof...(items));
  (all.emplace_back(std::forward<Items>(items)), ...);
  return all;
}

}  // namespace skr
