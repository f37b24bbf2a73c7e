#pragma once

#include <string>

#include "plan/backend.hpp"
#include "plan/fft_plan.hpp"

/// Plans in words, for skr_explain. Each text ends with a newline.
namespace skr {

std::string summary(const MapPlan& plan);
std::string summary(const StencilPlan& plan);
std::string summary(const RowsPlan& plan);
std::string summary(const ScatterPlan& plan);
std::string summary(const ReducePlan& plan);
std::string summary(const ScanPlan& plan);
std::string summary(const SortPlan& plan);
std::string summary(const RankPlan& plan);
std::string summary(const SearchPlan& plan);
std::string summary(const TallyPlan& plan);
std::string summary(const PackPlan& plan);
std::string summary(const MatmulPlan& plan);
std::string summary(const WindowPlan& plan);
std::string summary(const FftPlan& plan);

}  // namespace skr
