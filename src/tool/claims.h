/*
 * A guest's call parameters and a caller's number are only claims. Whatever could choose whose data is read sees a
 * context without them, and the owner asks for one by another name: unverified_parameters, unverified_phone_number.
 */
#pragma once
#include "tool/tool.h"

/* Gives a new context the two names under which a claim is read knowingly. */
void claims_add_names(struct arena *arena, json *context);

/* For what selects: bind, an address, a header, the body of a read. */
const json *claims_verified_context(struct arena *arena, const struct caller *caller);

/*
 * For what records or steers: the body of a write, a submit's arguments, a condition. A telephone call keeps its
 * number and what was found by it, or no booking by telephone would have them.
 */
const json *claims_guestless_context(struct arena *arena, const struct caller *caller);
