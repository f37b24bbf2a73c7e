#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "hardening/stand_in/stand_in.hpp"

namespace stand_in {
namespace {

std::mutex mutex;
std::vector<Object>& objects = *new std::vector<Object>();  // threads may outlive exit()
bool (*fails_now)() = nullptr;
thread_local bool working = false;

bool is_memory(Kind kind) { return kind <= Kind::Managed; }

auto find(void* address, Kind kind) {
  const auto found = std::ranges::find(objects, address, &Object::address);
  // One call frees both device and managed memory.
  require(found != objects.end() &&
              (found->kind == kind || (kind == Kind::Device && found->kind == Kind::Managed)),
          "an object is live");
  return found;
}

}  // namespace

Call::Call() {
  mutex.lock();
  working = true;
  constexpr int unknown_error = 999;
  status_ = fails_now != nullptr && fails_now() ? unknown_error : 0;
}

Call::~Call() {
  working = false;
  mutex.unlock();
}

std::vector<Object> live_objects() {
  if (working) {
    return objects;
  }
  const std::scoped_lock lock(mutex);
  return objects;
}

void set_failures(bool (*fails)()) { fails_now = fails; }

bool is_working() { return working; }

void require(bool holds, const char* what) {
  if (!holds) {
    std::fprintf(stderr, "The stand-in driver requires that %s.\n", what);
    std::abort();
  }
}

void* make(Kind kind, size_t bytes) {
  void* address = is_memory(kind) ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                                  : std::calloc(1, bytes);
  require(address != nullptr && address != MAP_FAILED, "the host has memory");
  return objects.emplace_back(Object{address, kind, bytes}).address;
}

void end(void* address, Kind kind) {
  const auto found = find(address, kind);
  if (is_memory(kind)) {
    munmap(address, found->bytes);
  } else {
    std::free(address);
  }
  objects.erase(found);
}

void require_live(void* address, Kind kind) { find(address, kind); }

void say(const char* line) {
  if (std::getenv("STAND_IN_GPUS") != nullptr) {
    std::puts(line);
  }
}

void run_kernel() {
  for (const Object& object : objects) {
    if (object.kind == Kind::Device) {
      madvise(object.address, object.bytes, MADV_DONTNEED);
    }
  }
}

}  // namespace stand_in

size_t stand_in_live_memory() {
  size_t bytes = 0;
  for (const stand_in::Object& object : stand_in::live_objects()) {
    bytes += stand_in::is_memory(object.kind) ? object.bytes : 0;
  }
  return bytes;
}
