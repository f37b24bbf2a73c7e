#include "schedule/explain.hpp"

#include "api/objects.hpp"
#include "base/trace.hpp"

using namespace skr;
using namespace skr::api;

skr_status skr_explain(skr_array array, const char** text) {
  return guarded([&] {
    const char*& result = required(text, "text");
    result = keep_text(explain(Arrays::get(array)));
  });
}

skr_status skr_explain_begin() { return guarded(trace::begin); }

skr_status skr_explain_end(const char** text) {
  return guarded([&] {
    const char*& result = required(text, "text");
    keep_text({});  // whatever that allocates comes before the listing is given up
    result = keep_text(trace::end());
  });
}
