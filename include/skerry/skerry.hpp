// Skerry for C++17: value types, operators and exceptions over the C ABI, whose headers give each
// call's contract. Include this header, not those under cpp/, and link with -lskerry.
//
// A failed call throws skerry::Error. Destructors never throw. Nothing in skerry::detail is public.
#ifndef SKERRY_SKERRY_HPP
#define SKERRY_SKERRY_HPP

#include "skerry/cpp/array.hpp"
#include "skerry/cpp/convolve.hpp"
#include "skerry/cpp/core.hpp"
#include "skerry/cpp/create.hpp"
#include "skerry/cpp/device.hpp"
#include "skerry/cpp/dtype.hpp"
#include "skerry/cpp/exchange.hpp"
#include "skerry/cpp/explain.hpp"
#include "skerry/cpp/fft.hpp"
#include "skerry/cpp/join.hpp"
#include "skerry/cpp/linalg.hpp"
#include "skerry/cpp/memory.hpp"
#include "skerry/cpp/module.hpp"
#include "skerry/cpp/morphology.hpp"
#include "skerry/cpp/ops.hpp"
#include "skerry/cpp/print.hpp"
#include "skerry/cpp/promotion.hpp"
#include "skerry/cpp/reduce.hpp"
#include "skerry/cpp/regions.hpp"
#include "skerry/cpp/resample.hpp"
#include "skerry/cpp/select.hpp"
#include "skerry/cpp/shape.hpp"
#include "skerry/cpp/statistics.hpp"
#include "skerry/cpp/subarray.hpp"

#endif
