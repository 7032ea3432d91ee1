/* Events for a scenario: from a backend with a key, or by a link that the scenario has given out. */
#include "api/core/guest_limits.h"
#include "api/core/workspace.h"
#include "api/talk/turn_request.h"
#include "conversation/pushes.h"

static const char schemas[] =
    "NewEvent:\n"
    "  type: object\n"
    "  required: [name]\n"
    "  additionalProperties: false\n"
    "  properties:\n"
    "    name: {type: string, minLength: 1, maxLength: 200, description: As in the scenario's `event` tag.}\n"
    "    data: {type: object, description: The script's `$request.data`.}\n";

static void send_event(struct request *request)
{
    turn_request_submit(request, &input_event);
}

/* Whoever holds the link learns nothing of the dialog. */
static void on_link_done(void *request, const json *answer, const struct error *error)
{
    if (answer)
        request_reply(request, 204, NULL);
    else
        request_fail(request, error);
}

static struct error *read_link_data(struct request *request, json *fields)
{
    json *data = NULL;
    struct slice body = slice_trim(request->exchange->body);
    struct error *error = body.length ? json_parse(request->arena, body, JSON_STRICT, &data) : NULL;
    if (!error && data && !json_is_object(data))
        return error_new(request->arena, ERROR_INVALID, "the body must be a JSON object, or empty");
    json_set(request->arena, fields, "data", error ? NULL : data);
    return error;
}

static void follow_link(struct request *request)
{
    struct arena *arena = request->arena;
    const char *id = request_path_part(request, "link"), *push = NULL;
    json *fields = json_new_object(arena);
    struct dialog_input *input = ARENA_NEW(arena, struct dialog_input);
    *input = (struct dialog_input){.kind = &input_link, .fields = fields, .on_done = on_link_done, .user = request};
    struct error *error = workspace_enter_by_mark(request, &id);
    if (!error && !push_read_id(arena, id, &input->conversation_id, &push))
        error = error_new(arena, ERROR_NOT_FOUND, "there is no such link");
    if (error || (error = read_link_data(request, fields))) {
        request_fail(request, error);
        return;
    }
    json_set_text(arena, fields, "push", push);
    input->guest_address = guest_limits_address(request);
    dialog_submit(request->api->options.dialog, input);
}

static const struct route routes[] = {
    {"POST", "/v1/conversations/{conversation}/events", "Send an event to a scenario", send_event, .scope = SCOPE_WRITE,
     .body = "NewEvent", .reply = "Answer", .status = 200, .max_body_bytes = PUSH_MAX_DATA_BYTES},
    {"GET", PUSH_PATH "/{link}", "Raise the event of a scenario's link", follow_link, .needs_no_key = true,
     .guest_limit = "messages", .status = 204},
    {"POST", PUSH_PATH "/{link}", "The same, with the event's data", follow_link, .needs_no_key = true,
     .guest_limit = "messages", .status = 204, .is_raw = true, .max_body_bytes = PUSH_MAX_DATA_BYTES},
};

const struct route_group event_routes = {routes, COUNT_OF(routes), schemas};
