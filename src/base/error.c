#include "base/error.h"

#include "base/buffer.h"

static const struct {
    const char *name;
    int http_status;
} codes[] = {
#define X(constant, code, status) [ERROR_##constant] = {code, status},
    ERROR_CODES(X)
#undef X
};

struct error *error_new(struct arena *arena, enum error_code code, const char *format, ...)
{
    struct error *error = ARENA_NEW(arena, struct error);
    va_list arguments;
    va_start(arguments, format);
    *error = (struct error){.code = code, .message = text_vformat(arena, format, arguments), .pointer = ""};
    va_end(arguments);
    return error;
}

char *pointer_join(struct arena *arena, const char *pointer, const char *token)
{
    struct buffer joined = {.arena = arena};
    buffer_add_text(&joined, pointer);
    buffer_add_byte(&joined, '/');
    for (; *token; token++) {
        if (*token == '~' || *token == '/')
            buffer_add_text(&joined, *token == '~' ? "~0" : "~1");
        else
            buffer_add_byte(&joined, *token);
    }
    return buffer_text(&joined);
}

struct error *error_under(struct arena *arena, struct error *errors, const char *pointer)
{
    for (struct error *error = errors; error; error = error->next)
        error->pointer = text_format(arena, "%s%s", pointer, error->pointer);
    return errors;
}

struct error *error_at(struct arena *arena, struct error *errors, const char *token)
{
    return errors ? error_under(arena, errors, pointer_join(arena, "", token)) : NULL;
}

struct error *error_at_index(struct arena *arena, struct error *errors, size_t index)
{
    return errors ? error_under(arena, errors, text_format(arena, "/%zu", index)) : NULL;
}

struct error *error_prefix(struct arena *arena, struct error *errors, const char *format, ...)
{
    if (!errors)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    const char *prefix = text_vformat(arena, format, arguments);
    va_end(arguments);
    for (struct error *error = errors; error; error = error->next)
        error->message = text_format(arena, "%s: %s", prefix, error->message);
    return errors;
}

void error_append(struct error **list, struct error *more)
{
    while (more && *list)
        list = &(*list)->next;
    if (more)
        *list = more;
}

struct error *error_copy(struct arena *arena, const struct error *errors)
{
    struct error *first = NULL, **end = &first;
    for (; errors; errors = errors->next) {
        *end = ARENA_NEW(arena, struct error);
        **end = (struct error){.code = errors->code,
                               .message = text_copy(arena, errors->message),
                               .pointer = text_copy(arena, errors->pointer),
                               .file = text_copy(arena, errors->file),
                               .line = errors->line};
        end = &(*end)->next;
    }
    return first;
}

char *error_describe(struct arena *arena, const struct error *errors)
{
    struct buffer text = {.arena = arena};
    for (; errors; errors = errors->next) {
        buffer_join(&text, "; ", errors->pointer);
        buffer_format(&text, "%s%s", *errors->pointer ? ": " : "", errors->message);
    }
    return buffer_text(&text);
}

const char *error_code_name(enum error_code code)
{
    return codes[code].name;
}

enum error_code error_code_from_name(const char *name)
{
    for (size_t code = 0; code < COUNT_OF(codes); code++)
        if (text_equal(codes[code].name, name))
            return (enum error_code)code;
    return ERROR_INTERNAL;
}

int error_http_status(enum error_code code)
{
    return codes[code].http_status;
}
