/* From a call's arguments to its request. */
#include "base/percent.h"
#include "tool/openapi/body.h"

#include <string.h>

/* Arguments must not empty a segment or make it a step up, which would address another operation. */
static struct error *write_path(struct arena *arena, const struct operation *operation, const json *arguments,
                                struct buffer *url)
{
    const struct slot *slot = NULL; /* the last in this segment */
    size_t segment = 0;
    for (const char *rest = operation->path;;) {
        size_t length = strcspn(rest, "{/");
        style_encode_except(url, (struct slice){rest, length}, ":@!$&'()*+,;=");
        rest += length;
        if (*rest == '{') {
            length = strcspn(rest, "}");
            slot = operation_slot(operation, slice_copy(arena, (struct slice){rest + 1, length - 1}), IN_PATH);
            buffer_add(url, slot_write(arena, operation, slot, json_get(arguments, slot->argument)));
            rest += length + 1;
            continue;
        }
        const char *text = buffer_text(url) + segment;
        if (slot && (!*text || text_equal(text, ".") || text_equal(text, "..")))
            return error_new(arena, ERROR_INVALID_ARGUMENTS,
                             "%s goes into the address, so it cannot be empty, \".\" or \"..\"", slot->argument);
        if (!*rest++)
            return NULL;
        buffer_add_byte(url, '/');
        segment = url->length;
        slot = NULL;
    }
}

static struct slice write_parameter(struct arena *arena, const struct operation *operation, const struct slot *slot,
                                    const json *value)
{
    if (slot->style.location != IN_QUERYSTRING || (json_is_object(value) && !slot->style.is_json))
        return slot_write(arena, operation, slot, value);
    struct buffer whole = {.arena = arena};
    percent_encode(&whole, slot->style.is_json ? json_print(arena, value) : json_to_text(arena, value));
    return buffer_slice(&whole);
}

struct error *operation_prepare(struct tool_call *call)
{
    struct arena *arena = call->arena;
    const struct operation *operation = call->function->implementation;
    struct web_request request = {.access = call->function->tool->state,
                                  .method = operation->method,
                                  .picking = operation->picking,
                                  .is_untrusted = operation->has_foreign_server};
    struct buffer url = {.arena = arena}, query = {.arena = arena}, cookies = {.arena = arena};
    buffer_add_text(&query, operation->query);
    LIST_EACH (slot, operation->slots) {
        enum location location = slot->style.location;
        const json *value =
            location == IN_PATH || location == IN_BODY ? NULL : json_get(call->arguments, slot->argument);
        if (json_is_nothing(value))
            continue;
        struct slice text = write_parameter(arena, operation, slot, value);
        struct error *error = header_check_value(arena, text);
        if (error)
            return error_new(arena, ERROR_INVALID_ARGUMENTS, "%s: %s", slot->argument, error->message);
        if (location == IN_HEADER)
            headers_set(arena, &request.headers, slot->name, text.data);
        else if (text.length)
            buffer_join(location == IN_COOKIE ? &cookies : &query, location == IN_COOKIE ? "; " : "&", text.data);
    }
    if (cookies.length)
        headers_set(arena, &request.headers, "Cookie", buffer_text(&cookies));
    buffer_add_text(&url, operation->origin);
    struct error *error;
    if ((error = write_path(arena, operation, call->arguments, &url)) ||
        (error = body_write(arena, operation, call->arguments, &request)))
        return error;
    if (query.length)
        buffer_format(&url, "?%s", buffer_text(&query));
    request.url = buffer_text(&url);
    web_call_prepare(call, &request);
    return NULL;
}
