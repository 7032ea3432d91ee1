#include "tool/openapi/body.h"

#include "base/percent.h"
#include "base/token.h"
#include "net/form.h"
#include "tool/arguments.h"

#include <ctype.h>
#include <string.h>

struct slice slot_write(struct arena *arena, const struct operation *operation, const struct slot *slot,
                        const json *value)
{
    if (!json_is_object(value) || !style_spreads_members(&slot->style))
        return style_write(arena, &slot->style, slot->name, value);
    /* Or filter: {customer: …} would stand in for a bound customer. */
    json *members = json_new_object(arena);
    JSON_EACH (member, value) {
        const struct slot *other = operation_slot(operation, member.key, slot->style.location);
        if (text_equal(member.key, slot->name) ||
            (!other && !arguments_pass_for_bound(operation->function, member.key)))
            json_add(arena, members, slice_of(member.key), member.value);
    }
    return style_write(arena, &slot->style, slot->name, members);
}

static bool is_spoken_for(const struct operation *operation, const char *name)
{
    LIST_EACH (slot, operation->slots)
        if (text_equal(slot->argument, name) || (slot->style.location == IN_BODY && text_equal(slot->name, name)))
            return true;
    return false;
}

/* NULL for no body. */
static const json *collect(struct arena *arena, const struct operation *operation, const json *arguments)
{
    const struct body *body = &operation->body;
    const json *whole = body->is_whole ? json_get(arguments, "body") : NULL;
    if (whole && !json_is_object(whole))
        return whole;
    json *fields = json_new_object(arena);
    JSON_EACH (field, whole) {
        bool is_bound =
            arguments_pass_for_bound(operation->function, field.key) && !operation_slot(operation, field.key, IN_BODY);
        const json *value = is_bound ? json_get(arguments, field.key) : field.value;
        if (value)
            json_add(arena, fields, (struct slice){field.key, field.key_length}, value);
    }
    JSON_EACH (argument, arguments) {
        LIST_EACH (slot, operation->slots)
            if (slot->style.location == IN_BODY && text_equal(slot->argument, argument.key))
                json_set(arena, fields, slot->name, argument.value);
        if (body->is_open && !is_spoken_for(operation, argument.key))
            json_add(arena, fields, slice_of(argument.key), argument.value);
    }
    return whole || json_count(fields) || (body->is_expected && !body->is_whole) ? fields : NULL;
}

static struct slot field_slot(const struct operation *operation, const char *name)
{
    const struct slot *declared = operation_slot(operation, name, IN_BODY);
    return declared ? *declared : (struct slot){.name = name, .style = style_of_plain_field()};
}

/* Without a style, an object is sent as JSON and a list repeats its name. */
static void write_form(struct arena *arena, const struct operation *operation, const json *fields, struct buffer *out)
{
    if (!json_is_object(fields))
        buffer_add(out, json_to_text(arena, fields));
    JSON_EACH (field, json_is_object(fields) ? fields : NULL) {
        struct slot slot = field_slot(operation, field.key);
        slot.style.is_json =
            !slot.has_style && (json_is_object(field.value) || text_ends_with(slot.media_type, "json"));
        struct slice text = slot_write(arena, operation, &slot, field.value);
        if (text.length)
            buffer_join(out, "&", text.data);
    }
}

/* Takes either alphabet, with or without line breaks and padding. */
static bool decode(struct arena *arena, struct slice text, struct slice *out)
{
    struct buffer plain = {.arena = arena};
    for (const char *byte = text.data; byte < text.data + text.length; byte++)
        if (!isspace((unsigned char)*byte) && *byte != '=')
            buffer_add_byte(&plain, (char)(*byte == '+' ? '-' : *byte == '/' ? '_' : *byte));
    return base64_decode(arena, buffer_slice(&plain), BASE64_URL, out);
}

