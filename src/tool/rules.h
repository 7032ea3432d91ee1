/* A function's if, success_if, set and identify: what opens it, and what its result proves. */
#pragma once
#include "tool/kind.h"

enum { RULES_MAX_VARIABLE_BYTES = 16 * 1024, RULES_MAX_CUSTOMER_ID_BYTES = 256 };

/* config may be NULL, and errors point into it. names are those of the function's templates. */
[[nodiscard]] struct error *rules_compile(struct arena *arena, const json *config, const json *names,
                                          struct function *function);

/* What a successful call has established. */
struct findings {
    const json *variables;   /* null takes one away; NULL where the function sets none */
    const char *customer_id; /* or NULL */
};

/* result is redacted, and not yet capped. With an error nothing is found. Touches only the call. */
[[nodiscard]] struct error *rules_judge(struct tool_call *call, const json *result, struct findings *out);

/* For findings that name a customer. The history may already hold the data of the one that it has. */
[[nodiscard]] struct error *rules_check_customer(struct arena *arena, const char *known, const char *found);
