#include "api/objects.hpp"
#include "base/trace.hpp"
#include "schedule/evaluate.hpp"

using namespace skr;
using namespace skr::api;

skr_status skr_explain(skr_array array, const char** text) {
  return guarded([&] {
    const char*& result = required(text, "text");
    result = keep_text(explain(Arrays::get(array).storage->node()));
  });
}

skr_status skr_explain_begin() {
  return guarded([] {
    send_held();
    trace::begin();
  });
}

skr_status skr_explain_end(const char** text) {
  return guarded([&] {
    const char*& result = required(text, "text");
    send_held();
    keep_text({});  // whatever that allocates comes before the listing is given up
    result = keep_text(trace::end());
  });
}
