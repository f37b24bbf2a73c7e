#include "base/settings.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <mutex>

#include "base/cores.hpp"
#include "base/error.hpp"
#include "base/immortal.hpp"
#include "base/resources.hpp"

namespace skr {
namespace {

constexpr int64_t no_limit = std::numeric_limits<int64_t>::max();
constexpr int64_t bad_value = -1;
constexpr int most_threads = 1024;

int64_t parse_number(std::string_view text, int64_t least, int64_t most) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && number >= least && number <= most ? number
                                                                                        : bad_value;
}

int64_t default_threads() {
  return std::min({Cores::of_process().count(), cpu_quota().value_or(most_threads), most_threads});
}

struct Definition {
  std::string_view name;
  const char* variable;
  std::string_view expected;
  int64_t (*parse)(std::string_view);
};

enum Setting : uint8_t { Device, Threads, CacheDir, CacheLimit, MemoryLimit, WhenToTune };
constexpr std::array<std::string_view, 3> tunings{"background", "eager", "never"};
constexpr std::array<Definition, 6> definitions{{
    {"device", "SKERRY_DEVICE", "auto, cpu, cuda or cuda:N",
     [](std::string_view text) -> int64_t {
       return text.empty() || text == "auto" ? SKR_DEVICE_DEFAULT
                                             : parse_device(text).value_or(bad_value);
     }},
    {"threads", "SKERRY_THREADS", "a whole number from 1 to 1024",
     [](std::string_view text) {
       return text.empty() ? default_threads() : parse_number(text, 1, most_threads);
     }},
    {"cache_dir", "SKERRY_CACHE_DIR", "a folder", [](std::string_view) -> int64_t { return 0; }},
    {"cache_limit", "SKERRY_CACHE_LIMIT", "a whole number of bytes",
     [](std::string_view text) {
       return text.empty() ? int64_t{256} << 20 : parse_number(text, 0, no_limit - 1);
     }},
    {"memory_limit", "SKERRY_MEMORY_LIMIT", "a positive whole number of bytes",
     [](std::string_view text) {
       return text.empty() ? no_limit : parse_number(text, 1, no_limit);
     }},
    {"tuning", "SKERRY_TUNING", "background, eager or never",
     [](std::string_view text) -> int64_t {
       const auto* found = text.empty() ? tunings.begin() : std::ranges::find(tunings, text);
       return found != tunings.end() ? found - tunings.begin() : bad_value;
     }},
}};

std::string environment(const char* variable) {
  const char* value = secure_getenv(variable);
  return value != nullptr ? value : "";
}

struct Values {
  [[gnu::noinline]] Values() {
    for (size_t i = 0; i < definitions.size(); ++i) {
      texts[i] = environment(definitions[i].variable);
      numbers[i] = definitions[i].parse(texts[i]);
    }
  }

  std::mutex mutex;
  std::array<std::string, definitions.size()> texts;
  std::array<std::atomic<int64_t>, definitions.size()> numbers;
};

std::string text_of(size_t setting) {
  auto& values = immortal<Values>();
  const std::scoped_lock lock(values.mutex);
  return values.texts[setting];
}

[[noreturn, gnu::noinline]] void report_bad_value(size_t setting) {
  fail(SKR_ERROR_ARGUMENT, "{} is \"{}\", but must be {}", definitions[setting].variable,
       text_of(setting), definitions[setting].expected);
}

int64_t checked(const Values& values, size_t setting) {
  const int64_t number = values.numbers[setting].load(std::memory_order_relaxed);
  if (number == bad_value) {
    report_bad_value(setting);
  }
  return number;
}

int64_t number_of(size_t setting) { return checked(immortal<Values>(), setting); }

size_t find_setting(std::string_view name) {
  for (size_t i = 0; i < definitions.size(); ++i) {
    if (definitions[i].name == name) {
      return i;
    }
  }
  fail(SKR_ERROR_ARGUMENT,
       "there is no setting \"{}\"; there are device, threads, cache_dir, cache_limit, "
       "memory_limit and tuning",
       name);
}

}  // namespace

std::optional<skr_device> parse_device(std::string_view name) {
  if (name == "cpu") {
    return SKR_DEVICE_CPU;
  }
  if (name == "cuda") {
    return SKR_DEVICE_CUDA;
  }
  constexpr std::string_view prefix = "cuda:";
  if (name.starts_with(prefix)) {
    const int64_t ordinal = parse_number(name.substr(prefix.size()), 0, 1'000'000);
    if (ordinal != bad_value) {
      return static_cast<skr_device>(SKR_DEVICE_CUDA + ordinal);
    }
  }
  return std::nullopt;
}

std::string device_name(skr_device device) {
  if (device == SKR_DEVICE_DEFAULT) {
    return "auto";
  }
  return device == SKR_DEVICE_CPU ? "cpu" : fmt::format("cuda:{}", device - SKR_DEVICE_CUDA);
}

namespace settings {

skr_device device() { return static_cast<skr_device>(number_of(Device)); }
int threads() { return static_cast<int>(number_of(Threads)); }
int64_t cache_limit() { return number_of(CacheLimit); }
size_t memory_limit() { return static_cast<size_t>(number_of(MemoryLimit)); }
Tuning tuning() { return static_cast<Tuning>(number_of(WhenToTune)); }

std::string cache_dir() {
  if (std::string chosen = text_of(CacheDir); !chosen.empty()) {
    return chosen;
  }
  if (const std::string caches = environment("XDG_CACHE_HOME"); caches.starts_with('/')) {
    return caches + "/skerry";
  }
  const std::string home = environment("HOME");
  return home.empty() ? "" : home + "/.cache/skerry";
}

void set(std::string_view name, std::string_view value) {
  const size_t setting = find_setting(name);
  const int64_t number = definitions[setting].parse(value);
  if (number == bad_value) {
    fail(SKR_ERROR_ARGUMENT, "the {} setting can't be \"{}\": it must be {}", name, value,
         definitions[setting].expected);
  }
  auto& values = immortal<Values>();
  const std::scoped_lock lock(values.mutex);
  values.texts[setting] = value;
  values.numbers[setting] = number;
}

std::string get(std::string_view name) {
  const size_t setting = find_setting(name);
  const int64_t number = number_of(setting);
  switch (setting) {
    case Device: return device_name(device());
    case CacheDir: return cache_dir();
    case WhenToTune: return std::string(tunings[static_cast<size_t>(number)]);
    default: return number == no_limit ? "" : std::to_string(number);
  }
}

void check() {
  const Values& values = immortal<Values>();
  for (size_t setting = 0; setting < definitions.size(); ++setting) {
    checked(values, setting);
  }
}

}  // namespace settings
}  // namespace skr
