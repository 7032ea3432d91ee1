#include "net/headers.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

void headers_add(struct arena *arena, struct headers *headers, const char *name, const char *value)
{
    LIST_PUSH(arena, headers->list, (struct header){name, value});
}

static struct header *find(const struct headers *headers, const char *name)
{
    LIST_EACH (header, headers->list)
        if (strcasecmp(header->name, name) == 0)
            return header;
    return NULL;
}

void headers_set(struct arena *arena, struct headers *headers, const char *name, const char *value)
{
    struct header *existing = find(headers, name);
    if (existing)
        existing->value = value;
    else
        headers_add(arena, headers, name, value);
}

const char *headers_get(const struct headers *headers, const char *name)
{
    const struct header *header = find(headers, name);
    return header ? header->value : NULL;
}

struct headers headers_copy(struct arena *arena, const struct headers *headers)
{
    struct headers copy = {0};
    LIST_EACH (header, headers->list)
        headers_add(arena, &copy, text_copy(arena, header->name), text_copy(arena, header->value));
    return copy;
}

struct error *header_check_name(struct arena *arena, const char *name)
{
    static const char *const reserved[] = {"host",       "content-length", "transfer-encoding",
                                           "connection", "upgrade",        "expect"};
    bool is_token = *name;
    for (const char *byte = name; *byte; byte++)
        is_token = is_token && (isalnum((unsigned char)*byte) || strchr("!#$%&'*+-.^_`|~", *byte));
    if (!is_token)
        return error_new(arena, ERROR_INVALID, "a header's name takes Latin letters, digits and hyphens");
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (strcasecmp(name, reserved[i]) == 0)
            return error_new(arena, ERROR_INVALID, "the server sets %s itself; remove it", name);
    return NULL;
}

struct error *header_check_value(struct arena *arena, struct slice value)
{
    for (size_t i = 0; i < value.length; i++)
        if (iscntrl((unsigned char)value.data[i]) && value.data[i] != '\t')
            return error_new(arena, ERROR_INVALID, "a header's value cannot hold a line break or a control character");
    return NULL;
}

char *header_media_type(struct arena *arena, const char *content_type)
{
    const char *text = content_type ? content_type : "";
    return text_in_case(arena, slice_trim((struct slice){text, strcspn(text, ";")}), tolower);
}

char *header_parameter(struct arena *arena, const char *value, const char *name)
{
    for (const char *found = value; found && (found = strcasestr(found, name)); found++) {
        const char *start = found + strlen(name);
        if (*start++ != '=' || (found > value && !strchr(";, ", found[-1])))
            continue;
        bool quoted = *start == '"';
        return slice_copy(arena, (struct slice){start + quoted, strcspn(start + quoted, quoted ? "\"" : ";, ")});
    }
    return NULL;
}
