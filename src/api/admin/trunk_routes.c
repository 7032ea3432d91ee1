#include "api/trials/trial.h"
#include "base/embed.h"
#include "telephony/telephone.h"

EMBED(trunk_schemas, "api/admin/trunk_routes.yaml");

static void list_states(struct request *request)
{
    request_reply(request, 200, telephone_describe(request->arena, request->api->options.telephone));
}

static void on_probed(void *data, const char *failure)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    json *reply = json_new_object(arena);
    json_set_boolean(arena, reply, "ok", !failure);
    if (failure)
        json_set(arena, reply, "error", json_from_error(arena, error_new(arena, ERROR_NETWORK, "%s", failure)));
    request_reply(request, 200, reply);
}

static void run_test(struct request *request, const void *trunk)
{
    telephone_probe(request->api->options.telephone, trunk, on_probed, request);
}

static void test_trunk(struct request *request)
{
    trial_begin(request, trunk_type.name, run_test);
}

static const struct route routes[] = {
    {"GET", "/v1/admin/trunk-states", "Show each trunk's state and last error", list_states, .scope = SCOPE_ADMIN_READ,
     .reply = "TrunkStates"},
    {"POST", "/v1/admin/trunks/{name}/test", "Ask a trunk's host whether it is there and takes the credentials",
     test_trunk, .scope = SCOPE_ADMIN_WRITE, .changes_nothing = true, .body = "TrunkTest", .reply = "TrunkTestResult",
     .max_body_bytes = API_MAX_CONFIG_BYTES},
};

const struct route_group trunk_routes = {routes, COUNT_OF(routes), trunk_schemas};
