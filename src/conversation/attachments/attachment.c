#include "conversation/attachments/attachment.h"

#include <ctype.h>
#include <string.h>

enum { MAX_NAME_BYTES = 200 };

#define MARK(bytes) {bytes, sizeof(bytes) - 1}

/* The first row that fits wins. A row with claims also needs the sender to have named one of them. */
static const struct file_type {
    struct slice mark; /* the first bytes, of which ? is any */
    const char *media_type, *extension;
    enum file_kind kind;
    const char *claims; /* extensions and media types */
} types[] = {
#define TYPE(first_bytes, type, usual_extension, ...) \
    {.mark = MARK(first_bytes), .media_type = type, .extension = usual_extension, __VA_ARGS__}
#define OFFICE "application/vnd.openxmlformats-officedocument."
    TYPE("\xFF\xD8\xFF", "image/jpeg", "jpg", .kind = FILE_IMAGE),
    TYPE("\x89PNG", "image/png", "png", .kind = FILE_IMAGE),
    TYPE("GIF8", "image/gif", "gif", .kind = FILE_IMAGE),
    TYPE("RIFF????WEBP", "image/webp", "webp", .kind = FILE_IMAGE),
    TYPE("????ftyphei", "image/heic", "heic", .kind = FILE_OTHER),
    TYPE("????ftypmif", "image/heif", "heif", .kind = FILE_OTHER),
    TYPE("????ftypavi", "image/avif", "avif", .kind = FILE_OTHER),
    TYPE("OggS", "audio/ogg", "ogg", .kind = FILE_AUDIO),
    TYPE("RIFF????WAVE", "audio/wav", "wav", .kind = FILE_AUDIO),
    TYPE("fLaC", "audio/flac", "flac", .kind = FILE_AUDIO),
    TYPE("#!AMR", "audio/amr", "amr", .kind = FILE_AUDIO),
    TYPE("ID3", "audio/mpeg", "mp3", .kind = FILE_AUDIO),
    TYPE("\xFF", "audio/mpeg", "mp3", .kind = FILE_AUDIO, .claims = "mp3 audio/mpeg audio/mp3"),
    TYPE("\xFF", "audio/aac", "aac", .kind = FILE_AUDIO, .claims = "aac audio/aac"),
    TYPE("\x1A\x45\xDF\xA3", "audio/webm", "webm", .kind = FILE_AUDIO, .claims = "weba audio/webm"),
    TYPE("\x1A\x45\xDF\xA3", "video/webm", "webm", .kind = FILE_VIDEO),
    TYPE("????ftypM4A", "audio/mp4", "m4a", .kind = FILE_AUDIO),
    TYPE("????ftyp", "audio/mp4", "m4a", .kind = FILE_AUDIO, .claims = "m4a audio/mp4 audio/x-m4a"),
    TYPE("????ftypqt", "video/quicktime", "mov", .kind = FILE_VIDEO),
    TYPE("????ftyp", "video/mp4", "mp4", .kind = FILE_VIDEO),
    TYPE("%PDF-", "application/pdf", "pdf", .kind = FILE_DOCUMENT),
    TYPE("PK\3\4", OFFICE "wordprocessingml.document", "docx", .kind = FILE_DOCUMENT,
         .claims = "docx " OFFICE "wordprocessingml.document"),
    TYPE("PK\3\4", OFFICE "spreadsheetml.sheet", "xlsx", .kind = FILE_DOCUMENT,
         .claims = "xlsx " OFFICE "spreadsheetml.sheet"),
    TYPE("PK\3\4", "application/vnd.oasis.opendocument.spreadsheet", "ods", .kind = FILE_DOCUMENT,
         .claims = "ods application/vnd.oasis.opendocument.spreadsheet"),
    TYPE("PK\3\4", "application/zip", "zip", .kind = FILE_OTHER),
    TYPE("\xD0\xCF\x11\xE0", "application/vnd.ms-excel", "xls", .kind = FILE_DOCUMENT,
         .claims = "xls application/vnd.ms-excel"),
    TYPE("", "text/csv", "csv", .kind = FILE_DOCUMENT, .claims = "csv text/csv"),
    TYPE("", "text/plain", "txt", .kind = FILE_DOCUMENT, .claims = "txt md tsv log text/plain text/markdown"),
    TYPE("", "application/octet-stream", "bin", .kind = FILE_OTHER),
};

