// The array statements that flang leaves to its runtime. Elements are copied as bytes, and
// deep_copies.cpp keeps any others from here.
#include "descriptor.hpp"

using namespace skr::cuf;
using namespace skr::cuf::device;

namespace {

char* temporary(Word bytes, const char* file, int line) {
  void* room = malloc(bytes > 0 ? bytes : 1);
  if (room == nullptr) {
    skr_device_fail("the device's heap has no room for a temporary array", file, line);
  }
  return static_cast<char*>(room);
}

/// Gives `array` contiguous memory, in the shape of `model`.
void allocate_like(Descriptor& array, const Descriptor& model, const char* file, int line) {
  Word stride = array.element_bytes;
  for (int axis = 0; axis < model.rank; ++axis) {
    array.axes[axis] = {model.axes[axis].lower_bound, model.axes[axis].extent, stride};
    stride *= model.axes[axis].extent;
  }
  const Word bytes = model.count() * array.element_bytes;
  array.base = !is_gpu && array.prefers_managed()
                   ? static_cast<char*>(skr_cuf_allocate_managed(bytes, file, line))
                   : temporary(bytes, file, line);
}

/// A longer target is a string, and is padded.
void copy_element(char* target, Word bytes, const char* source, Word source_bytes) {
  __builtin_memcpy(target, source, bytes < source_bytes ? bytes : source_bytes);
  for (Word i = source_bytes; i < bytes; ++i) {
    target[i] = ' ';
  }
}

void copy_elements(const Descriptor& target, const Descriptor& source) {
  for (Word i = 0, count = target.count(); i < count; ++i) {
    copy_element(target.at(i), target.element_bytes, source.at(i), source.element_bytes);
  }
}

bool needs_allocating(const Descriptor& target, const Descriptor& source) {
  bool differs = target.base == nullptr;
  for (int axis = 0; axis < source.rank; ++axis) {
    differs |= target.axes[axis].extent != source.axes[axis].extent;
  }
  return target.attribute == Descriptor::Allocatable && differs;
}

void transfer(Descriptor& result, const Descriptor& source, const Descriptor& mold, int rank,
              Word count, const char* file, int line) {
  const Word bytes = count * mold.element_bytes;
  result.element_bytes = mold.element_bytes;
  result.base = temporary(bytes, file, line);
  if (rank > 0) {
    result.axes[0] = {1, count, mold.element_bytes};
  }
  const Word each = source.element_bytes;
  for (Word i = 0, elements = source.count(); i < elements && i * each < bytes; ++i) {
    __builtin_memcpy(result.base + i * each, source.at(i),
                     bytes - i * each < each ? bytes - i * each : each);
  }
}

/// An array constructor's value so far. flang provides the room for this.
struct Construction {
  Descriptor* array;
  Word count;
  Word capacity;  ///< if it has to grow, and otherwise -1

