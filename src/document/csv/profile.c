#include "document/csv/profile.h"

#include "document/csv/cells.h"
#include "document/csv/totals.h"

#include <string.h>
#include <sys/param.h>

/* A spreadsheet shows an integer of this many digits with an exponent, and saves what it shows. */
enum { SHORTEST_ROUNDED = 12, LONGEST_ROUNDED = 20 };

/* A value, with its place. */
struct cell {
    const struct csv_import *import;
    struct slice text;
    unsigned line;
};

/* Without its last zeros, and how long it was with them. */
struct fraction {
    int64_t digits;
    int scale, written_scale;
};

static void note_example(struct example *example, const struct cell *cell)
{
    if (!example->line)
        *example = (struct example){cell->line, csv_excerpt(cell->import, cell->text)};
}

static void note_fit(struct fitness *fitness, const bool fits[2], bool differ, const struct cell *cell)
{
    fitness->count += fits[0] || fits[1];
    for (int reading = 0; reading < 2; reading++) {
        fitness->fitting[reading] += fits[reading];
        if (!fits[reading])
            note_example(&fitness->misfit[reading], cell);
    }
    if (fits[0] && fits[1] && differ)
        note_example(&fitness->ambiguous, cell);
}

/* 1.1 and 1.10 are one number, but two versions or items of a list. */
static void note_fraction(struct profile *profile, const struct csv_number *number, const struct cell *cell)
{
    enum { REMEMBERED = 4093 };
    if (number->scale <= 0 || number->unit || number->is_grouped_by_mark || number->digits <= 0 ||
        number->digits > INT64_MAX || memchr(cell->text.data, 'e', cell->text.length) ||
        memchr(cell->text.data, 'E', cell->text.length))
        return;
    struct fraction fraction = {(int64_t)number->digits, number->scale, number->scale};
    for (; fraction.scale && fraction.digits % 10 == 0; fraction.scale--)
        fraction.digits /= 10;
    if (!fraction.scale)
        return;
    if (!profile->fractions) {
        profile->fractions = ARENA_ARRAY(cell->import->arena, struct fraction, REMEMBERED);
        profile->shortest_scale = number->scale;
    }
    profile->shortest_scale = MIN(profile->shortest_scale, number->scale);
    if (fraction.scale < number->scale && number->scale > profile->padded_scale) {
        profile->padded_scale = number->scale;
        profile->padded.line = 0;
        note_example(&profile->padded, cell);
    }
    profile->counts_past_nine |= number->scale == 2 && number->digits % 100 == 10 && profile->last_scale == 1 &&
                                 profile->last_digits == (number->digits / 100 * 10) + 9;
    profile->last_digits = (int64_t)number->digits;
    profile->last_scale = number->scale;
    struct fraction *earlier = &profile->fractions[fraction.digits % REMEMBERED];
    if (earlier->digits == fraction.digits && earlier->scale == fraction.scale &&
        earlier->written_scale != fraction.written_scale)
        note_example(&profile->twin, cell);
    *earlier = fraction;
}

static bool note_number(struct profile *profile, const struct cell *cell)
{
    struct csv_number numbers[2];
    bool fits[2] = {csv_read_number(cell->text, DECIMAL_POINT, &numbers[0])};
    bool agree = fits[0] && !numbers[0].has_mark;
    fits[1] = agree || csv_read_number(cell->text, DECIMAL_COMMA, &numbers[1]);
    const struct csv_number *either = &numbers[!fits[0]];
    if (!fits[0] && !fits[1])
        return false;
    if (!profile->numbers.count)
        profile->unit = either->unit;
    if (either->unit != profile->unit)
        return false;
    profile->is_text |= either->is_code;
    profile->serials += cell->text.length == 5 && agree && either->digits >= 10000 && either->digits < 60000;
    if (fits[DECIMAL_POINT])
        note_fraction(profile, either, cell);
    if (either->scale < 0 && either->whole_digits >= SHORTEST_ROUNDED && either->whole_digits <= LONGEST_ROUNDED)
        note_example(&profile->rounded, cell);
    for (int reading = 0; reading < 2; reading++) {
        const struct csv_number *number = &numbers[agree ? 0 : reading];
        if (!fits[reading])
            continue;
        profile->whole_digits[reading] = MAX(profile->whole_digits[reading], number->whole_digits);
        profile->scale[reading] = MAX(profile->scale[reading], number->scale);
        profile->sum[reading] += csv_number_roughly(number);
        profile->is_grouped_by_mark[reading] |= number->is_grouped_by_mark;
    }
    note_fit(&profile->numbers, fits, !agree, cell);
    return true;
}

