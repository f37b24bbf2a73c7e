// flang's runtime formats each statement into a string, since the program may be in the middle of a
// `print` of its own.
#include "kernels/messages.hpp"

#include <atomic>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "data/memory.hpp"
#include "flang_runtime.hpp"
#include "kernels/cpu_grid.hpp"

namespace skr::cuf {
namespace {

constexpr int standard_output = 6;

std::atomic<Mailbox*> opened[2];
std::atomic<bool> are_due = false;

char* bytes_of(const Message& message) {
  return const_cast<char*>(reinterpret_cast<const char*>(&message + 1));
}

struct Vector {
  Vector(void* base, CFI_type_t type, size_t element_bytes, size_t count) {
    descriptor = {base, element_bytes, CFI_VERSION, 1, type, CFI_attribute_other, 0, {}};
    get()->dim[0] = {1, static_cast<CFI_index_t>(count), static_cast<CFI_index_t>(element_bytes)};
  }
  CFI_cdesc_t* get() { return &descriptor; }

  CFI_cdesc_t descriptor{};  // which has room for one dimension
};

/// Gives false if the lines are too few or too short. Those that aren't written stay as zeros.
bool format_into(std::string& lines, size_t width, const std::vector<const Message*>& parts) {
  Vector unit(lines.data(), CFI_type_char, width, lines.size() / width);
  const Message& begin = *parts.front();
  void* statement =
      begin.bytes == 0
          ? _FortranAioBeginInternalArrayListOutput(unit.get(), nullptr, 0, nullptr, 0)
          : _FortranAioBeginInternalArrayFormattedOutput(unit.get(), bytes_of(begin), begin.bytes,
                                                         nullptr, nullptr, 0, nullptr, 0);
  _FortranAioEnableHandlers(statement, true, false, false, false, false);
  for (const Message* item : parts) {
    if (item->kind == Message::Item) {
      const auto each = static_cast<size_t>(item->number);
      Vector values(bytes_of(*item), item->type, each, each > 0 ? item->bytes / each : 1);
      _FortranAioOutputDescriptor(statement, values.get());
    }
  }
  return _FortranAioEndIoStatement(statement) == 0;
}

void print(const std::vector<const Message*>& parts) {
  size_t bytes = 0;
  for (const Message* part : parts) {
    bytes += part->bytes + sizeof(Message);
  }
  const bool is_listed = parts.front()->bytes == 0;
  std::FILE* file = parts.front()->number == standard_output ? stdout : stderr;
  for (const size_t room : {size_t{1}, size_t{16}}) {
    const size_t width = is_listed ? 80 : 256 * room + 8 * bytes;
    std::string lines(width * (is_listed ? room * bytes / 8
                                         : std::min<size_t>(room * room * 4 + bytes / 4,
                                                            (256 << 20) / width + 1)),
                      '\0');
    if (format_into(lines, width, parts)) {
      for (size_t start = 0; start < lines.size() && lines[start] != '\0'; start += width) {
        const std::string_view line = std::string_view(lines).substr(start, width);
        std::fwrite(line.data(), 1, line.find_last_not_of(' ') + 1, file);
        std::fputc('\n', file);
      }
      return;
    }
  }
  std::fputs("CUDA Fortran: a kernel printed values that don't suit their format\n", stderr);
}

void print_all(Mailbox& box) {
  char* const first = reinterpret_cast<char*>(&box + 1);
  const Bits used = std::min(box.used, Mailbox::capacity);
  std::map<unsigned, std::vector<const Message*>> statements;
  for (Bits at = 0; at + sizeof(Message) <= used;) {
    const auto* message = reinterpret_cast<const Message*>(first + at);
    if (message->kind == Message::None) {
      break;
    }
    statements[message->statement].push_back(message);
    at += sizeof(Message) + (message->bytes + 7ULL) / 8 * 8;
  }
  unsigned lost = box.statements;
  for (const auto& [number, parts] : statements) {
    if (parts.back()->kind == Message::End) {
      print(parts);
      --lost;
    }
  }
  std::fflush(stdout);
  if (box.used > Mailbox::capacity) {
    std::fprintf(stderr,
                 "CUDA Fortran: %u print statements of kernels were lost, since they passed %d MiB "
                 "before the program waited for them\n",
                 lost, static_cast<int>(Mailbox::capacity >> 20));
  }
  std::memset(first, 0, used);
  box.used = box.statements = 0;
}

[[noreturn]] void stop(const Message& message, const char* words) {
  const std::string text(words, message.bytes);
  if (message.kind == Message::Failure) {
    Statement{words + message.bytes, message.number}.report(CFI_INVALID_DESCRIPTOR, text.c_str());
  }
  if (!text.empty()) {
    _FortranAStopStatementText(text.data(), text.size(), message.kind == Message::ErrorStop, false);
  }
  _FortranAStopStatement(message.number, message.kind == Message::ErrorStop, false);
}

}  // namespace

// Only a program that prints from a kernel pays for all of it.
Mailbox& mailbox(bool for_printing) {
  const auto make = [](size_t capacity) {
    const int64_t legacy_stream = 0;
    void* room = allocate(sizeof(Mailbox) + capacity, SKR_MEMORY_PINNED, &legacy_stream);
    return static_cast<Mailbox*>(std::memset(room, 0, sizeof(Mailbox) + capacity));
  };
  if (for_printing) {
    static Mailbox* const large = opened[1] = make(Mailbox::capacity);
    return *large;
  }
  static Mailbox* const small = opened[0] = make(0);
  return *small;
}

void expect_messages() {
  are_due = true;
  if (!is_in_kernel()) {
    _FortranAioEndIoStatement(_FortranAioBeginFlush(standard_output, nullptr, 0));
  }
}

bool messages_are_due() { return are_due; }

void deliver_messages() {
  static std::mutex printing;
  if (are_due.load() && are_due.exchange(false)) {
    const std::scoped_lock lock(printing);
    print_all(*opened[1]);
  }
  for (Mailbox* box : opened) {
    if (box != nullptr && box->is_stopping == 2) {
      box->is_stopping = 3;  // so that waiting at exit doesn't stop again
      stop(box->stop, box->last_words);
    }
  }
}

}  // namespace skr::cuf
