/* One transaction of the queue: it records what has become of lines, and claims the calls that can go now. */
#pragma once
#include "store/rows/calls.h"
#include "telephony/queue.h"

struct claim {
    const char *line_id;
    struct call_row call;
};

struct round {
    const struct catalog *catalog;
    LIST(struct line_note) notes;
    LIST(const struct trunk *) trunks; /* those that this node can dial through */
    LIST(const char *) failed_trunks;  /* whose calls those may take over */
    const char *known_trunks;          /* if set, it also tidies: see calls_fail_stranded */

    LIST(struct claim) claims;
    struct line_rows orphans;
    int64_t next_due_at; /* INT64_MAX for never */
};

/* Writes take turns among all nodes, so a trunk's lines cannot be counted twice. */
void round_run(struct transaction *transaction, struct round *round, int64_t now);
