#include "document/csv/records.h"

#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

/* What a byte may mean. */
enum { ENDS_FIELD = 1, ENDS_LINE = 2, QUOTE = 4, ODD_SPACE = 8, COMBINES = 16 };

struct csv_reader {
    struct arena *arena, *scratch; /* the second holds the current record's rewritten fields */
    const char *at, *end;
    unsigned line;
    unsigned char meanings[256];
    struct csv_record record;
    struct csv_field fields[CSV_MAX_COLUMNS];
    struct error *error;
};

static void free_scratch(void *data)
{
    struct csv_reader *reader = data;
    arena_free(reader->scratch);
    reader->scratch = NULL;
}

struct csv_reader *csv_reader_new(struct arena *arena, struct csv_position start, const char *end, char delimiter)
{
    struct csv_reader *reader = ARENA_NEW(arena, struct csv_reader);
    *reader = (struct csv_reader){.arena = arena,
                                  .at = start.at,
                                  .end = end,
                                  .line = start.line,
                                  /* The high ones lead the UTF-8 of such characters. */
                                  .meanings = {['\n'] = ENDS_FIELD | ENDS_LINE,
                                               ['\r'] = ENDS_FIELD | ENDS_LINE,
                                               ['"'] = QUOTE,
                                               [0xC2] = ODD_SPACE,
                                               [0xE2] = ODD_SPACE,
                                               [0xCC] = COMBINES,
                                               [0xCD] = COMBINES,
                                               [0xE1] = COMBINES,
                                               [0xE3] = COMBINES}};
    reader->meanings[(unsigned char)delimiter] |= ENDS_FIELD;
    arena_on_free(arena, free_scratch, reader);
    return reader;
}

static unsigned meaning_at(const struct csv_reader *reader, const char *at)
{
    return at < reader->end ? reader->meanings[(unsigned char)*at] : ENDS_FIELD | ENDS_LINE;
}

static bool fail(struct csv_reader *reader, const char *problem)
{
    reader->error = error_new(reader->arena, ERROR_INVALID, "line %u %s", reader->record.line, problem);
    return false;
}

static size_t odd_space_bytes(const char *at, const char *end)
{
    if (end - at >= 2 && !memcmp(at, "\u00A0", 2))
        return 2;
    return end - at >= 3 && (!memcmp(at, "\u202F", 3) || !memcmp(at, "\u2009", 3)) ? 3 : 0;
}

static struct slice rewrite(struct csv_reader *reader, struct slice raw, unsigned seen)
{
    if (!reader->scratch)
        reader->scratch = arena_new();
    char *text = arena_reserve(reader->scratch, raw.length), *to = text;
    for (const char *at = raw.data, *end = at + raw.length; at < end; at++) {
        size_t space = odd_space_bytes(at, end);
        *to++ = space ? ' ' : *at == '\r' ? '\n' : *at;
        if (space)
            at += space - 1;
        else if ((*at == '"' && seen & QUOTE) || (*at == '\r' && at + 1 < end && at[1] == '\n'))
            at++;
    }
    struct slice plain = {text, to - text};
    return seen & COMBINES ? text_compose(reader->scratch, plain) : plain;
}

/* In seen, QUOTE means that quotes are doubled. */
static bool read_bare(struct csv_reader *reader, struct slice *raw, unsigned *seen)
{
    const char *at = reader->at, *end = reader->end;
    unsigned all = 0;
    for (unsigned meaning; at < end && !((meaning = reader->meanings[(unsigned char)*at]) & ENDS_FIELD); at++)
        all |= meaning;
    *raw = (struct slice){reader->at, at - reader->at};
    *seen = all & ~QUOTE;
    reader->at = at;
    return true;
}

