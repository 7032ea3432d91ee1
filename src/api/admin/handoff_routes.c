#include "agent/agent.h"
#include "agent/builtins/handoff.h"
#include "api/admin/admin.h"

static const char schemas[] = "RouteQuery:\n"
                              "  type: object\n"
                              "  additionalProperties: false\n"
                              "  properties:\n"
                              "    group: {type: string, description: As for a user of this group.}\n"
                              "Routes:\n"
                              "  type: object\n"
                              "  required: [handoffs]\n"
                              "  properties:\n"
                              "    handoffs: {type: array, items: {type: object}}\n";

static void list_handoffs(struct request *request)
{
    struct arena *arena = request->arena;
    struct admin_request *admin = admin_begin(request, agent_type.name);
    const struct resource *resource = admin ? admin_find(admin) : NULL;
    if (!resource)
        return;
    const struct agent *agent = resource->compiled;
    if (!agent) {
        request_fail(request, resource->errors);
        return;
    }
    json *groups = json_new_array(arena), *reply = json_new_object(arena);
    json_push(arena, groups, json_get(request->query, "group"));
    json_set(arena, reply, "handoffs", handoffs_describe(arena, &request->snapshot->catalog, &agent->builtins, groups));
    request_reply(request, 200, reply);
}

static const struct route routes[] = {
    {"GET", "/v1/admin/agents/{name}/handoffs", "List an agent's routes, each as on or off", list_handoffs,
     .scope = SCOPE_ADMIN_READ, .query = "RouteQuery", .reply = "Routes"},
};

const struct route_group handoff_routes = {routes, COUNT_OF(routes), schemas};
