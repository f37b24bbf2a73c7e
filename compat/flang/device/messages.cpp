// `print` and `stop`, under the names of flang's runtime. Their values go to a mailbox, and the
// host formats them when it next waits for the device.
#include "descriptor.hpp"

using namespace skr::cuf;
using namespace skr::cuf::device;

namespace {

/// It is flang's cookie, and holds the statement's number.
using Statement = void*;

/// Room for the bytes of a message, or null if the mailbox is full.
char* post(Statement statement, Message::Kind kind, int type, int number, Bits bytes) {
  Mailbox* mailbox = services().mailbox;
  const Bits length = sizeof(Message) + (bytes + 7) / 8 * 8;
  const Bits start =
      __scoped_atomic_fetch_add(&mailbox->used, length, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  if (start + length > Mailbox::capacity) {
    return nullptr;
  }
  auto* message = reinterpret_cast<Message*>(reinterpret_cast<char*>(mailbox + 1) + start);
  *message = {unsigned(reinterpret_cast<Size>(statement)), unsigned(bytes), kind,
              static_cast<signed char>(type), number};
  return reinterpret_cast<char*>(message + 1);
}

[[gnu::noinline]] bool post_bytes(Statement statement, Message::Kind kind, int type, int number,
                                  const void* data, Bits bytes) {
  if (char* room = post(statement, kind, type, number, bytes)) {
    __builtin_memcpy(room, data, bytes);
  }
  return true;
}

template <class T>
bool post_item(Statement statement, TypeCode type, T value) {
  return post_bytes(statement, Message::Item, type, sizeof value, &value, sizeof value);
}

Statement begin(const char* format, Size length, int unit, const char* file, int line) {
  if (unit != 6 && unit != 0) {
    skr_device_fail("device code can write only to the units * and 0", file, line);
  }
  const Size number = __scoped_atomic_add_fetch(&services().mailbox->statements, 1,
                                                __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  auto* statement = reinterpret_cast<Statement>(number);
  post_bytes(statement, Message::Begin, 0, unit, format, length);
  return statement;
}

unsigned append(unsigned used, const char* text, Size length) {
  for (Size i = 0;
       text != nullptr && i < length && text[i] != 0 && used + 1 < Mailbox::longest_last_words;
       ++i) {
    services().mailbox->last_words[used++] = text[i];
  }
  services().mailbox->last_words[used] = 0;
  return used;
}

/// The first thread to stop is the one that is heard. Its words are `text`, and then `file`.
[[noreturn, gnu::noinline]] void stop(Message::Kind kind, int number, const char* text, Size length,
                                      const char* file) {
  Mailbox* mailbox = services().mailbox;
  // The mailbox is host memory, where a GPU's exchanges needn't be atomic with its stores.
  static unsigned is_claimed = 0;
  unsigned none = 0;
  if (__scoped_atomic_compare_exchange_n(is_gpu ? &is_claimed : &mailbox->is_stopping, &none, 1,
                                         false, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                         __MEMORY_SCOPE_DEVICE)) {
    const unsigned bytes = append(0, text, length);
    append(bytes, file, ~Size{0});
    mailbox->stop = {0, bytes, kind, 0, number};
    __atomic_store_n(&mailbox->is_stopping, 2, __ATOMIC_SEQ_CST);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
  }
  // A trap ends every thread, so none may get there before the words are written.
  while (is_gpu && __atomic_load_n(&mailbox->is_stopping, __ATOMIC_ACQUIRE) != 2) {
  }
  halt();
}

template <class Real>
struct Complex {
  Real real;
  Real imaginary;
};

}  // namespace

SKR_DEVICE void skr_device_fail(const char* text, const char* file, int line) {
  stop(Message::Failure, line, text, ~Size{0}, file);
}

// NOLINTBEGIN(bugprone-reserved-identifier)
SKR_DEVICE void _FortranAReportFatalUserError(const char* text, const char* file, int line) {
  skr_device_fail(text, file, line);
}
SKR_DEVICE void _FortranAStopStatement(int code, bool is_error, bool /*quiet*/) {
  stop(is_error ? Message::ErrorStop : Message::Stop, code, nullptr, 0, nullptr);
}
SKR_DEVICE void _FortranAStopStatementText(const char* text, Size length, bool is_error,
                                           bool /*quiet*/) {
  stop(is_error ? Message::ErrorStop : Message::Stop, int(is_error), text, length, nullptr);
}

SKR_DEVICE Statement _FortranAioBeginExternalListOutput(int unit, const char* file, int line) {
  return begin(nullptr, 0, unit, file, line);
}
SKR_DEVICE Statement _FortranAioBeginExternalFormattedOutput(const char* format, Size length,
                                                             const Descriptor* in_array, int unit,
                                                             const char* file, int line) {
  if (in_array != nullptr) {
    skr_device_fail("in device code, a format must be one string", file, line);
  }
  return begin(format, length, unit, file, line);
}
SKR_DEVICE int _FortranAioEndIoStatement(Statement statement) {
  post_bytes(statement, Message::End, 0, 0, nullptr, 0);
  return 0;
}

SKR_DEVICE bool _FortranAioOutputInteger8(Statement s, signed char x) {
  return post_item(s, Int8, x);
}
SKR_DEVICE bool _FortranAioOutputInteger16(Statement s, short x) { return post_item(s, Int16, x); }
SKR_DEVICE bool _FortranAioOutputInteger32(Statement s, int x) { return post_item(s, Int32, x); }
SKR_DEVICE bool _FortranAioOutputInteger64(Statement s, Word x) { return post_item(s, Int64, x); }
SKR_DEVICE bool _FortranAioOutputReal32(Statement s, float x) { return post_item(s, Float, x); }
SKR_DEVICE bool _FortranAioOutputReal64(Statement s, double x) { return post_item(s, Double, x); }
SKR_DEVICE bool _FortranAioOutputLogical(Statement s, bool x) { return post_item(s, Bool, x); }
SKR_DEVICE bool _FortranAioOutputComplex32(Statement s, float x, float y) {
  return post_item(s, FloatComplex, Complex<float>{x, y});
}
SKR_DEVICE bool _FortranAioOutputComplex64(Statement s, double x, double y) {
  return post_item(s, DoubleComplex, Complex<double>{x, y});
}
SKR_DEVICE bool _FortranAioOutputAscii(Statement s, const char* text, Size length) {
  return post_bytes(s, Message::Item, Char, int(length), text, length);
}
SKR_DEVICE bool _FortranAioOutputDescriptor(Statement statement, const Descriptor& item) {
  const Word count = item.count();
  char* room = post(statement, Message::Item, item.type, int(item.element_bytes),
                    count * item.element_bytes);
  for (Word i = 0; room != nullptr && i < count; ++i) {
    __builtin_memcpy(room + i * item.element_bytes, item.at(i), item.element_bytes);
  }
  return true;
}
// NOLINTEND(bugprone-reserved-identifier)
