/* Changing a live agent: its draft, and publishing that. */
#include "api/admin/admin.h"

static const char schemas[] = "DraftQuery:\n"
                              "  type: object\n"
                              "  additionalProperties: false\n"
                              "  properties:\n"
                              "    or_agent: {type: boolean, description: Gives the agent where it has no draft.}\n";

static void get_draft(struct request *request)
{
    struct admin_request *admin = admin_begin(request, DRAFT_TYPE);
    const struct resource *found = snapshot_find(request->snapshot, admin->type, admin->name);
    if (!found && json_is_true(json_get(request->query, "or_agent")))
        found = admin_drafted(admin, request->snapshot);
    if (found || (found = admin_find(admin)))
        admin_reply_with(request, found);
}

static void put_draft(struct request *request)
{
    admin_change(admin_begin(request, DRAFT_TYPE), request->body, false, admin_reply_with_resource);
}

static void delete_draft(struct request *request)
{
    admin_change(admin_begin(request, DRAFT_TYPE), NULL, false, admin_reply_with_resource);
}

/* The draft's deletion is the first edit, so both happen in one commit. */
static struct error *add_agent_edit(struct admin_request *admin, const struct snapshot *current)
{
    struct change *change = &admin->change;
    const struct resource *draft = snapshot_find(current, admin->type, admin->name);
    if (draft->errors)
        return error_new(change->arena, ERROR_CONFLICT, "the draft cannot be published: %s",
                         error_describe(change->arena, draft->errors));
    change->edits.list.count = 1;
    LIST_PUSH(change->arena, change->edits.list,
              (struct edit){.type = shapes_find(current->shapes, DRAFTED_TYPE),
                            .name = admin->name,
                            .config = json_clone(change->arena, draft->stored),
                            .is_from_store = true});
    return NULL;
}

static void reply_with_agent(struct admin_request *admin, struct snapshot *snapshot)
{
    admin_reply_with(admin->request, admin_drafted(admin, snapshot));
}

static void publish(struct request *request)
{
    struct admin_request *admin = admin_begin(request, DRAFT_TYPE);
    admin->prepare = add_agent_edit;
    admin_change(admin, NULL, false, reply_with_agent);
}

#define AGENT "/v1/admin/agents/{name}"

static const struct route routes[] = {
    {"GET", AGENT "/draft", "Read an agent's draft", get_draft, .scope = SCOPE_ADMIN_READ, .query = "DraftQuery",
     .reply = "Resource"},
    {"PUT", AGENT "/draft", "Store a draft, which no customer meets", put_draft, .scope = SCOPE_ADMIN_WRITE,
     .body = "Resource", .reply = "Resource", .max_body_bytes = API_MAX_CONFIG_BYTES},
    {"DELETE", AGENT "/draft", "Discard the draft", delete_draft, .scope = SCOPE_ADMIN_WRITE, .status = 204},
    {"POST", AGENT "/publish", "Make the draft the agent", publish, .scope = SCOPE_ADMIN_WRITE, .reply = "Resource"},
};

const struct route_group draft_routes = {routes, COUNT_OF(routes), schemas};
