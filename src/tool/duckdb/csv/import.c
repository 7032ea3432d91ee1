#include "tool/duckdb/csv/import.h"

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

const char *csv_excerpt(const struct csv_import *import, struct slice text)
{
    return text_excerpt(import->arena, text, EXCERPT_BYTES);
}

struct csv_reader *csv_read_data(const struct csv_import *import)
{
    return csv_reader_new(import->arena, import->data, import->text.data + import->text.length, import->delimiter);
}
