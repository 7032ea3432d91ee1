#include "document/csv/cells.h"
#include "document/csv/import.h"

#include <string.h>
#include <sys/param.h>

enum { SAMPLE_RECORDS = 200, SAMPLE_BYTES = 4 * 1024 * 1024 };

struct row {
    struct csv_record record;
    struct csv_position after;
    size_t typed; /* fields that are numbers, dates or booleans */
};

/* The start of the file, as one delimiter splits it. */
struct sample {
    char delimiter;
    LIST(struct row) rows;
    struct error *error;
    size_t commonest;                /* count of fields, among those above one */
    size_t agreeing, first_agreeing; /* the rows that have it */
    size_t used_columns;
};

static struct row keep_row(struct arena *arena, const struct csv_record *record, struct csv_position after)
{
    struct row row = {*record, after};
    row.record.fields = ARENA_ARRAY(arena, struct csv_field, record->count);
    for (size_t i = 0; i < record->count; i++) {
        struct slice text = record->fields[i].text;
        row.record.fields[i].text = (struct slice){slice_copy(arena, text), text.length};
        row.typed += csv_is_typed(text);
    }
    return row;
}

static struct sample take_sample(const struct csv_import *import, char delimiter)
{
    struct sample sample = {delimiter};
    struct csv_reader *reader =
        csv_reader_new(import->arena, import->data, import->text.data + import->text.length, delimiter);
    size_t with_count[CSV_MAX_COLUMNS + 1] = {0}, commonest = 0;
    bool is_used[CSV_MAX_COLUMNS] = {0};
    for (const struct csv_record *record; sample.rows.count < SAMPLE_RECORDS && (record = csv_next(reader));) {
        LIST_PUSH(import->arena, sample.rows, keep_row(import->arena, record, csv_reader_position(reader)));
        if (record->count > 1 && ++with_count[record->count] > with_count[commonest])
            commonest = record->count;
        for (size_t i = 0; i < record->count; i++) {
            sample.used_columns += !is_used[i] && record->fields[i].text.length;
            is_used[i] |= record->fields[i].text.length > 0;
        }
        if (csv_reader_position(reader).at - import->data.at > SAMPLE_BYTES)
            break;
    }
    sample.error = csv_reader_error(reader);
    sample.commonest = commonest;
    sample.agreeing = with_count[commonest];
    while (commonest && sample.rows.items[sample.first_agreeing].record.count != commonest)
        sample.first_agreeing++;
    return sample;
}

/* In order of precedence: commas are common inside the values of a file that has another delimiter. */
static const struct {
    const char *name;
    char byte;
} delimiters[] = {{"tab", '\t'}, {"semicolon", ';'}, {"comma", ','}, {"pipe", '|'}};

/* From the settings, or from Excel's own first line, "sep=;". */
static char stated_delimiter(struct csv_import *import)
{
    struct csv_reader *reader = csv_read_data(import);
    const struct csv_record *first = csv_next(reader);
    const char *start = import->text.data + (import->text.length && *import->text.data == '"');
    char stated = '\0';
    if (first && first->fields[0].text.length <= 5 && csv_match_word(first->fields[0].text, "sep=") &&
        first->line == 1 && start + 4 < import->text.data + import->text.length && (unsigned char)start[4] < 0x80) {
        stated = start[4];
        import->data = csv_reader_position(reader);
    }
    for (size_t i = 0; i < COUNT_OF(delimiters); i++)
        if (text_equal(delimiters[i].name, json_get_text(import->settings, "delimiter")))
            return delimiters[i].byte;
    return stated;
}

static bool agrees_at(const struct sample *sample, unsigned line)
{
    LIST_EACH (row, sample->rows)
        if (row->record.line == line)
            return row->record.count == sample->commonest;
    return false;
}

/* Neither a faulty line nor a title with a comma may hand a file of semicolons over to its decimal commas. */
static bool outweighs(const struct sample *later, const struct sample *earlier)
{
    if (later->agreeing <= earlier->agreeing)
        return false;
    if (!earlier->agreeing || (earlier->agreeing * 2 <= later->agreeing && !earlier->error))
        return true;
    unsigned header_line = earlier->rows.items[earlier->first_agreeing].record.line;
    return later->rows.items[later->first_agreeing].record.line < header_line && agrees_at(later, header_line);
}

static struct sample choose_delimiter(const struct csv_import *import, char stated)
{
    if (stated)
        return take_sample(import, stated);
    struct sample best = {0}, broken = {0};
    for (size_t i = 0; i < COUNT_OF(delimiters); i++) {
        struct sample sample = take_sample(import, delimiters[i].byte);
        if (!sample.rows.count && !sample.error) /* nothing but these separators */
            return sample;
        if (outweighs(&sample, &best))
            best = sample;
        broken = sample.error ? sample : broken;
    }
    if (!best.agreeing)
        return broken.error ? broken : take_sample(import, '\n');
    size_t split = 0;
    LIST_EACH (row, best.rows)
        split += row->record.count > 1;
    bool is_one_column = best.rows.items[0].record.count == 1 && !best.error &&
                         (split < 2 || split * 2 < best.rows.count - best.first_agreeing);
    return is_one_column ? take_sample(import, '\n') : best;
}

