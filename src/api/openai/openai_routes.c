/* OpenAI's API in front of agents. */
#include "api/core/access.h"
#include "api/core/customer.h"
#include "api/openai/chat.h"
#include "base/embed.h"
#include "conversation/handover/responder.h"

EMBED(openai_schemas, "api/openai/openai_routes.yaml");

enum { MAX_BODY_BYTES = 32 * 1024 * 1024 };

static void complete_chat(struct request *request)
{
    struct arena *arena = request->arena;
    struct transcript transcript;
    json *fields = json_new_object(arena);
    const char *agent = json_text(json_set(arena, fields, "agent", json_get(request->body, "model")));
    struct error *error = access_check_agent(request, agent);
    if (error || (error = customer_read_headers(request, fields)) ||
        (error = error_at(arena, transcript_read(request, &transcript), "messages")))
        request_fail(request, error);
    else
        chat_answer(request, &transcript, fields);
}

static void add_model(void *data, const void *compiled)
{
    struct request *request = data;
    struct arena *arena = request->arena;
    const struct responder *responder = compiled;
    if (access_check_agent(request, responder->name) ||
        responder_look_up(arena, &request->snapshot->catalog, responder->name, json_get(request->body, "groups"),
                          &responder))
        return;
    json *model = json_push(arena, json_get(request->state, "data"), json_new_object(arena));
    json_set_text(arena, model, "id", responder->name);
    json_set_text(arena, model, "object", "model");
    json_set_integer(arena, model, "created", 0);
    json_set_text(arena, model, "owned_by", "beseda");
}

static void list_models(struct request *request)
{
    const struct catalog *catalog = &request->snapshot->catalog;
    struct error *error = customer_read_headers(request, request->body);
    if (error) {
        request_fail(request, error);
        return;
    }
    json_set_text(request->arena, request->state = json_new_object(request->arena), "object", "list");
    json_set_array(request->arena, request->state, "data");
    catalog->each(catalog, "agents", add_model, request);
    request_reply(request, 200, request->state);
}

static const struct route routes[] = {
    {"POST", "/v1/chat/completions", "One turn with an agent, in OpenAI's form", complete_chat, .scope = SCOPE_WRITE,
     .body = "ChatCompletionRequest", .reply = "ChatCompletion", .may_stream = true, .max_body_bytes = MAX_BODY_BYTES},
    {"GET", "/v1/models", "The agents that this key may talk to, as OpenAI's models", list_models, .scope = SCOPE_WRITE,
     .reply = "ModelList"},
};

const struct route_group openai_routes = {routes, COUNT_OF(routes), openai_schemas};
