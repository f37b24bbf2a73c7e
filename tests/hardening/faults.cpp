#include "hardening/faults.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "hardening/stand_in/stand_in.hpp"

namespace hardening::faults {
namespace {

Plan planned{Source::Host, -1, false};
std::atomic<bool> in_call = false;
std::atomic<bool> failing = false;
std::atomic<int64_t> counted = 0;
std::atomic<int64_t> mapped_bytes = 0;

std::mutex mutex;
std::unordered_map<uintptr_t, size_t>* blocks = nullptr;
thread_local bool tracking = false;  // the table's own blocks aren't tracked

uint64_t hash_of_callers() {
  std::array<void*, 10> callers{};
  backtrace(callers.data(), callers.size());
  return std::hash<std::string_view>()({reinterpret_cast<char*>(callers.data()), sizeof callers});
}

bool fails(Source source) {
  if (!in_call || source != planned.source) {
    return false;
  }
  const int64_t request = counted++;
  if (request < std::ssize(planned.sites)) {
    planned.sites[static_cast<size_t>(request)] = hash_of_callers();
  }
  const bool strikes = request == planned.request;
  if (strikes && planned.lasting) {
    failing = true;
  }
  return strikes || failing;
}

template <class Change>
void track(const Change& change) {
  if (blocks != nullptr && !tracking) {
    const std::scoped_lock lock(mutex);
    tracking = true;
    change();
    tracking = false;
  }
}

void* allocate(size_t bytes, size_t alignment) {
  const bool is_skerrys = in_call && !tracking && !stand_in::is_working();
  void* block = nullptr;
  if ((is_skerrys && fails(Source::Host)) || posix_memalign(&block, alignment, bytes) != 0) {
    throw std::bad_alloc();
  }
  if (is_skerrys) {
    std::memset(block, 0, bytes);  // or an old pointer in it could hide a leak
    track([&] { blocks->emplace(reinterpret_cast<uintptr_t>(block), bytes); });
  }
  return block;
}

void release(void* block) {
  track([&] { blocks->erase(reinterpret_cast<uintptr_t>(block)); });
  std::free(block);
}

/// Skerry's, and those of the libraries that keep blocks for it.
std::vector<std::span<const uintptr_t>> static_data() {
  std::vector<std::span<const uintptr_t>> found;
  const auto add = [](dl_phdr_info* library, size_t, void* list) {
    for (const auto& part : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      if (part.p_type == PT_LOAD && (part.p_flags & PF_W) != 0 &&
          std::strstr(library->dlpi_name, "san.so") == nullptr) {
        const uintptr_t start = (library->dlpi_addr + part.p_vaddr + 7) / 8 * 8;
        static_cast<decltype(found)*>(list)->emplace_back(reinterpret_cast<uintptr_t*>(start),
                                                          part.p_memsz / 8);
      }
    }
    return 0;
  };
  dl_iterate_phdr(add, &found);
  return found;
}

struct Candidate {
  uintptr_t address;
  size_t bytes;
  const char* name;
  bool has_pointers;
  bool reached = false;
};

[[gnu::no_sanitize_address]] void mark_reachable(std::vector<Candidate>& candidates) {
  std::ranges::sort(candidates, {}, &Candidate::address);
  for (auto pending = static_data(); !pending.empty();) {
    const std::span<const uintptr_t> words = pending.back();
    pending.pop_back();
    for (size_t i = 0; i < words.size(); ++i) {
      const uintptr_t word = words.data()[i];
      if (word == 0) {
        continue;
      }
      const auto after = std::ranges::upper_bound(candidates, word, {}, &Candidate::address);
      if (after == candidates.begin()) {
        continue;
      }
      if (Candidate& one = after[-1]; !one.reached && word - one.address < one.bytes) {
        one.reached = true;
        pending.emplace_back(reinterpret_cast<uintptr_t*>(one.address),
                             one.has_pointers ? one.bytes / 8 : 0);
      }
    }
  }
}

/// Other libraries map memory too: OpenBLAS keeps a buffer for good.
bool is_for_pool(const void* caller) {
  Dl_info place{};
  return blocks != nullptr && dladdr(caller, &place) != 0 &&
         std::strstr(place.dli_fname, "/libskerry.so") != nullptr;
}

}  // namespace

void follow(const Plan& plan) {
  planned = plan;
  blocks = new std::unordered_map<uintptr_t, size_t>();
  stand_in::set_failures([] { return fails(Source::Driver); });
}

int64_t requests() { return counted; }
bool has_struck() { return planned.request >= 0 && counted > planned.request; }

void begin_call() { in_call = true; }

void end_call() {
  in_call = false;
  failing = false;
}

std::string leaks() {
  std::vector<Candidate> candidates;
  track([&] {
    for (const auto& [address, bytes] : *blocks) {
      candidates.push_back({address, std::max<size_t>(bytes, 1), "a heap block", true});
    }
  });
  for (const stand_in::Object& object : stand_in::live_objects()) {
    candidates.push_back(
        {reinterpret_cast<uintptr_t>(object.address), object.bytes, "a driver object", false});
  }
  mark_reachable(candidates);
  std::string text;
  for (const Candidate& one : candidates) {
    text += one.reached ? "" : one.name + (" of " + std::to_string(one.bytes) + " bytes; ");
  }
  if (mapped_bytes != 0 || stand_in_live_memory() != 0) {
    text += std::to_string(mapped_bytes) + " bytes of the system's and " +
            std::to_string(stand_in_live_memory()) + " of the driver's";
  }
  return text;
}

}  // namespace hardening::faults

using namespace hardening::faults;

// The other forms call these, except in a sanitizer's run-time library.
void* operator new(size_t bytes) { return allocate(bytes, alignof(std::max_align_t)); }
void* operator new(size_t bytes, std::align_val_t alignment) {
  return allocate(bytes, std::max(static_cast<size_t>(alignment), sizeof(void*)));
}
void* operator new[](size_t bytes) { return operator new(bytes); }
void* operator new[](size_t bytes, std::align_val_t alignment) {
  return operator new(bytes, alignment);
}
void* operator new(size_t bytes, const std::nothrow_t&) noexcept {
  try {
    return operator new(bytes);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, size_t) noexcept { release(block); }
void operator delete(void* block, std::align_val_t) noexcept { release(block); }
void operator delete(void* block, size_t, std::align_val_t) noexcept { release(block); }
void operator delete[](void* block) noexcept { release(block); }
void operator delete[](void* block, size_t) noexcept { release(block); }
void operator delete[](void* block, std::align_val_t) noexcept { release(block); }
void operator delete[](void* block, size_t, std::align_val_t) noexcept { release(block); }

extern "C" void* mmap(void* address, size_t bytes, int protection, int flags, int file,
                      off_t offset) noexcept {
  const bool counts = is_for_pool(__builtin_return_address(0));
  if (counts && fails(Source::Host)) {
    errno = ENOMEM;
    return MAP_FAILED;
  }
  mapped_bytes += counts ? static_cast<int64_t>(bytes) : 0;
  return reinterpret_cast<void*>(
      syscall(SYS_mmap, address, bytes, protection, flags, file, offset));
}

extern "C" int munmap(void* address, size_t bytes) noexcept {
  mapped_bytes -= is_for_pool(__builtin_return_address(0)) ? static_cast<int64_t>(bytes) : 0;
  return static_cast<int>(syscall(SYS_munmap, address, bytes));
}
