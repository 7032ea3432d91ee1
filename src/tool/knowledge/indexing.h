/* Brings one document up to date, as an item of the work queue. Its user is the struct knowledge. */
#pragma once
#include "work/queue.h"

extern const struct work_kind indexing_work;
