#include "api/core/audit_trail.h"

#include "api/core/access.h"
#include "base/log.h"

#include <string.h>

enum { MAX_SEGMENT_BYTES = 256 };

struct recording {
    struct request *request;
    struct actor actor;
    int status;
    const json *body;
    struct store_job job;
};

struct actor audit_trail_take_over(struct request *request)
{
    struct address address = access_address(request);
    request->audit.is_settled = true;
    return (struct actor){request->credential.kind == CREDENTIAL_USER ? "user" : "key",
                          text_copy(request->arena, access_actor(request)), address_format(request->arena, &address)};
}

void audit_trail_note(struct request *request, const char *action, const char *target)
{
    request->audit.action = action;
    request->audit.target = target;
}

static bool is_admin_change(const struct route *route)
{
    return !text_equal(route->method, "GET") && !route->changes_nothing && !route->needs_no_key &&
           (text_starts_with(route->path, "/v1/admin/") || text_equal(route->scope, SCOPE_DELETE) ||
            text_equal(route->method, "DELETE"));
}

/* A customer's id stays out, since the trail outlives their erasure. */
static const char *describe_request(struct request *request)
{
    struct arena *arena = request->arena;
    struct buffer text = {.arena = arena};
    buffer_format(&text, "%s ", request->compiled->route->method);
    char *rest = text_copy(arena, request->compiled->route->path + 1);
    for (const char *segment; (segment = strsep(&rest, "/"));) {
        if (*segment == '{' && !text_starts_with(segment, "{customer"))
            segment = request_path_part(request, slice_copy(arena, (struct slice){segment + 1, strlen(segment) - 2}));
        buffer_format(&text, "/%s", text_excerpt(arena, slice_of(segment), MAX_SEGMENT_BYTES));
    }
    return buffer_text(&text);
}

static void write_entry(struct transaction *transaction, void *data)
{
    const struct recording *recording = data;
    audit_add(transaction, &recording->actor, recording->request->audit.action, recording->request->audit.target, NULL);
}

/* The change is made, so the reply says so whatever became of its entry. */
static void on_written(void *data, struct error *error)
{
    const struct recording *recording = data;
    if (error)
        log_error("the audit trail lacks \"%s\" by %s: %s", recording->request->audit.target, recording->actor.name,
                  error->message);
    request_reply(recording->request, recording->status, recording->body);
}

bool audit_trail_record_then_reply(struct request *request, int status, const json *body)
{
    if (status >= 300 || !request->compiled || request->audit.is_settled)
        return false;
    if (!request->audit.action && is_admin_change(request->compiled->route))
        audit_trail_note(request, "request", describe_request(request));
    if (!request->audit.action)
        return false;
    struct arena *arena = request->arena;
    struct recording *recording = ARENA_NEW(arena, struct recording);
    *recording = (struct recording){request,
                                    audit_trail_take_over(request),
                                    status,
                                    body ? json_new_raw(arena, json_print(arena, body)) : NULL,
                                    {.arena = arena, .run = write_entry, .done = on_written, .user = recording}};
    request->exchange->on_disconnect = NULL;
    store_write(request->api->options.runtime->store, &recording->job);
    return true;
}
