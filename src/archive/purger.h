/* Rewrites the search index after an erasure, a little at a time, so that not even digests of the words remain. */
#pragma once
#include "work/scheduler.h"

struct purger;

/* NULL where there is nothing to do: workspaces share one index, and PostgreSQL vacuums its own. */
struct purger *purger_start(struct scheduler *scheduler, const struct store *store);

/* Blocks until the step under way is stored. The next start begins again. Accepts NULL. */
void purger_stop(struct purger *purger);