static bool has_typed_below(const struct sample *sample, size_t index)
{
    size_t typed = 0;
    for (size_t i = index + 1; i < sample->rows.count; i++)
        typed += sample->rows.items[i].typed > 0;
    return typed && typed * 2 >= sample->rows.count - index - 1;
}

/* Text only, above rows that are not. */
static bool heads_typed_rows(const struct sample *sample, size_t index)
{
    return index < sample->rows.count && !sample->rows.items[index].typed && has_typed_below(sample, index);
}

/* Details such as "Exported;31.12.2026" take two fields, and an empty row parts them from the header. */
static bool is_among_details(const struct sample *sample, size_t index)
{
    enum { MAX_DETAILS = 10 };
    for (size_t i = index; i < MAX_DETAILS && i + 1 < sample->rows.count; i++) {
        const struct csv_record *record = &sample->rows.items[i].record, *next = &sample->rows.items[i + 1].record;
        if (record->filled > 2)
            return false;
        if (next->follows_gap)
            return next->filled > 1 && heads_typed_rows(sample, i + 1);
    }
    return false;
}

static bool has_inner_gap(const struct csv_record *record)
{
    for (size_t i = 0; i < record->filled; i++)
        if (!record->fields[i].text.length)
            return true;
    return false;
}

static bool is_above_header(const struct sample *sample, size_t index)
{
    const struct csv_record *record = &sample->rows.items[index].record;
    if (index + 1 == sample->rows.count)
        return false;
    const struct csv_record *next = &sample->rows.items[index + 1].record;
    if (sample->used_columns == 1)
        return !index && next->follows_gap && heads_typed_rows(sample, 1);
    struct slice first = record->fields[0].text;
    bool is_label = record->filled <= 2 && first.length && first.data[first.length - 1] == ':' &&
                    (sample->rows.items[index].typed || heads_typed_rows(sample, index + 1) ||
                     record->filled < sample->used_columns);
    bool is_narrow =
        record->filled * 2 <= sample->used_columns && (first.length || !sample->rows.items[index + 1].typed);
    /* Text in the first fields alone may as well be a header that leaves the last column unnamed. */
    bool is_typed_or_spread = sample->rows.items[index].typed || has_inner_gap(record);
    bool names_groups = is_typed_or_spread && record->filled < next->filled && heads_typed_rows(sample, index + 1);
    bool may_be_detail = record->filled < sample->used_columns || sample->rows.items[index].typed ||
                         (index && sample->rows.items[index - 1].typed);
    return is_label || is_narrow || names_groups || (may_be_detail && is_among_details(sample, index));
}

/* "Region;2025;2026": a name, then years or dates that rise. */
static bool names_periods(const struct row *row)
{
    int64_t last = INT64_MIN;
    for (size_t i = 0; i < row->record.count; i++) {
        struct slice text = row->record.fields[i].text;
        struct csv_moment moment;
        int64_t period = 0;
        if (!csv_is_typed(text))
            continue;
        if (csv_read_moment(text, DAY_FIRST, &moment))
            period = moment.microseconds;
        else if (!text_to_integer(text.data, &period) || period < 1900 || period > 2100 ||
                 (last != INT64_MIN && period != last + 1))
            return false;
        if (!i || period <= last)
            return false;
        last = period;
    }
    return row->typed > 2 || (row->typed == 2 && last <= 2100);
}

/* Among rows of nothing but text, only their shape tells a title from a header. */
static bool may_be_header_too(const struct sample *sample, size_t index)
{
    if (!index || sample->rows.items[index].record.follows_gap || has_typed_below(sample, index))
        return false;
    const struct csv_record *above = &sample->rows.items[index - 1].record;
    if (*above->fields[0].text.data == '#')
        return false;
    return above->filled > 1 || !above->fields[0].text.length || (above->count == 1 && sample->delimiter == ',');
}

/* The only row without a number, with a word above one: units, more of the header, or just an odd first row. */
static bool may_be_second_header(const struct csv_import *import, const struct sample *sample, size_t index)
{
    if (index + 1 >= sample->rows.count || sample->rows.items[index].typed)
        return false;
    for (size_t i = index + 1; i < sample->rows.count; i++)
        if (!sample->rows.items[i].typed)
            return false;
    const struct csv_record *record = &sample->rows.items[index].record, *next = &sample->rows.items[index + 1].record;
    /* A lone word at the start heads a section, or is a code among codes of digits. */
    for (size_t i = 1; i < MIN(record->count, next->count); i++) {
        struct slice text = record->fields[i].text;
        if (text.length && csv_is_typed(next->fields[i].text) && !csv_means_missing(text) &&
            !csv_is_listed(text, json_get(import->settings, "null_values")))
            return true;
    }
    return false;
}

