// Copies of device data, for as long as one statement of host code needs them.
#include <memory>

#include "data/copy.hpp"
#include "data/descriptor.hpp"
#include "device.hpp"
#include "entry_points.hpp"
#include "failure.hpp"

using namespace skr::cuf;

namespace {

struct Loan {
  Statement statement;
  Section original;
  Staging copy;
  bool is_written;
};

}  // namespace

void* skr_cuf_borrow(CFI_cdesc_t* data, int how, const char* file, int line) {
  std::unique_ptr<Loan> loan;
  const Statement statement{file, line};
  statement.run([&] {
    if (data->base_addr == nullptr) {
      return;
    }
    if (data->rank > 0 && dimensions(*data).back().extent < 0) {
      throw Failure("Host code can't use all of an assumed-size device array: use a section");
    }
    const Section original = Section::of(*data, true);
    const bool stays = (how & StaysOnDevice) != 0;
    if (original.bytes() == 0 || (stays && original.is_contiguous())) {
      return;
    }
    if (!stays && original.on_host()) {
      wait_for_noted_work();
      return;
    }
    loan.reset(new Loan{statement, original,
                        Staging(original, stays ? original.device : SKR_DEVICE_DEFAULT),
                        (how & Writes) != 0});
    const Section& packed = loan->copy.section();
    if ((how & Reads) != 0) {
      copy(packed, original);
    }
    data->base_addr = packed.first;
    for (int axis = 0; axis < packed.rank; ++axis) {
      dimensions(*data)[axis].sm = packed.strides[axis];
    }
  });
  return loan.release();
}

void skr_cuf_give_back(void* handle) {
  const std::unique_ptr<Loan> loan(static_cast<Loan*>(handle));
  if (loan != nullptr) {
    loan->statement.run([&] {
      if (loan->is_written) {
        copy(loan->original, loan->copy.section());
      }
      wait_before_freeing();
    });
  }
}

void skr_cuf_wait() { Statement{}.run(wait_for_noted_work); }
