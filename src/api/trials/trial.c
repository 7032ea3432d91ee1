#include "api/trials/trial.h"

struct trial {
    void (*run)(struct request *request, const void *compiled);
};

static void on_compiled(struct admin_request *admin, struct snapshot *snapshot)
{
    struct request *request = admin->request;
    snapshot_ref(snapshot);
    snapshot_unref(request->snapshot);
    request->snapshot = snapshot;
    request->credential.key_details = NULL; /* it lived in the other snapshot */
    const struct resource *resource = snapshot_find(snapshot, admin->type, admin->name);
    if (resource->compiled)
        ((const struct trial *)admin->state)->run(request, resource->compiled);
    else
        request_fail(request, resource->errors);
}

void trial_begin(struct request *request, const char *type_name,
                 void (*run)(struct request *request, const void *compiled))
{
    struct admin_request *admin = admin_begin(request, type_name);
    struct trial *trial = admin->state = ARENA_NEW(request->arena, struct trial);
    trial->run = run;
    admin->change.is_trial = true;
    if (json_get(request->body, "config"))
        admin_change(admin, json_get(request->body, "config"), false, on_compiled);
    else if (admin_find(admin))
        on_compiled(admin, request->snapshot);
}