static bool has_mark(struct slice bytes, struct slice mark)
{
    for (size_t i = 0; i < mark.length; i++)
        if (i == bytes.length || (mark.data[i] != '?' && mark.data[i] != bytes.data[i]))
            return false;
    return true;
}

static bool is_claimed(struct arena *arena, const struct file_type *type, const struct incoming_file *file)
{
    const char *dot = file->name ? strrchr(file->name, '.') : NULL;
    const char *media_type = text_in_case(arena, slice_of(file->media_type), tolower);
    const struct slice claims[] = {slice_of(dot ? text_in_case(arena, slice_of(dot + 1), tolower) : NULL),
                                   {media_type, strcspn(media_type, "; ")}};
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        if (claims[i].length && text_has_word(type->claims, claims[i]))
            return true;
    return false;
}

/* A mark that turns the text round would make "photo<mark>gpj.exe" read as a JPEG's name. */
static bool changes_direction(int32_t character)
{
    return (character >= 0x202A && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
}

static const char *clean_name(struct arena *arena, const char *claimed)
{
    struct slice name = text_compose(arena, slice_of(claimed));
    struct buffer kept = {.arena = arena};
    for (size_t offset = 0, start = 0; offset < name.length; start = offset) {
        int32_t character = text_take_character(name, &offset);
        if (character == '/' || character == '\\')
            buffer_truncate(&kept, 0);
        else if (!changes_direction(character))
            buffer_add(&kept, (struct slice){name.data + start, offset - start});
    }
    struct slice whole = slice_trim(buffer_slice(&kept));
    const char *dot = whole.length > MAX_NAME_BYTES ? memrchr(whole.data + whole.length - 8, '.', 8) : NULL;
    return text_format(arena, "%s%s", text_excerpt(arena, whole, MAX_NAME_BYTES),
                       text_excerpt(arena, slice_of(dot), MAX_NAME_BYTES));
}

static const char *const kind_names[] = {[FILE_OTHER] = "file",
                                         [FILE_IMAGE] = "image",
                                         [FILE_AUDIO] = "audio",
                                         [FILE_VIDEO] = "video",
                                         [FILE_DOCUMENT] = "document"};

struct file_identity file_identify(struct arena *arena, const struct incoming_file *file)
{
    const struct file_type *type = types;
    while (!has_mark(file->bytes, type->mark) || (type->claims && !is_claimed(arena, type, file)))
        type++;
    const char *name = clean_name(arena, file->name);
    return (struct file_identity){
        .name = name[strspn(name, ".")] ? name : text_format(arena, "%s.%s", kind_names[type->kind], type->extension),
        .media_type = type->media_type,
        .kind = type->kind};
}

json *file_describe(struct arena *arena, const struct file_identity *identity, size_t size)
{
    json *description = json_new_object(arena);
    json_set_text(arena, description, "name", identity->name);
    json_set_text(arena, description, "kind", kind_names[identity->kind]);
    json_set_text(arena, description, "media_type", identity->media_type);
    json_set_integer(arena, description, "size", (int64_t)size);
    return description;
}

struct slice message_plain_text(struct arena *arena, const json *message)
{
    struct slice own = json_slice(json_get(message, "text"));
    if (!json_get(message, "attachments"))
        return own;
    struct buffer text = {.arena = arena};
    buffer_add(&text, own);
    JSON_EACH (attachment, json_get(message, "attachments"))
        buffer_join(&text, "\n", text_format(arena, "[%s]", json_get_text(attachment.value, "name")));
    return buffer_slice(&text);
}

bool message_has_more_than_text(const json *message)
{
    JSON_EACH (attachment, json_get(message, "attachments"))
        if (!json_get(attachment.value, "transcribed"))
            return true;
    return false;
}
