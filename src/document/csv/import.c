#include "document/csv/import.h"

enum { MAX_ADVICE = 50, EXCERPT_BYTES = 80 };

void csv_advise(const struct csv_import *import, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (json_count(import->advice) < MAX_ADVICE)
        json_push(import->arena, import->advice,
                  json_new_text(import->arena, text_vformat(import->arena, format, arguments)));
    va_end(arguments);
}

struct error *csv_refuse(const struct csv_import *import, const char *setting, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = error_new(import->arena, ERROR_INVALID, "%s", text_vformat(import->arena, format, arguments));
    va_end(arguments);
    return setting ? error_at(import->arena, error, setting) : error;
}

struct error *csv_doubt(const struct csv_import *import, const char *setting, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_vformat(import->arena, format, arguments);
    va_end(arguments);
    if (!json_is_true(json_get(import->settings, "is_in_use")))
        return csv_refuse(import, setting, "%s", message);
    csv_advise(import, "%s", message);
    return NULL;
}

const char *csv_excerpt(const struct csv_import *import, struct slice text)
{
    return text_excerpt(import->arena, text, EXCERPT_BYTES);
}

const char *csv_first_words(const struct csv_import *import, const struct csv_record *record)
{
    struct buffer words = {.arena = import->arena};
    for (size_t i = 0; i < record->count; i++)
        if (record->fields[i].text.length)
            buffer_join(&words, " | ",
                        slice_copy(import->arena, text_shorten(record->fields[i].text, EXCERPT_BYTES + 1)));
    return csv_excerpt(import, buffer_slice(&words));
}

struct csv_reader *csv_read_data(const struct csv_import *import)
{
    return csv_reader_new(import->arena, import->data, import->text.data + import->text.length, import->delimiter);
}
