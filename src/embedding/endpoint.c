#include "embedding/endpoint.h"

#include "model/api.h"

#include "model/token_source.h"
#include "net/retry.h"

#include <string.h>

enum { BATCH_SIZE = 32, MAX_REPLY_BYTES = 16 * 1024 * 1024, MAX_EXCERPT_BYTES = 200 };

struct embedding_fetch {
    struct arena *arena;
    struct fetcher *fetcher;
    struct embedding_request request;
    struct slice body;
    struct redactor redactor;
    struct token_wait token_wait;
    const char *token;
    bool has_renewed_token;
    struct fetch *fetch;
};

/* Yandex takes one text at a time. */
size_t embedding_batch_size(const struct model *model)
{
    return model->preset->has_folder_in_model ? 1 : BATCH_SIZE;
}

static const char *replace(struct arena *arena, const char *text, const char *part, const char *with)
{
    const char *at = strstr(text, part);
    return at ? text_format(arena, "%.*s%s%s", (int)(at - text), text, with, at + strlen(part)) : text;
}

static struct slice write_body(struct arena *arena, const struct embedding_request *request)
{
    const struct model *model = request->model;
    json *body = json_new_object(arena);
    /* Yandex has a model for documents, and its twin for questions. */
    bool has_twin = request->is_query && model->preset->has_folder_in_model;
    json_set_text(arena, body, "model", has_twin ? replace(arena, model->id, "-doc", "-query") : model->id);
    json *input = json_set_array(arena, body, "input");
    for (size_t i = 0; i < request->count; i++)
        json_push(arena, input, json_new_text(arena, request->texts[i]));
    if (model->preset->has_folder_in_model) {
        json_set_text(arena, body, "input", request->texts[0]);
        json_set_text(arena, body, "encoding_format", "float");
    }
    json_merge(arena, body, json_get(model->config, "options"));
    return json_print(arena, body);
}

static void finish(struct embedding_fetch *fetch, const struct slice *vectors, const struct error *error)
{
    const struct embedding_request *request = &fetch->request;
    request->on_done(request->user, error ? NULL : vectors,
                     error_prefix(fetch->arena, error_copy(fetch->arena, error), "model %s", request->model->name));
    arena_free(fetch->arena);
}

static struct error *read_vectors(struct arena *arena, struct slice reply, struct slice *vectors, size_t count)
{
    float *values = ARENA_ARRAY(arena, float, VECTOR_MAX_WIDTH);
    JSON_EACH (item, json_get(json_parse_or_null(arena, reply), "data")) {
        const json *numbers = json_get(item.value, "embedding");
        size_t place = json_get(item.value, "index") ? (size_t)json_get_integer(item.value, "index") : item.index;
        if (place >= count || !json_is_array(numbers) || json_count(numbers) > VECTOR_MAX_WIDTH)
            continue;
        JSON_EACH (number, numbers)
            values[number.index] = (float)json_number(number.value);
        vectors[place] = vector_pack(arena, values, json_count(numbers));
    }
    for (size_t i = 0; i < count; i++)
        if (!vector_width(vectors[i]) || vectors[i].length != vectors->length)
            return error_new(arena, ERROR_MODEL, "its reply lacks an embedding, of at most %d numbers, for each text",
                             VECTOR_MAX_WIDTH);
    return NULL;
}

static void on_fetched(void *data, const struct fetch_response *response, const struct error *error)
{
    struct embedding_fetch *fetch = data;
    struct arena *arena = fetch->arena;
    struct token_source *tokens = fetch->request.model->token_source;
    fetch->fetch = NULL;
    if (!error && response->status == 401 && tokens && !fetch->has_renewed_token) {
        fetch->has_renewed_token = true;
        token_source_forget(tokens, fetch->token);
        token_source_get(tokens, fetch->fetcher, &fetch->token_wait);
        return;
    }
    struct slice *vectors = ARENA_ARRAY(arena, struct slice, fetch->request.count);
    if (!error && !fetch_succeeded(response))
        error = error_new(
            arena, retry_is_worthwhile(response->status, &(struct retry_headers){0}) ? ERROR_HTTP_STATUS : ERROR_MODEL,
            "HTTP %d: %s", response->status,
            redact_excerpt(arena, &fetch->redactor, response->body, MAX_EXCERPT_BYTES));
    finish(fetch, vectors, error ? error : read_vectors(arena, response->body, vectors, fetch->request.count));
}

static void send_request(void *data, const char *token, const struct error *error)
{
    struct embedding_fetch *fetch = data;
    struct arena *arena = fetch->arena;
    const struct model *model = fetch->request.model;
    if (error) {
        finish(fetch, NULL, error);
        return;
    }
    const char *url = strstr(model->url, "/embeddings")
                          ? replace(arena, model->url, model->preset->api->path, "")
                          : replace(arena, model->url, model->preset->api->path, "/embeddings");
    struct fetch_request request = {.method = "POST",
                                    .url = url,
                                    .headers = headers_copy(arena, &model->headers),
                                    .body = fetch->body,
                                    .trust = GATE_CONFIGURED,
                                    .ca_file = model->ca_file,
                                    .proxy = model->proxy,
                                    .timeout_ms = fetch->request.timeout_ms,
                                    .max_bytes = MAX_REPLY_BYTES,
                                    .on_done = on_fetched,
                                    .user = fetch};
    headers_set(arena, &request.headers, "Accept", "application/json");
    if ((fetch->token = text_copy(arena, token))) {
        redactor_add(arena, &fetch->redactor, fetch->token);
        headers_set(arena, &request.headers, "Authorization", text_format(arena, "Bearer %s", token));
    }
    fetch->fetch = fetch_start(fetch->fetcher, &request);
}

struct embedding_fetch *embedding_fetch_start(struct fetcher *fetcher, const struct embedding_request *request)
{
    struct arena *arena = arena_new();
    struct embedding_fetch *fetch = ARENA_NEW(arena, struct embedding_fetch);
    *fetch = (struct embedding_fetch){.arena = arena,
                                      .fetcher = fetcher,
                                      .request = *request,
                                      .body = write_body(arena, request),
                                      .redactor.parent = request->model->redactor,
                                      .token_wait = {.on_ready = send_request, .user = fetch}};
    if (request->model->token_source)
        token_source_get(request->model->token_source, fetcher, &fetch->token_wait);
    else
        send_request(fetch, NULL, NULL);
    return fetch;
}

void embedding_fetch_cancel(struct embedding_fetch *fetch)
{
    if (!fetch)
        return;
    token_source_cancel(&fetch->token_wait);
    fetch_cancel(fetch->fetch);
    arena_free(fetch->arena);
}
