#include "api/core/route.h"
#include "testing/from_conversation.h"

struct saving {
    struct request *request;
    struct store_job job;
    struct slice text;
};

static void read_test(struct transaction *transaction, void *data)
{
    struct saving *saving = data;
    saving->text = test_from_conversation(transaction, request_path_part(saving->request, "conversation"));
}

static void on_read(void *data, struct error *error)
{
    struct saving *saving = data;
    if (error)
        request_fail(saving->request, error);
    else
        exchange_respond(saving->request->exchange, 200, "application/yaml", saving->text);
}

static void save_as_test(struct request *request)
{
    struct saving *saving = ARENA_NEW(request->arena, struct saving);
    *saving = (struct saving){request, {.arena = request->arena, .run = read_test, .done = on_read, .user = saving}};
    store_search(request->api->options.runtime->store, &saving->job);
}

static const struct route routes[] = {
    {"GET", "/v1/conversations/{conversation}/test", "The conversation as a dialog test, in YAML", save_as_test,
     .scope = SCOPE_READ},
};

const struct route_group saved_test_routes = {routes, COUNT_OF(routes)};
