/* From the result of tools/call to a function's result. */
#pragma once
#include "base/json.h"

/* For a model: the structured content, or else the text, in which anything that is not text is only named. */
const json *mcp_result_simplify(struct arena *arena, const json *result);

/* The text alone, as of a result with isError. */
struct slice mcp_result_text(struct arena *arena, const json *result);

/* For another MCP client: {content, structuredContent?}, images and all. */
const json *mcp_result_verbatim(struct arena *arena, const json *result);

/* The other way: a result with one block of text. */
json *mcp_result_of_text(struct arena *arena, struct slice text);