/* Such as: "Birch" table. The quotes are part of the text. */
static bool read_falsely_quoted(struct csv_reader *reader, const char *closing, struct slice *raw, unsigned *seen)
{
    read_bare(reader, raw, seen);
    size_t quotes = 0;
    for (size_t i = 0; i < raw->length; i++)
        quotes += raw->data[i] == '"';
    return (reader->at > closing && quotes == 2) ||
           fail(reader, "has a quote inside a quoted value, or one that is never closed; write an inner quote twice");
}

static bool read_quoted(struct csv_reader *reader, struct slice *raw, unsigned *seen)
{
    const char *start = reader->at + 1, *at = start, *end = reader->end;
    unsigned lines = 0;
    for (*seen = 0; at < end && (*at != '"' || (at + 1 < end && at[1] == '"')); at += *at == '"' ? 2 : 1) {
        *seen |= reader->meanings[(unsigned char)*at];
        lines += *at == '\n' || (*at == '\r' && (at + 1 == end || at[1] != '\n'));
    }
    if (at == end)
        return fail(reader, "has a quote that is never closed");
    const char *after = at + 1;
    while (after < end && *after == ' ')
        after++;
    if (!(meaning_at(reader, after) & ENDS_FIELD))
        return read_falsely_quoted(reader, at, raw, seen);
    *raw = (struct slice){start, at - start};
    reader->at = after;
    reader->line += lines;
    return true;
}

static bool read_field(struct csv_reader *reader, struct csv_field *field)
{
    while (reader->at < reader->end && *reader->at == ' ')
        reader->at++;
    struct slice text;
    unsigned seen;
    bool is_quoted = reader->at < reader->end && *reader->at == '"';
    if (!(is_quoted ? read_quoted(reader, &text, &seen) : read_bare(reader, &text, &seen)))
        return false;
    if (text.length > CSV_MAX_FIELD_BYTES)
        return fail(reader, "has a value over the limit of 1 MiB; a quote may be left open");
    if (seen & ~ENDS_FIELD)
        text = rewrite(reader, text, seen);
    if (text.length && ((unsigned char)*text.data <= ' ' || (unsigned char)text.data[text.length - 1] <= ' '))
        text = slice_trim(text);
    field->is_text = text.length > 2 && *text.data == '=' && text.data[1] == '"' &&
                     memchr(text.data + 2, '"', text.length - 2) == text.data + text.length - 1;
    field->text = field->is_text ? (struct slice){text.data + 2, text.length - 3} : text;
    return true;
}

static bool read_record(struct csv_reader *reader)
{
    struct csv_record *record = &reader->record;
    *record = (struct csv_record){.fields = reader->fields, .line = reader->line};
    /* Each of several files that were joined brings its byte order mark. */
    reader->at = slice_without_bom((struct slice){reader->at, reader->end - reader->at}).data;
    for (;; reader->at++) {
        struct csv_field field;
        if (!read_field(reader, &field))
            return false;
        /* A spreadsheet may pad each row to its own full width. */
        if (record->count < CSV_MAX_COLUMNS)
            record->fields[record->count++] = field;
        else if (field.text.length)
            return fail(reader, "has more than the limit of 1000 columns");
        record->filled += field.text.length > 0;
        if (meaning_at(reader, reader->at) & ENDS_LINE)
            break;
    }
    if (reader->at < reader->end)
        reader->at += reader->end - reader->at > 1 && !memcmp(reader->at, "\r\n", 2) ? 2 : 1;
    reader->line++;
    return true;
}

const struct csv_record *csv_next(struct csv_reader *reader)
{
    if (reader->scratch)
        free_scratch(reader);
    for (bool follows_gap = false; reader->at < reader->end && !reader->error && read_record(reader);
         follows_gap = true) {
        reader->record.follows_gap = follows_gap;
        if (reader->record.filled)
            return &reader->record;
    }
    return NULL;
}

struct error *csv_reader_error(const struct csv_reader *reader)
{
    return reader->error;
}

struct csv_position csv_reader_position(const struct csv_reader *reader)
{
    return (struct csv_position){reader->at, reader->line};
}
