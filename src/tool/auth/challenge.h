/* WWW-Authenticate, as in RFC 9110 and RFC 6750. */
#pragma once
#include "base/json.h"

/* A longer value is left out. */
enum { CHALLENGE_MAX_VALUE_BYTES = 4096 };

/* The "error", "scope" and "resource_metadata" of the Bearer challenge among those of a header, which may be NULL. */
json *challenge_parse(struct arena *arena, const char *header);

bool challenge_wants_scope(const json *challenge);
