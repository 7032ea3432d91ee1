#include "tool/auth.h"

#include "net/outbound.h"

struct auth {
    struct headers headers;
};

static struct error *check_fields(struct arena *arena, const json *config, const char *needed)
{
    const char *type = json_get_text(config, "type");
    struct error *errors = NULL;
    JSON_EACH (field, config)
        if (!text_equal(field.key, "type") && !text_equal(field.key, needed))
            error_append(&errors,
                         error_at(arena,
                                  error_new(arena, ERROR_INVALID, "auth of type %s does not use this; remove it", type),
                                  field.key));
    if (needed && !json_get(config, needed))
        error_append(&errors, error_new(arena, ERROR_INVALID, "auth of type %s needs \"%s\"", type, needed));
    return errors;
}

struct error *auth_compile(struct compilation *compilation, const json *config, const struct auth **out)
{
    struct arena *arena = compilation->arena;
    struct auth *auth = ARENA_NEW(arena, struct auth);
    *out = auth;
    const char *type = json_get_text(config, "type");
    struct error *errors = check_fields(arena, config,
                                        text_equal(type, "headers")  ? "headers"
                                        : text_equal(type, "bearer") ? "token"
                                                                     : NULL);
    if (errors)
        return errors;
    if (!text_equal(type, "bearer"))
        return error_at(arena, outbound_compile_headers(arena, json_get(config, "headers"), &auth->headers), "headers");
    struct slice token = slice_trim(json_slice(json_get(config, "token")));
    headers_set(arena, &auth->headers, "Authorization", text_format(arena, "Bearer %s", slice_copy(arena, token)));
    return error_at(arena, header_check_value(arena, token), "token");
}

static void report_ready(void *data)
{
    struct auth_request *pending = data;
    pending->on_ready(pending->user, NULL);
}

void auth_apply(struct auth_request *pending)
{
    LIST_EACH (header, pending->auth->headers.list)
        headers_set(pending->arena, &pending->request->headers, header->name, header->value);
    task_defer(&pending->task, pending->runtime->loop, report_ready, pending);
}

void auth_cancel(struct auth_request *pending)
{
    task_cancel(&pending->task);
}
