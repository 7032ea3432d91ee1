/* From a model's configuration to a struct model. */
#include "base/embed.h"
#include "base/token.h"
#include "model/adjustment.h"
#include "model/api.h"
#include "model/token_source.h"
#include "net/outbound.h"

#include <string.h>

EMBED(model_schema, "model/model.yaml");
EMBED(suggested_models, "model/suggested.json");

enum { MAX_FALLBACKS = 4, DEFAULT_CONTEXT_TOKENS = 32000, GIGACHAT_COMPANY_STREAMS = 10 };

static struct error *compile_url(struct compilation *compilation, const json *config, const char *key,
                                 const char *otherwise, struct url *out)
{
    const char *text = json_get_text(config, key) ? json_get_text(config, key) : otherwise;
    struct error *error =
        text ? outbound_compile_url(compilation, text, out)
             : error_new(compilation->arena, ERROR_INVALID, "\"%s\" is required, as in https://api.openai.com/v1", key);
    return error_at(compilation->arena, error, key);
}

static struct error *compile_addresses(struct compilation *compilation, struct model *model)
{
    struct url url = {0};
    const char *path = model->preset->api->path;
    struct error *errors = compile_url(compilation, model->config, "base_url", model->preset->base_url, &url);
    /* Anthropic's own clients take the address without its /v1, and people copy it from them. */
    if (!errors && text_equal(url.path, "/") && text_ends_with(model->preset->base_url, "/v1"))
        url.path = "/v1";
    if (!errors) {
        struct arena *arena = compilation->arena;
        model->url = text_ends_with(url.path, path) ? url.text : url_with_path(arena, &url, path);
        model->fingerprint = token_sha256(arena, slice_of(text_format(arena, "%s %s", model->url, model->id)));
    }
    if ((model->proxy = json_get_text(model->config, "proxy")))
        error_append(&errors, compile_url(compilation, model->config, "proxy", NULL, &url));
    error_append(&errors, outbound_compile_ca_file(compilation, model->config, &model->ca_file));
    return errors;
}

static struct error *compile_key(struct compilation *compilation, struct model *model)
{
    struct arena *arena = compilation->arena;
    const struct preset *preset = model->preset;
    const char *key = slice_copy(arena, slice_trim(json_slice(json_get(model->config, "api_key"))));
    struct error *error = error_at(arena, header_check_value(arena, slice_of(key)), "api_key");
    struct url url = {0};
    if (error || !*key)
        return error;
    /* Local servers are given words such as "none" or "ollama". */
    if (strlen(key) >= MODEL_SHORTEST_KEY)
        redactor_add(arena, &model->key_redactor, key);
    if (model->key_redactor.spellings.count)
        model->key = slice_of(key);
    if (!preset->token_url)
        headers_set(arena, &model->headers, preset->key_header ? preset->key_header : "Authorization",
                    text_format(arena, "%s%s", preset->key_scheme ? preset->key_scheme : "Bearer ", key));
    else if (!(error = compile_url(compilation, model->config, "token_url", preset->token_url, &url)))
        model->token_source = token_source_new(arena, model, url.text, key, json_get_text(model->config, "scope"));
    return error;
}

static struct error *compile_auth(struct arena *arena, const json *auth, struct headers *headers)
{
    const char *type = json_get_text(auth, "type");
    json *fields = json_new_object(arena);
    json_merge(arena, fields, json_get(auth, "headers"));
    if (json_get(auth, "token"))
        json_set_text(arena, fields, "Authorization", text_format(arena, "Bearer %s", json_get_text(auth, "token")));
    const char *needed = text_equal(type, "bearer") ? "token" : text_equal(type, "headers") ? "headers" : NULL;
    if (needed && !json_get(auth, needed))
        return error_new(arena, ERROR_INVALID, "auth of type %s needs \"%s\"", type, needed);
    return error_at(arena, outbound_compile_headers(arena, fields, headers), "headers");
}

static struct error *name_folder(struct arena *arena, struct model *model)
{
    const char *folder = strstr(model->id, "://");
    if (!folder)
        return error_new(arena, ERROR_INVALID, "write it with your folder's id, as in gpt://FOLDER/yandexgpt/latest");
    struct slice id = {folder + 3, strcspn(folder + 3, "/")};
    headers_set(arena, &model->headers, "OpenAI-Project", slice_copy(arena, id));
    return header_check_value(arena, id);
}

static struct error *compile_headers(struct compilation *compilation, struct model *model)
{
    struct arena *arena = compilation->arena;
    const struct header *fixed = &model->preset->api->fixed_header;
    headers_add(arena, &model->headers, "Content-Type", "application/json");
    if (fixed->name)
        headers_add(arena, &model->headers, fixed->name, fixed->value);
    struct error *errors =
        model->preset->has_folder_in_model ? error_at(arena, name_folder(arena, model), "model") : NULL;
    error_append(&errors, compile_key(compilation, model));
    error_append(&errors,
                 error_at(arena, compile_auth(arena, json_get(model->config, "auth"), &model->headers), "auth"));
    return errors;
}

