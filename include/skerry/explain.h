/* Descriptions of passes and their generated source, for people to read. The wording may change. */
#ifndef SKERRY_EXPLAIN_H
#define SKERRY_EXPLAIN_H

#include "skerry/array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The passes that evaluating the array would take now. It runs nothing. */
SKR_API skr_status skr_explain(skr_array array, const char** text);

/* The passes that this thread runs between the two calls, which is how to see those of operations
 * that aren't lazy, such as a reduction or an assignment. Pairs don't nest. */
SKR_API skr_status skr_explain_begin(void);
SKR_API skr_status skr_explain_end(const char** text);

#ifdef __cplusplus
}
#endif
#endif
