/* Makes the store's documents those that the project names. Every node does so, and the second finds nothing to do. */
#pragma once
#include "tool/knowledge/service.h"

struct plan *plan_new(struct knowledge *knowledge);

/* Its write is submitted before it returns, so a later write sees the result. */
void plan_update(struct plan *plan);

void plan_free(struct plan *plan);
