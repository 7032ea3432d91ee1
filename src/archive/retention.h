/* Erases, in the background, what has outlived the settings' retention, and the files that nothing needs. */
#pragma once
#include "base/resource.h"
#include "work/scheduler.h"

/* All are borrowed. */
struct retention *retention_start(struct scheduler *scheduler, struct store *store,
                                  const struct catalog_source *catalogs);

/* Waits for the batch under way. Accepts NULL. */
void retention_stop(struct retention *retention);
