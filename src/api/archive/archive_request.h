/* What the list, the export and the statistics share: a range of dates, and an index that has caught up. */
#pragma once
#include "api/core/route.h"
#include "archive/finder.h"
#include "archive/indexer.h"

struct archive_request {
    struct request *request;
    const char *timezone;
    struct finder_query query; /* without its max_count */
    bool is_complete;

    struct index_waiter waiter;
    void (*proceed)(struct archive_request *archive);
};

/* Fails the request, or calls proceed later. The request's state is the archive_request. */
void archive_request_begin(struct request *request, void (*proceed)(struct archive_request *archive));
