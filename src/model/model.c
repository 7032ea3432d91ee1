#include "base/embed.h"
#include "lists.h"
#include "model/api.h"
#include "net/outbound.h"

EMBED(model_schema, "model/model.yaml");

#define X(name) extern const struct model_api name##_api;
MODEL_APIS(X)
#undef X

static const struct model_api *const apis[] = {
#define X(name) &name##_api,
    MODEL_APIS(X)
#undef X
};

static struct error *choose_api(struct arena *arena, const char *name, const struct model_api **out)
{
    struct buffer names = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(apis); i++) {
        *out = apis[i];
        if (text_equal(apis[i]->name, name))
            return NULL;
        buffer_join(&names, ", ", apis[i]->name);
    }
    return error_new(arena, ERROR_INVALID, "\"%s\" is not an API that Beseda speaks; use one of: %s", name,
                     buffer_text(&names));
}

static struct error *compile_addresses(struct compilation *compilation, struct model *model)
{
    struct arena *arena = compilation->arena;
    struct url url;
    struct error *errors = outbound_compile_url(compilation, json_get_text(model->config, "base_url"), &url);
    if (!errors)
        model->url =
            text_ends_with(url.path, model->api->path) ? url.text : url_with_path(arena, &url, model->api->path);
    errors = error_at(arena, errors, "base_url");
    model->proxy = json_get_text(model->config, "proxy");
    if (model->proxy)
        error_append(&errors, error_at(arena, outbound_compile_url(compilation, model->proxy, &url), "proxy"));
    error_append(&errors, outbound_compile_ca_file(compilation, model->config, &model->ca_file));
    return errors;
}

static struct error *compile_headers(struct arena *arena, struct model *model)
{
    headers_add(arena, &model->headers, "Content-Type", "application/json");
    struct slice key = slice_trim(json_slice(json_get(model->config, "api_key")));
    struct error *errors = error_at(arena, header_check_value(arena, key), "api_key");
    if (key.length)
        model->api->authorize(arena, slice_copy(arena, key), &model->headers);
    error_append(&errors,
                 error_at(arena, outbound_compile_headers(arena, json_get(model->config, "headers"), &model->headers),
                          "headers"));
    return errors;
}

static struct error *model_compile(struct compilation *compilation, const json *config, const void **out)
{
    struct arena *arena = compilation->arena;
    struct model *model = ARENA_NEW(arena, struct model);
    *model = (struct model){.name = compilation->name,
                            .id = json_get_text(config, "model"),
                            .config = config,
                            .redactor = compilation->redactor,
                            .context_tokens = json_get_integer(config, "context_tokens"),
                            .max_retries = json_get_integer(config, "max_retries"),
                            .silence_timeout_ms = config_duration_ms(config, "silence_timeout"),
                            .timeout_ms = config_duration_ms(config, "timeout")};
    struct error *errors = error_at(arena, choose_api(arena, json_get_text(config, "api"), &model->api), "api");
    error_append(&errors, compile_addresses(compilation, model));
    error_append(&errors, compile_headers(arena, model));
    *out = model;
    return errors;
}

const struct resource_type model_type = {
    .name = "models",
    .singular = "model",
    .schema = model_schema,
    .compile = model_compile,
};

struct declaration {
    const struct model_api *api;
    struct slice text;
    int64_t tokens;
    struct declaration *next;
};

static const struct declaration *declaration_for(const struct model *model, struct signature *tool)
{
    struct declaration *declaration = tool->declarations;
    while (declaration && declaration->api != model->api)
        declaration = declaration->next;
    if (declaration)
        return declaration;
    struct arena *scratch = arena_new();
    struct slice text = json_print(tool->arena, model->api->declare(scratch, tool));
    arena_free(scratch);
    declaration = ARENA_NEW(tool->arena, struct declaration);
    *declaration = (struct declaration){model->api, text, model_estimate_tokens(text), tool->declarations};
    return tool->declarations = declaration;
}

struct slice model_declaration(const struct model *model, struct signature *tool)
{
    return declaration_for(model, tool)->text;
}

int64_t model_estimate_tool_tokens(const struct model *model, struct signature *tool)
{
    return declaration_for(model, tool)->tokens;
}

/* English prose takes about 4 bytes a token, Russian 4 to 6, and JSON full of digits 2 to 3. */
int64_t model_estimate_tokens(struct slice text)
{
    enum { BYTES_PER_TOKEN = 3, FRAMING_TOKENS = 4 };
    return (int64_t)text.length / BYTES_PER_TOKEN + FRAMING_TOKENS;
}
