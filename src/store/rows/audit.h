/* The audit trail: who changed what, and when. It holds names, and never a value of a configuration. */
#pragma once
#include "base/json.h"
#include "store/sql.h"

struct actor {
    const char *type; /* user, key or command */
    const char *name;
    const char *address; /* NULL for a command */
};

/* details may be NULL. */
void audit_add(struct transaction *transaction, const struct actor *actor, const char *action, const char *target,
               const json *details);

/* NULL matches all. action and target match by their start, and text anywhere in the entry or in its key's name. */
struct audit_filter {
    const char *actor, *action, *target, *text;
    int64_t before_seq;
    size_t max_count;
};

/* {"entries", "next"?}, newest first. */
json *audit_page(struct transaction *transaction, const struct audit_filter *filter);