/* Printed forms number their columns under the header: 1, 2, 3, even above words. */
static bool numbers_columns(const struct sample *sample, size_t index)
{
    if (index + 1 >= sample->rows.count)
        return false;
    const struct row *row = &sample->rows.items[index];
    for (size_t i = 0; i < row->record.filled; i++) {
        int64_t number;
        if (!text_to_integer(row->record.fields[i].text.data, &number) || number != (int64_t)i + 1)
            return false;
    }
    return row->record.filled > 2 && row->record.filled == sample->used_columns && row[1].typed < row[1].record.filled;
}

/* Each line in quotes as a whole, or fields that are parted in a way that no CSV file has. */
static void point_out_unsplit(const struct csv_import *import, const struct row *header)
{
    static const char *const separators[] = {",", ";", ":", "  "};
    for (size_t i = 0; i < COUNT_OF(separators); i++)
        if (strstr(header->record.fields[0].text.data, separators[i]) &&
            strstr(header[1].record.fields[0].text.data, separators[i])) {
            csv_advise(import,
                       "it is read as one column; if \"%s\" parts its fields, split them in a spreadsheet and save it "
                       "as CSV again",
                       separators[i]);
            return;
        }
}

static struct error *find_header(struct csv_import *import, const struct sample *sample)
{
    size_t index = 0;
    while (is_above_header(sample, index))
        index++;
    const struct row *row = &sample->rows.items[index];
    if (index + 1 == sample->rows.count && sample->error)
        return sample->error;
    if (row->typed && !names_periods(row))
        return csv_refuse(import, "header_line",
                          "line %u (%s) looks like data, not like the names of columns; add a header, or set "
                          "header_line to the line that has it, or to 0 for none",
                          row->record.line, csv_first_words(import, &row->record));
    if (may_be_header_too(sample, index) || (index && index + 1 == sample->rows.count && row->record.filled == 1))
        return csv_refuse(import, "header_line",
                          "cannot tell whether line %u (%s) or one above it names the columns; set header_line",
                          row->record.line, csv_first_words(import, &row->record));
    if (may_be_second_header(import, sample, index + 1))
        return csv_refuse(import, "header_line",
                          "line %u (%s) has words where the next lines have numbers; delete it if it holds units, or "
                          "else set header_line to the line that names the columns",
                          row[1].record.line, csv_first_words(import, &row[1].record));
    for (size_t i = 0; i < index; i++)
        csv_advise(import, "line %u (%s) is above the header, and is left out", sample->rows.items[i].record.line,
                   csv_first_words(import, &sample->rows.items[i].record));
    if (row->record.count == 1 && index + 1 < sample->rows.count)
        point_out_unsplit(import, row);
    import->header = row->record;
    import->data = row->after;
    if (numbers_columns(sample, index + 1)) {
        csv_advise(import, "line %u numbers the columns, and is left out", row[1].record.line);
        import->data = row[1].after;
    }
    return NULL;
}

/* What stands above the stated line is not read at all, so it may hold anything. */
static struct error *use_stated_header(struct csv_import *import, char delimiter, unsigned line)
{
    const char *end = import->text.data + import->text.length;
    struct csv_position *start = &import->data;
    for (; start->at < end && start->line < line; start->at++)
        start->line += *start->at == '\n' || (*start->at == '\r' && (start->at + 1 == end || start->at[1] != '\n'));
    struct sample sample = choose_delimiter(import, delimiter);
    import->delimiter = sample.delimiter;
    if (!sample.rows.count || (line && sample.rows.items[0].record.line != line))
        return sample.error ? sample.error
                            : csv_refuse(import, "header_line", "line %u is empty; correct header_line", MAX(line, 1));
    import->header = sample.rows.items[0].record;
    if (line)
        import->data = sample.rows.items[0].after;
    else
        memset(import->header.fields, 0, import->header.count * sizeof *import->header.fields);
    return NULL;
}

struct error *csv_find_layout(struct csv_import *import)
{
    import->delimiter = '\n';
    import->data = (struct csv_position){import->text.data, 1};
    char delimiter = stated_delimiter(import);
    if (json_get(import->settings, "header_line"))
        return use_stated_header(import, delimiter, json_get_integer(import->settings, "header_line"));
    struct sample sample = choose_delimiter(import, delimiter);
    import->delimiter = sample.delimiter;
    if (!sample.rows.count)
        return sample.error ? sample.error : csv_refuse(import, NULL, "it is empty");
    return find_header(import, &sample);
}
