#include "api/core/workspace.h"

#include <string.h>

const char *workspace_mark(const struct request *request, const char *secret)
{
    return workspace_marked(request->arena, request->api->options.runtime->store, secret);
}

static struct error *enter(struct request *request, const struct workspace *workspace)
{
    if (!workspace || request->api != request->api->home)
        return error_new(request->arena, ERROR_UNAUTHORIZED, "this key is not known; it may have been revoked");
    struct api *api = workspace->api;
    if (!api)
        return error_new(request->arena, ERROR_UNAVAILABLE, "the workspace is starting; try again");
    request->api = api;
    TAILQ_INSERT_TAIL(&api->requests, request, link);
    api->is_idle = false;
    snapshot_unref(request->snapshot);
    snapshot_ref(request->snapshot = project_snapshot(api->options.project));
    return NULL;
}

struct error *workspace_enter_by_mark(struct request *request, const char **secret)
{
    const char *mark = *secret ? strstr(*secret, WORKSPACE_MARK) : NULL;
    if (!mark)
        return NULL;
    *secret = slice_copy(request->arena, (struct slice){*secret, mark - *secret});
    return enter(request, map_get(&request->api->home->options.directory->by_id, mark + strlen(WORKSPACE_MARK)));
}

struct error *workspace_enter(struct request *request, const char *handle)
{
    return text_equal(handle, request->api->options.workspace->handle)
               ? NULL
               : enter(request, map_get(&request->api->home->options.directory->by_handle, handle));
}

void workspace_leave(struct request *request)
{
    struct api *api = request->api;
    if (api == api->home)
        return;
    TAILQ_REMOVE(&api->requests, request, link);
    api->is_idle = TAILQ_EMPTY(&api->requests);
}

void workspace_send_away(struct api *api)
{
    for (struct request *request = TAILQ_FIRST(&api->requests), *next; request; request = next) {
        next = TAILQ_NEXT(request, link);
        exchange_disconnect(request->exchange);
    }
}

struct api *api_for_workspace(struct api *home, const struct api_options *options)
{
    struct arena *arena = arena_new();
    struct api *api = ARENA_NEW(arena, struct api);
    *api = (struct api){
        .arena = arena, .options = *options, .home = home, .guest_limits = rate_limits_new(arena), .is_idle = true};
    TAILQ_INIT(&api->requests);
    return api;
}

json *workspace_view(struct arena *arena, const struct workspace_row *workspace)
{
    json *view = json_new_object(arena);
    json_set_text(arena, view, "id", text_copy(arena, workspace->handle));
    json_set_text(arena, view, "name", text_copy(arena, workspace->name));
    return view;
}
