#include "api/openai/content_files.h"

#include "base/token.h"

#include <string.h>

static const struct part_type {
    const char *type, *kind, *source;
} part_types[] = {
    {.type = "image_url", .kind = "image", .source = "/image_url/url"},
    {.type = "input_audio", .kind = "audio", .source = "/input_audio/data"},
    {.type = "file", .kind = "file", .source = "/file/file_data"},
};

static const struct part_type *type_of(const json *part)
{
    for (size_t i = 0; i < COUNT_OF(part_types); i++)
        if (text_equal(json_get_text(part, "type"), part_types[i].type))
            return &part_types[i];
    return NULL;
}

const char *content_file_kind(const json *part)
{
    return type_of(part) ? type_of(part)->kind : NULL;
}

struct slice content_file_source(const json *part)
{
    return json_slice(type_of(part) ? json_pointer(part, type_of(part)->source) : NULL);
}

static struct error *read_part(struct arena *arena, const json *part, struct incoming_file *out)
{
    const char *source = content_file_source(part).data;
    const char *comma = text_starts_with(source, "data:") ? strchr(source, ',') : NULL;
    const char *format = json_text(json_pointer(part, "/input_audio/format"));
    *out = (struct incoming_file){.name = json_text(json_pointer(part, "/file/filename")),
                                  .media_type = format ? text_format(arena, "audio/%s", format) : NULL};
    if (comma)
        out->media_type = slice_copy(arena, (struct slice){source + strlen("data:"), comma - source - strlen("data:")});
    if (base64_decode(arena, slice_of(comma ? comma + 1 : source), BASE64_STANDARD, &out->bytes) && out->bytes.length)
        return NULL;
    return error_under(arena,
                       error_new(arena, ERROR_INVALID,
                                 "must be the file itself, in base64 or as a data: URL; addresses and ids are not "
                                 "fetched"),
                       type_of(part)->source);
}

struct error *content_files_read(struct arena *arena, const json *content, struct content_files *out)
{
    JSON_EACH (part, content) {
        if (!type_of(part.value))
            continue;
        struct incoming_file file;
        struct error *error = read_part(arena, part.value, &file);
        if (error)
            return error_at_index(arena, error, part.index);
        LIST_PUSH(arena, out->list, file);
    }
    if (out->list.count > ATTACHMENTS_PER_MESSAGE)
        return error_new(arena, ERROR_TOO_LARGE, "a message may have at most %d files", ATTACHMENTS_PER_MESSAGE);
    return NULL;
}
