#include "tool/duckdb/workbook.h"

#include "base/file.h"
#include "document/spreadsheet.h"

#include <string.h>
#include <sys/mman.h>

enum { MAX_SHEETS = 200, FLUSH_BYTES = 65536, MAX_ROW = 1048576 };

struct writer {
    struct arena *arena;
    const json *wanted; /* names of sheets, or NULL for all */
    bool has_decimal_comma;
    json *parts, *names, *notes;
    int file;
    struct buffer text;
    struct error *error;

    json *part; /* NULL in a sheet that is not wanted */
    int64_t bytes, rows;
};

static void flush(struct writer *writer)
{
    if (!writer->error)
        writer->error = file_write_all(writer->arena, writer->file, "its text", buffer_slice(&writer->text));
    writer->bytes += (int64_t)writer->text.length;
    buffer_truncate(&writer->text, 0);
    if (writer->part)
        json_set_integer(writer->arena, writer->part, "bytes", writer->bytes);
}

static void on_sheet(void *data, const char *name)
{
    struct writer *writer = data;
    struct arena *arena = writer->arena;
    flush(writer);
    const json *kept = json_push(arena, writer->names, json_new_text(arena, text_copy(arena, name)));
    writer->part = NULL;
    writer->bytes = writer->rows = 0;
    if (writer->wanted && !json_has_text(writer->wanted, name))
        return;
    writer->part = json_push(arena, writer->parts, json_new_object(arena));
    json_set(arena, writer->part, "name", kept);
}

static void write_cell(struct writer *writer, const json *cell)
{
    struct buffer *text = &writer->text;
    size_t start = text->length;
    if (json_is_number(cell)) {
        buffer_format(text, "%.15g", json_number(cell));
        char *point = writer->has_decimal_comma ? strchr(text->data + start, '.') : NULL;
        if (point)
            *point = ',';
        return;
    }
    buffer_add_byte(text, '"');
    for (const char *at = json_slice(cell).data; *at; at++)
        buffer_add(text, *at == '"' ? slice_of("\"\"") : (struct slice){at, 1});
    buffer_add_byte(text, '"');
}

static void on_row(void *data, int64_t number, const json *cells)
{
    struct writer *writer = data;
    if (!writer->part || number > MAX_ROW)
        return;
    while (++writer->rows < number)
        buffer_add_byte(&writer->text, '\n');
    JSON_EACH (cell, cells) {
        buffer_add_text(&writer->text, cell.index ? "\t" : "");
        write_cell(writer, cell.value);
    }
    buffer_add_byte(&writer->text, '\n');
    if (writer->text.length > FLUSH_BYTES)
        flush(writer);
}

static void on_note(void *data, const char *sentence)
{
    const struct writer *writer = data;
    json_push(writer->arena, writer->notes, json_new_text(writer->arena, text_copy(writer->arena, sentence)));
}

static struct error *check_sheets(const struct writer *writer)
{
    struct arena *arena = writer->arena;
    JSON_EACH (name, writer->wanted)
        if (!json_has_text(writer->names, json_text(name.value)))
            return error_at(arena,
                            error_new(arena, ERROR_INVALID, "it has no sheet \"%s\" with anything in it, only %s",
                                      json_text(name.value), json_print(arena, writer->names).data),
                            "sheets");
    if (json_count(writer->parts) > MAX_SHEETS)
        return error_at(arena, error_new(arena, ERROR_INVALID, "it has more than %d sheets; choose some", MAX_SHEETS),
                        "sheets");
    return json_count(writer->parts) ? NULL : error_new(arena, ERROR_INVALID, "it is empty");
}

struct error *workbook_to_text(struct arena *arena, const struct project_file *file, json *job, json *notes, int *text)
{
    struct writer writer = {.arena = arena,
                            .wanted = json_get(job, "sheets"),
                            .has_decimal_comma = text_equal(json_get_text(job, "decimal"), "comma"),
                            .parts = json_set_array(arena, job, "parts"),
                            .names = json_new_array(arena),
                            .notes = notes,
                            .file = *text = memfd_create("beseda-sheets", MFD_CLOEXEC)};
    if (writer.file < 0)
        return file_error(arena, "convert", "it");
    json_set_text(arena, job, "delimiter", "tab");
    const struct sheet_listener listener = {
        .on_sheet = on_sheet, .on_row = on_row, .on_note = on_note, .user = &writer};
    struct error *error =
        spreadsheet_read(arena, &(struct document_source){.name = file->name, .path = file->path}, &listener);
    flush(&writer);
    buffer_free(&writer.text);
    return error ? error : writer.error ? writer.error : check_sheets(&writer);
}