static bool note_moment(struct profile *profile, const struct cell *cell)
{
    struct csv_moment moments[2];
    bool fits[2] = {csv_read_moment(cell->text, DAY_FIRST, &moments[0])};
    bool has_two = moments[0].has_two_readings;
    fits[1] = has_two ? csv_read_moment(cell->text, MONTH_FIRST, &moments[1]) : fits[0];
    const struct csv_moment *either = &moments[!fits[0]];
    if (!fits[0] && !fits[1])
        return false;
    if (!profile->moments.count)
        profile->has_zone = either->has_zone;
    if (either->has_zone != profile->has_zone)
        return false;
    profile->has_time |= either->has_time;
    if (either->has_short_year)
        note_example(&profile->short_year, cell);
    bool differ = has_two && moments[0].microseconds != moments[1].microseconds;
    note_fit(&profile->moments, fits, differ, cell);
    if (has_two)
        note_fit(either->has_open_order ? &profile->slashed : &profile->dotted, fits, differ, cell);
    return true;
}

static void note_cell(struct profile *profile, const struct cell *cell, const json *null_values)
{
    static const bool neither[2];
    /* A column that has opened with this many words is one of text, whatever follows. */
    enum { ENOUGH_WORDS = 1000 };
    bool is_listed = csv_is_listed(cell->text, null_values), is_number = !is_listed && note_number(profile, cell);
    bool is_moment = !is_listed && !is_number && note_moment(profile, cell), truth;
    if (!is_number && !is_moment && (is_listed || csv_means_missing(cell->text))) {
        profile->missing++;
        note_example(&profile->first_missing, cell);
        return;
    }
    profile->values++;
    if (!is_number)
        note_fit(&profile->numbers, neither, false, cell);
    if (!is_moment)
        note_fit(&profile->moments, neither, false, cell);
    profile->booleans += !is_number && !is_moment && csv_read_boolean(cell->text, &truth);
    size_t typed = profile->numbers.count + profile->moments.count + profile->booleans;
    profile->is_text |= profile->values == ENOUGH_WORDS && typed * 10 < ENOUGH_WORDS;
}

/* As where two exports were joined. */
static bool repeats_header(const struct csv_record *record, const struct csv_record *header)
{
    if (record->count != header->count || record->filled < 2)
        return false;
    for (size_t i = 0; i < record->count; i++)
        if (!slice_equal(record->fields[i].text, header->fields[i].text))
            return false;
    return true;
}

static bool is_only_dashes(const struct csv_record *record)
{
    for (size_t i = 0; i < record->count; i++)
        if (record->fields[i].text.length && !slice_equal(record->fields[i].text, slice_of("-")))
            return false;
    return record->count > 1;
}

static bool is_lone_sentence(const struct csv_record *record)
{
    struct slice first = record->fields[0].text;
    return record->filled == 1 && memchr(first.data, ' ', first.length);
}

/* A few sentences that end the file, below an empty row. */
static bool starts_footnotes(const struct csv_import *import, const struct csv_record *record, struct csv_position rest)
{
    enum { MAX_FOOTNOTES = 10 };
    if (!record->follows_gap || import->header.filled < 3 || !is_lone_sentence(record))
        return false;
    struct arena *arena = arena_new();
    struct csv_reader *reader = csv_reader_new(arena, rest, import->text.data + import->text.length, import->delimiter);
    for (int count = 0; (record = csv_next(reader)) && is_lone_sentence(record) && count < MAX_FOOTNOTES;)
        count++;
    bool is_end = !record && !csv_reader_error(reader);
    arena_free(arena);
    return is_end;
}

static const char *reason_to_skip(const struct csv_import *import, const struct csv_record *record)
{
    return repeats_header(record, &import->header) ? "repeats the header"
           : is_only_dashes(record)                ? "holds only dashes"
                                                   : NULL;
}

/* Whether each line of a value has just the separators that would make it a row of its own. */
static bool holds_rows(struct slice text, size_t field, size_t width, char delimiter)
{
    size_t column = field;
    bool has_break = false;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '\n' && column != width - 1)
            return false;
        has_break |= text.data[i] == '\n';
        column = text.data[i] == '\n' ? 0 : column + (text.data[i] == delimiter);
    }
    return has_break && column == field && width > 2;
}

