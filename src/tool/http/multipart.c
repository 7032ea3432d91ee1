#include "tool/http/multipart.h"

#include "base/token.h"
#include "net/form.h"

static void add_part(struct buffer *body, const char *boundary, const char *name, const json *value)
{
    struct arena *arena = body->arena;
    struct form_part part = {
        .name = name, .filename = json_get_text(value, "filename"), .media_type = json_get_text(value, "content_type")};
    bool is_file = part.filename && part.media_type && !header_check_value(arena, slice_of(part.media_type)) &&
                   base64_decode(arena, json_slice(json_get(value, "base64")), BASE64_STANDARD, &part.bytes) &&
                   part.bytes.length;
    if (!is_file)
        part =
            (struct form_part){.name = name,
                               .media_type = json_is_object(value) || json_is_array(value) ? "application/json" : NULL,
                               .bytes = json_to_text(arena, value)};
    if (!json_is_nothing(value))
        form_add_part(body, boundary, &part);
}

void multipart_write(struct arena *arena, const json *fields, struct web_request *request)
{
    const char *boundary = token_new_secret(arena, "beseda");
    struct buffer body = {.arena = arena};
    JSON_EACH (field, json_is_object(fields) ? fields : NULL) {
        if (!json_is_array(field.value))
            add_part(&body, boundary, field.key, field.value);
        JSON_EACH (item, json_is_array(field.value) ? field.value : NULL)
            add_part(&body, boundary, field.key, item.value);
    }
    form_end_parts(&body, boundary);
    request->body = buffer_slice(&body);
    headers_set(arena, &request->headers, "Content-Type",
                text_format(arena, "multipart/form-data; boundary=%s", boundary));
}
