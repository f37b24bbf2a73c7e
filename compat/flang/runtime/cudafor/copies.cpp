// cudaMemcpy and its family. The direction of a copy is plain from its addresses.
#include "cuda_error.hpp"
#include "cudafor/cudafor.hpp"
#include "data/copy.hpp"
#include "data/descriptor.hpp"
#include "data/memory.hpp"
#include "device.hpp"

using namespace skr::cuf;

namespace {

/// An argument, as a single element at the start of its data.
Section start_of(const CFI_cdesc_t& argument) {
  Section start = Section::of(argument, true);
  if (is_c_address(argument) && start.on_host()) {
    void* address = *static_cast<void* const*>(argument.base_addr);
    start.element_bytes = 1;
    start = start.packed_at(address, owner_of(address, true));
  }
  if (start.first == nullptr) {
    throw Failure("an argument isn't allocated");
  }
  start.rank = 0;
  return start;
}

Section run_of(const CFI_cdesc_t& argument, int64_t element_bytes, int64_t count) {
  if (count < 0 || (argument.rank > 0 && !Section::of(argument, false).is_contiguous())) {
    throw Failure("an argument isn't contiguous, or a count is negative");
  }
  Section run = start_of(argument);
  run.element_bytes = element_bytes;
  run.rank = 1;
  run.extents[0] = count;
  run.strides[0] = element_bytes;
  return run;
}

}  // namespace

int skr_cuf_copy(const CFI_cdesc_t* target, const CFI_cdesc_t* source, int64_t count,
                 const intptr_t* stream) {
  return count == 0 ? Success : cuda_call([&] {
    const Section to = run_of(*target, start_of(*target).element_bytes, count);
    const Section from = run_of(*source, to.element_bytes, count);
    if (stream == nullptr) {
      copy(to, from);
    } else {
      check(skr_memory_copy(to.first, from.first, to.bytes(), stream_for(*stream)));
      note_work(*stream);
    }
  });
}

int skr_cuf_copy_rows(const CFI_cdesc_t* target, int64_t target_pitch, const CFI_cdesc_t* source,
                      int64_t source_pitch, int64_t width, int64_t height) {
  return cuda_call([&] {
    if (width < 0 || height < 0 || width > target_pitch || width > source_pitch) {
      return width < 0 || height < 0 ? InvalidValue : InvalidPitchValue;
    }
    const int64_t element_bytes = start_of(*target).element_bytes;
    const auto rows_of = [&](const CFI_cdesc_t& argument, int64_t pitch) {
      Section rows = start_of(argument);
      rows.element_bytes = element_bytes;
      rows.rank = 2;
      rows.extents = {width, height};
      rows.strides = {element_bytes, pitch * element_bytes};
      return rows;
    };
    copy(rows_of(*target, target_pitch), rows_of(*source, source_pitch));
    return Success;
  });
}

int skr_cuf_fill(const CFI_cdesc_t* target, const CFI_cdesc_t* value, int64_t count) {
  return count == 0 ? Success : cuda_call([&] {
    Section from = start_of(*value);
    const Section to = run_of(*target, start_of(*target).element_bytes, count);
    if (!is_c_address(*target) && (value->type != target->type || value->rank != 0)) {
      return InvalidValue;
    }
    from.element_bytes = to.element_bytes;  // an integer's first byte is its lowest
    copy(to, from);
    return Success;
  });
}

int skr_cuf_malloc(void** address, int64_t bytes, int memory) {
  return bytes < 0 ? record(InvalidValue) : cuda_call([&] {
    *address = allocate(static_cast<size_t>(bytes), kind_of_slot(static_cast<Slot>(memory)));
  });
}

int skr_cuf_free(void* address) {
  return cuda_call([&] { release(address); });
}
