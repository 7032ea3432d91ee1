#include "api/archive/archive_request.h"

#include "api/core/access.h"
#include "base/moment.h"
#include "conversation/settings.h"

#include <sys/param.h>

static struct error *read_bound(struct archive_request *archive, const char *key, int days_after, int64_t *out)
{
    struct arena *arena = archive->request->arena;
    const char *text = json_get_text(archive->request->query, key);
    struct tm date = {0};
    if (!text)
        return NULL;
    if (moment_read_date(text, &date)) {
        date.tm_mday += days_after;
        *out = clock_from_local(archive->timezone, date);
    } else if (!moment_read_datetime(text, archive->timezone, out)) {
        return error_at(
            arena, error_new(arena, ERROR_INVALID, "must be a date or a time, as in 2027-01-31 or 2027-01-31T09:30Z"),
            key);
    }
    *out = MAX(*out, 1);
    return NULL;
}

static void on_ready(void *data, bool is_complete, const struct error *error)
{
    struct archive_request *archive = data;
    struct arena *arena = archive->request->arena;
    archive->is_complete = is_complete;
    if (error)
        request_fail(archive->request, error_new(arena, ERROR_UNAVAILABLE,
                                                 "the newest conversations cannot be indexed: %s", error->message));
    else
        archive->proceed(archive);
}

void archive_request_begin(struct request *request, void (*proceed)(struct archive_request *archive))
{
    struct arena *arena = request->arena;
    struct archive_request *archive = request->state = ARENA_NEW(arena, struct archive_request);
    *archive = (struct archive_request){
        request, settings_of(&request->snapshot->catalog)->timezone,
        .query = {request->query, access_agents(request), .before_id = json_get_text(request->query, "before")},
        .waiter = {on_ready, archive}, .proceed = proceed};
    struct error *errors = read_bound(archive, "from", 0, &archive->query.from);
    error_append(&errors, read_bound(archive, "to", 1, &archive->query.before));
    if (!errors && archive->query.before && archive->query.before <= archive->query.from)
        errors = error_at(arena, error_new(arena, ERROR_INVALID, "must not be before \"from\""), "to");
    if (errors)
        request_fail(request, errors);
    else
        indexer_catch_up(request->api->options.indexer, &archive->waiter);
}
