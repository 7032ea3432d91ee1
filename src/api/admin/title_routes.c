/* What agents and scenarios are called, for those who may read conversations and no configuration. */
#include "agent/agent.h"
#include "api/core/access.h"
#include "scenario/scenario.h"

static const char schemas[] = "AgentTitles:\n"
                              "  type: object\n"
                              "  required: [titles]\n"
                              "  properties:\n"
                              "    titles: {type: object, additionalProperties: {type: string}}\n";

static void add_title(void *data, const char *name, void *value)
{
    struct request *request = data;
    const char *title = json_get_text(((const struct resource *)value)->stored, "title");
    if (!access_check_agent(request, name))
        json_set_text(request->arena, json_get(request->state, "titles"), name, title && *title ? title : name);
}

static void list_titles(struct request *request)
{
    const struct snapshot *snapshot = request->snapshot;
    json_set_object(request->arena, request->state = json_new_object(request->arena), "titles");
    map_each(snapshot_resources(snapshot, shapes_find(snapshot->shapes, agent_type.name)), add_title, request);
    map_each(snapshot_resources(snapshot, shapes_find(snapshot->shapes, scenario_type.name)), add_title, request);
    request_reply(request, 200, request->state);
}

static const struct route routes[] = {
    {"GET", "/v1/agent-titles", "The titles of agents and scenarios, by name", list_titles, .scope = SCOPE_READ,
     .reply = "AgentTitles"},
};

const struct route_group title_routes = {routes, COUNT_OF(routes), schemas};