/* Text, a data: URI, or {text or base64, filename, content_type}. */
static struct error *read_file(struct arena *arena, const json *value, struct form_part *part)
{
    const char *text = json_text(value), *mark = text_starts_with(text, "data:") ? strstr(text, ";base64,") : NULL;
    const char *encoded = mark ? mark + strlen(";base64,") : json_get_text(value, "base64");
    if (json_is_object(value) && (encoded != NULL) == (json_get(value, "text") != NULL))
        return error_new(arena, ERROR_INVALID_ARGUMENTS, "%s: a file takes either text or base64", part->name);
    const char *type = mark ? slice_copy(arena, (struct slice){text + strlen("data:"), mark - text - strlen("data:")})
                            : json_get_text(value, "content_type");
    if (type && *type)
        part->media_type = type;
    else if (!part->media_type)
        part->media_type = "application/octet-stream";
    part->filename = json_get(value, "filename") ? json_get_text(value, "filename") : part->name;
    part->bytes = json_to_text(arena, json_is_object(value) ? json_get(value, "text") : value);
    if (header_check_value(arena, slice_of(part->media_type)))
        return error_new(arena, ERROR_INVALID_ARGUMENTS, "%s: content_type must be one line", part->name);
    if (encoded && !decode(arena, slice_of(encoded), &part->bytes))
        return error_new(arena, ERROR_INVALID_ARGUMENTS, "%s: this is not valid base64", part->name);
    return NULL;
}

struct multipart {
    struct arena *arena;
    const char *boundary;
    struct buffer *out;
    struct error *error;
};

static void write_part(struct multipart *multipart, const struct slot *slot, const json *value)
{
    bool is_structured = json_is_object(value) || json_is_array(value);
    struct form_part part = {slot->name, NULL, slot->media_type, json_to_text(multipart->arena, value)};
    if (json_is_nothing(value))
        return;
    if (slot->is_file)
        error_append(&multipart->error, multipart->error ? NULL : read_file(multipart->arena, value, &part));
    else if (is_structured && !part.media_type)
        part.media_type = "application/json";
    form_add_part(multipart->out, multipart->boundary, &part);
}

/* A style gives the pairs that a form would have, and each becomes a part. */
static void write_styled_parts(struct multipart *multipart, struct slice form)
{
    struct arena *arena = multipart->arena;
    char *rest = slice_copy(arena, form);
    for (char *pair; form.length && (pair = strsep(&rest, "&"));) {
        struct slot slot = {.name = percent_decode(arena, slice_of(strsep(&pair, "=")), false)};
        write_part(multipart, &slot, json_new_text(arena, percent_decode(arena, slice_of(pair), false)));
    }
}

static void write_multipart(struct multipart *multipart, const struct operation *operation, const json *fields)
{
    struct arena *arena = multipart->arena;
    JSON_EACH (field, fields) {
        struct slot slot = field_slot(operation, field.key ? field.key : "file");
        if (slot.has_style && !slot.is_file)
            write_styled_parts(multipart, slot_write(arena, operation, &slot, field.value));
        else if (json_is_array(field.value) && !text_ends_with(slot.media_type, "json"))
            JSON_EACH (item, field.value)
                write_part(multipart, &slot, item.value);
        else
            write_part(multipart, &slot, field.value);
    }
    if (!json_is_object(fields) && !json_is_array(fields))
        write_part(multipart, &(struct slot){.name = "file", .is_file = true}, fields);
    form_end_parts(multipart->out, multipart->boundary);
}

struct error *body_write(struct arena *arena, const struct operation *operation, const json *arguments,
                         struct web_request *request)
{
    const struct body *body = &operation->body;
    const json *value = body->format ? collect(arena, operation, arguments) : NULL;
    if (!value)
        return NULL;
    struct buffer out = {.arena = arena};
    struct form_part whole = {.name = "body", .media_type = body->media_type};
    struct error *error = NULL;
    if (body->format == BODY_JSON) {
        json_write(&out, value);
    } else if (body->format == BODY_FORM) {
        write_form(arena, operation, value, &out);
    } else if (body->format == BODY_MULTIPART) {
        struct multipart multipart = {arena, token_new_secret(arena, "beseda"), &out};
        write_multipart(&multipart, operation, value);
        whole.media_type = text_format(arena, "%s; boundary=%s", body->media_type, multipart.boundary);
        error = multipart.error;
    } else if (json_is_string(value) && text_starts_with(body->media_type, "text/")) {
        buffer_add(&out, json_slice(value));
        if (!header_parameter(arena, body->media_type, "charset"))
            whole.media_type = text_format(arena, "%s; charset=utf-8", body->media_type);
    } else if (!(error = read_file(arena, value, &whole))) {
        buffer_add(&out, whole.bytes);
    }
    request->body = buffer_slice(&out);
    headers_set(arena, &request->headers, "Content-Type", whole.media_type);
    return error;
}
