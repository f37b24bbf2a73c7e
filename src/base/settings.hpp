#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "skerry/device.h"

namespace skr {

/// When a GPU compiles a kernel for an expression. Until then the general kernel runs it.
enum class Tuning : uint8_t { Background, Eager, Never };

}  // namespace skr

/// The process's settings. Each starts from its environment variable. A variable with a bad value
/// makes that setting's getter throw until the setting is given a good one.
namespace skr::settings {

/// SKR_DEVICE_DEFAULT stands for "auto".
skr_device device();
int threads();
/// Empty where there is no home folder to default to.
std::string cache_dir();
int64_t cache_limit();
size_t memory_limit();
Tuning tuning();

void set(std::string_view name, std::string_view value);
std::string get(std::string_view name);

/// Throws for the first setting that has a bad value.
void check();

}  // namespace skr::settings

namespace skr {

/// Reads "cpu", "cuda" or "cuda:N".
std::optional<skr_device> parse_device(std::string_view name);
std::string device_name(skr_device device);

}  // namespace skr
