/* The stateless revision repeats parts of a request's body in headers, so that a gateway can route by them. */
#pragma once
#include "base/json.h"

/* An argument whose schema has "x-mcp-header". */
struct mcp_mirror {
    const char *header;  /* Mcp-Param-NAME */
    const char *pointer; /* into the arguments */
};

struct mcp_mirrors {
    LIST(struct mcp_mirror) list;
};

/* Refuses a schema in which one is misplaced, repeated or no legal name. */
[[nodiscard]] struct error *mcp_mirrors_find(struct arena *arena, const json *schema, struct mcp_mirrors *out);

/* The header's value for a string, an integer or a boolean; NULL for nothing. */
const char *mcp_mirror_encode(struct arena *arena, const json *value);

/* Whether a header, which may be missing, says the same as a value, which may be nothing. */
bool mcp_mirror_matches(struct arena *arena, const char *header, const json *value);
