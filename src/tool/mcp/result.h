/* From the result of tools/call to a function's result. */
#pragma once
#include "base/json.h"

/* For a model: the structured content, or else the text, in which anything that is not text is only named. */
const json *mcp_result_simplify(struct arena *arena, const json *result);

/* The text alone, as of a result with isError. */
struct slice mcp_result_text(struct arena *arena, const json *result);
