/* What the server says about itself. */
#include "api/core/description.h"
#include "store/room.h"

static const char schemas[] =
    "Fault:\n"
    "  type: object\n"
    "  required: [code, message]\n"
    "  properties:\n"
    "    code: {type: string}\n"
    "    message: {type: string}\n"
    "    pointer: {type: string, description: A JSON pointer into the request.}\n"
    "    errors: {type: array, items: {type: object}, description: 'All, if there are several.'}\n"
    "Failure:\n"
    "  type: object\n"
    "  required: [error]\n"
    "  properties: {error: {$ref: '#/components/schemas/Fault'}}\n"
    "Health:\n"
    "  type: object\n"
    "  properties: {status: {const: ok}, version: {type: string}}\n"
    "Description: {type: object, description: An OpenAPI 3.1 document.}\n";

static void report_health(struct request *request)
{
    struct store *store = request->api->options.runtime->store;
    struct error *error = store_is_reachable(store)
                              ? store_room_error(request->arena, store_room(store))
                              : error_new(request->arena, ERROR_UNAVAILABLE, "this node cannot reach the store");
    if (error) {
        request_fail(request, error);
        return;
    }
    json *health = json_new_object(request->arena);
    json_set_text(request->arena, health, "status", "ok");
    json_set_text(request->arena, health, "version", BESEDA_VERSION);
    request_reply(request, 200, health);
}

static void describe_api(struct request *request)
{
    request_reply(request, 200, description_build(request->arena, request->api, request->snapshot->shapes));
}

static const struct route routes[] = {
    {"GET", "/healthz", "Answers 200 while the server is ready and its disk has room", report_health,
     .needs_no_key = true, .is_never_shed = true, .reply = "Health"},
    {"GET", "/openapi.json", "This description", describe_api, .needs_no_key = true, .guest_limit = "other_requests",
     .reply = "Description"},
};

const struct route_group server_routes = {routes, COUNT_OF(routes), schemas};