/* A stray quote, and the inch mark of a later row, make one valid value of all between them. */
static struct error *check_quotes(const struct csv_import *import, const struct csv_record *record,
                                  const struct csv_table *table)
{
    LIST_EACH (column, table->columns)
        if (column->field < record->count && !column->is_stated_text &&
            holds_rows(record->fields[column->field].text, column->field, record->count, import->delimiter))
            return csv_refuse(import, "text_columns",
                              "line %u, column \"%s\": a quote seems left open, since the value runs over whole "
                              "rows; close it, or add the column to text_columns",
                              record->line, column->name);
    return NULL;
}

/* Names, below an empty row, where every column of numbers or dates so far has had nothing else. */
static struct error *check_second_table(const struct csv_import *import, const struct csv_record *record,
                                        const struct profile *profiles)
{
    bool heads_typed_column = false;
    if (!record->follows_gap || record->filled < MAX(import->header.filled, 2))
        return NULL;
    for (size_t i = 0; i < MIN(record->count, import->header.count); i++) {
        const struct profile *profile = &profiles[i];
        struct slice text = record->fields[i].text;
        if (csv_is_typed(text) || csv_means_missing(text) ||
            csv_is_listed(text, json_get(import->settings, "null_values")))
            return NULL;
        heads_typed_column |= !profile->is_text && profile->values > 1 &&
                              profile->numbers.count + profile->moments.count == profile->values;
    }
    return heads_typed_column ? csv_doubt(import, NULL,
                                          "line %u (%s) seems to start another table; save each table as a file of its "
                                          "own, or delete the empty row above it if it is data",
                                          record->line, csv_first_words(import, record))
                              : NULL;
}

/* Empty fields at the end do not count. */
static struct error *check_width(const struct csv_import *import, const struct csv_record *record)
{
    const struct csv_record *header = &import->header;
    bool is_short = record->count < header->count;
    const struct csv_record *longer = is_short ? header : record;
    for (size_t i = MIN(record->count, header->count); i < longer->count; i++)
        if (longer->fields[i].text.length)
            return csv_refuse(
                import, NULL, "line %u (%s) has %zu %s where line %u has %zu; %s", record->line,
                csv_excerpt(import, record->fields[0].text), record->count, record->count == 1 ? "field" : "fields",
                header->line, header->count,
                is_short
                    ? "add a separator for each empty value, or delete the line if it is no row"
                    : "put a value that holds the separator in double quotes, or add the missing name to the header");
    return NULL;
}

struct error *csv_profile(const struct csv_import *import, struct profile *profiles, struct csv_table *table)
{
    struct csv_reader *reader = csv_read_data(import);
    const json *null_values = json_get(import->settings, "null_values");
    size_t width = import->header.count;
    struct totals *totals = totals_new(import, profiles);
    bool is_footnote = false;
    for (const struct csv_record *record; (record = csv_next(reader));) {
        is_footnote = is_footnote || starts_footnotes(import, record, csv_reader_position(reader));
        const char *reason = is_footnote ? "is a note below the table" : reason_to_skip(import, record);
        bool is_total = false;
        bool is_last = csv_reader_position(reader).at == import->text.data + import->text.length;
        struct error *error = reason ? NULL : totals_judge(totals, record, is_last, &is_total);
        if (error || (!reason && !is_total && (error = check_second_table(import, record, profiles))))
            return error;
        reason = is_total ? "is a row of totals" : reason;
        if (reason) {
            csv_advise(import, "line %u %s, and is left out", record->line, reason);
            LIST_PUSH(import->arena, table->skipped_lines, record->line);
            continue;
        }
        error = check_width(import, record);
        bool spans_lines = csv_reader_position(reader).line > record->line + 1;
        if (error || (spans_lines && (error = check_quotes(import, record, table))))
            return error;
        for (size_t i = 0; i < MIN(width, record->count); i++) {
            const struct csv_field *field = &record->fields[i];
            profiles[i].is_text |= field->is_text;
            if (field->text.length && profiles[i].is_text)
                profiles[i].values++;
            else if (field->text.length)
                note_cell(&profiles[i], &(struct cell){import, field->text, record->line}, null_values);
        }
        totals_note_kept(totals, record);
    }
    return csv_reader_error(reader) ? csv_reader_error(reader) : totals_finish(totals);
}