  char* append() {
    const Word each = array->element_bytes;
    if (count == capacity) {
      capacity = 2 * capacity + 4;
      char* larger = temporary(capacity * each, nullptr, 0);
      __builtin_memcpy(larger, array->base, count * each);
      free(array->base);
      array->base = larger;
    }
    if (capacity >= 0) {
      array->axes[0] = {1, count + 1, each};
    }
    return array->base + count++ * each;
  }
};

/// The largest magnitude is taken out first, so that no square overflows.
template <class Real>
Real norm(const Descriptor& array) {
  double largest = 0;
  for (Word i = 0, count = array.count(); sizeof(Real) == 8 && i < count; ++i) {
    largest = __builtin_fmax(largest, __builtin_fabs(*reinterpret_cast<const Real*>(array.at(i))));
  }
  const double scale = largest > 0x1p500                         ? 0x1p-600
                       : sizeof(Real) == 8 && largest < 0x1p-500 ? 0x1p600
                                                                 : 1;
  double sum = 0;
  for (Word i = 0, count = array.count(); i < count; ++i) {
    const double x = *reinterpret_cast<const Real*>(array.at(i)) * scale;
    sum += x * x;
  }
  return Real(__builtin_sqrt(sum) / scale);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
// The two may overlap, so the value is read whole first.
SKR_DEVICE void _FortranAAssign(Descriptor& target, const Descriptor& source, const char* file,
                                int line) {
  const Word bytes = source.element_bytes;
  char* value = temporary(source.count() * bytes, file, line);
  for (Word i = 0, count = source.count(); i < count; ++i) {
    __builtin_memcpy(value + i * bytes, source.at(i), bytes);
  }
  if (needs_allocating(target, source)) {
    free(target.base);
    allocate_like(target, source, file, line);
  }
  for (Word i = 0, count = target.count(); i < count; ++i) {
    copy_element(target.at(i), target.element_bytes, value + (source.rank > 0 ? i * bytes : 0),
                 bytes);
  }
  free(value);
}

SKR_DEVICE void _FortranAAssignTemporary(Descriptor& target, const Descriptor& source,
                                         const char* file, int line) {
  if (needs_allocating(target, source)) {
    allocate_like(target, source, file, line);
  }
  copy_elements(target, source);
}

SKR_DEVICE void _FortranAShallowCopyDirect(const Descriptor& target, const Descriptor& source,
                                           const char*, int) {
  copy_elements(target, source);
}

SKR_DEVICE void _FortranACopyInAssign(Descriptor& packed, const Descriptor& section,
                                      const char* file, int line) {
  __builtin_memcpy(&packed, &section, __builtin_offsetof(Descriptor, axes));
  allocate_like(packed, section, file, line);
  copy_elements(packed, section);
}

SKR_DEVICE void _FortranACopyOutAssign(const Descriptor* section, Descriptor& packed, const char*,
                                       int) {
  if (section != nullptr) {
    copy_elements(*section, packed);
  }
  free(packed.base);
}

SKR_DEVICE void _FortranATransferSize(Descriptor& result, const Descriptor& source,
                                      const Descriptor& mold, const char* file, int line,
                                      Word count) {
  transfer(result, source, mold, 1, count, file, line);
}

SKR_DEVICE void _FortranATransfer(Descriptor& result, const Descriptor& source,
                                  const Descriptor& mold, const char* file, int line) {
  const Word bytes = source.count() * source.element_bytes;
  transfer(result, source, mold, mold.rank > 0 ? 1 : 0,
           mold.rank > 0 ? (bytes + mold.element_bytes - 1) / mold.element_bytes : 1, file, line);
}

SKR_DEVICE void _FortranAInitArrayConstructorVector(Construction& value, Descriptor& array,
                                                    bool takes_length, const char* file, int line) {
  if (takes_length) {
    skr_device_fail("in device code, a constructor of strings must state their length", file, line);
  }
  value = {&array, 0, array.base == nullptr ? 0 : -1};
}

SKR_DEVICE void _FortranAPushArrayConstructorValue(Construction& value, const Descriptor& part) {
  for (Word i = 0, count = part.count(); i < count; ++i) {
    copy_element(value.append(), value.array->element_bytes, part.at(i), part.element_bytes);
  }
}

SKR_DEVICE void _FortranAPushArrayConstructorSimpleScalar(Construction& value,
                                                          const char* element) {
  __builtin_memcpy(value.append(), element, value.array->element_bytes);
}

// This is how a Cray pointee is reached.
SKR_DEVICE void _FortranAPointerAssociateScalar(Descriptor& pointer, char* target) {
  pointer.base = target;
}

SKR_DEVICE bool _FortranAIsContiguous(const Descriptor& array) {
  Word stride = array.element_bytes;
  bool is_contiguous = true;
  for (int axis = 0; axis < array.rank; ++axis) {
    is_contiguous &= array.axes[axis].extent == 1 || array.axes[axis].stride == stride;
    stride *= array.axes[axis].extent;
  }
  return is_contiguous || stride == 0;
}

SKR_DEVICE float _FortranANorm2_4(const Descriptor& array, const char*, int, int) {
  return norm<float>(array);
}
SKR_DEVICE double _FortranANorm2_8(const Descriptor& array, const char*, int, int) {
  return norm<double>(array);
}
// NOLINTEND(bugprone-reserved-identifier)