static struct error *check_fallback(struct compilation *compilation, const char *name)
{
    const json *config;
    if (text_equal(name, compilation->name))
        return error_new(compilation->arena, ERROR_INVALID,
                         "a model cannot be its own fallback; set max_retries instead");
    return name ? compilation->peek(compilation, model_type.name, name, &config) : NULL;
}

static void compile_context(struct arena *arena, struct model *model)
{
    /* Ollama is often named as any server like OpenAI's. The models of its cloud have their whole context. */
    const struct preset *preset = model->preset;
    if (strstr(model->url, ":11434/") && preset_find(arena, "ollama", &preset))
        preset = model->preset;
    int64_t tokens = json_get_integer(model->config, "context_tokens");
    if (!tokens && !text_ends_with(model->id, "cloud"))
        tokens = preset->context_tokens;
    model->has_context_limit = tokens;
    model->context_tokens = tokens ? tokens : DEFAULT_CONTEXT_TOKENS;
}

/* GigaChat limits an account, whichever of its models are asked. */
static void compile_concurrency(struct arena *arena, struct model *model)
{
    const json *config = model->config;
    bool is_gigachat = text_equal(model->preset->name, "gigachat");
    model->max_concurrent = json_get_integer(config, "max_concurrent");
    if (!model->max_concurrent && is_gigachat)
        model->max_concurrent = text_ends_with(json_get_text(config, "scope"), "_PERS") ? 1 : GIGACHAT_COMPANY_STREAMS;
    model->queue_key =
        token_sha256(arena, slice_of(text_format(arena, "%s %s %s", model->url, is_gigachat ? "" : model->id,
                                                 json_slice(json_get(config, "api_key")).data)));
}

static void compile_reasoning(struct model *model)
{
    const struct preset *preset = model->preset;
    const json *echoes = json_get(model->config, "echo_reasoning");
    model->echoes_reasoning = echoes ? json_is_true(echoes) : !preset->refuses_reasoning;
    model->is_claude = preset->claude_prefix && text_starts_with(model->id, preset->claude_prefix);
    model->needs_all_reasoning = preset->needs_reasoning || text_starts_with(model->url, "https://api.deepseek.com/");
}

static struct error *model_compile(struct compilation *compilation, const json *config, const void **out)
{
    struct arena *arena = compilation->arena;
    struct model *model = ARENA_NEW(arena, struct model);
    *model = (struct model){.name = compilation->name,
                            .id = json_get_text(config, "model"),
                            .config = config,
                            .redactor = compilation->redactor,
                            .state = ARENA_NEW(arena, struct model_state),
                            .max_retries = json_get_integer(config, "max_retries"),
                            .first_token_timeout_ms = config_duration_ms(config, "first_token_timeout"),
                            .silence_timeout_ms = config_duration_ms(config, "silence_timeout"),
                            .timeout_ms = config_duration_ms(config, "timeout")};
    *out = model;
    struct error *errors = error_at(arena, preset_find(arena, json_get_text(config, "api"), &model->preset), "api");
    if (!errors) {
        errors = compile_addresses(compilation, model);
        error_append(&errors, compile_headers(compilation, model));
    }
    if (!errors) {
        compile_context(arena, model);
        compile_concurrency(arena, model);
        compile_reasoning(model);
        model->on_responses = adjustment_compile_responses(arena, model);
        model->state->adjustments = adjustments_expected(model);
    }
    error_append(&errors, error_at(arena, check_fallback(compilation, json_get_text(config, "fallback")), "fallback"));
    return errors;
}

const struct resource_type model_type = {
    .name = "models",
    .singular = "model",
    .schema = model_schema,
    .compile = model_compile,
};

const char *model_suggested(struct arena *arena)
{
    return json_get_text(json_parse_or_null(arena, slice_of(suggested_models)), "openai");
}

static bool is_in_chain(const struct model *chain, const char *name)
{
    return chain && (text_equal(chain->name, name) || is_in_chain(chain->fallback, name));
}

/* The chain is made of copies, since two models may be each other's fallback. They share their state and token. */
struct error *model_require(struct compilation *compilation, const char *name, const struct model **out)
{
    const struct model **link = out;
    *out = NULL;
    for (int count = 0; name && count <= MAX_FALLBACKS && !is_in_chain(*out, name); count++) {
        const struct model *found;
        struct error *error = compilation->require(compilation, model_type.name, name, (const void **)&found);
        if (error && count)
            error->code = ERROR_CONFLICT; /* the model that names it reports the fault itself */
        if (error)
            return error;
        struct model *copy = memcpy(ARENA_NEW(compilation->arena, struct model), found, sizeof *found);
        *link = copy;
        link = &copy->fallback;
        name = json_get_text(found->config, "fallback");
    }
    return NULL;
}
