#include "document/csv/totals.h"

#include "document/csv/cells.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* A total may sum the rows since the start, or since one of the last few totals. */
enum { REMEMBERED_STARTS = 16, LABELLED_FIELDS = 3 };

/* A number for each field, in each of the two readings; NAN for none. */
typedef double amounts[2];

struct start {
    size_t rows;
    amounts *sums;
};

struct place {
    unsigned line; /* 0 for none */
    const char *text;
};

struct totals {
    const struct csv_import *import;
    const struct profile *profiles;
    size_t width, rows, total_count;
    bool *is_always_filled;
    amounts *values; /* of the row that is being judged */
    struct start starts[1 + REMEMBERED_STARTS];
    struct place unlabelled;  /* a total that had no words, and must not turn out to be the only one in mid-table */
    struct place unexplained; /* the last row, if it has no words and is no sum */
    size_t rows_at_last_total;
    const char *first_word; /* of the first row */

    /* Some reports put a group's sums above its rows. That is looked for only while every group so far bears it out. */
    struct {
        struct place first;
        amounts *values;
        struct start start;
        size_t filled, longest_group;
    } heading;
};

enum label { LABEL_NONE, LABEL_AMONG_WORDS, LABEL_ALONE, LABEL_SURE };

struct fit {
    size_t rows, numbers, matching;
};

static amounts *new_amounts(const struct totals *totals)
{
    return ARENA_ARRAY(totals->import->arena, amounts, totals->width);
}

struct totals *totals_new(const struct csv_import *import, const struct profile *profiles)
{
    struct totals *totals = ARENA_NEW(import->arena, struct totals);
    *totals = (struct totals){.import = import,
                              .profiles = profiles,
                              .width = import->header.count,
                              .is_always_filled = ARENA_ARRAY(import->arena, bool, import->header.count)};
    totals->values = new_amounts(totals);
    totals->heading.values = new_amounts(totals);
    totals->heading.start.sums = new_amounts(totals);
    for (size_t i = 0; i < COUNT_OF(totals->starts); i++)
        totals->starts[i].sums = new_amounts(totals);
    for (size_t i = 0; i < totals->width; i++)
        totals->is_always_filled[i] = !import->header.fields[i].text.data || import->header.fields[i].text.length;
    return totals;
}

static struct slice text_at(const struct csv_record *record, size_t field)
{
    return field < record->count ? record->fields[field].text : slice_of("");
}

#define SURE_LABELS "итого итог subtotal totals"

/* Asked of every row, so most words are turned away by their length alone. */
static bool is_label_word(struct slice word)
{
    enum { SHORTEST_BYTES = 3, LONGEST_BYTES = 14 };
    return word.length >= SHORTEST_BYTES && word.length <= LONGEST_BYTES &&
           csv_is_among(word, SURE_LABELS
                        " total всего sum overall summe gesamt totale разом усього всього сумма average среднее");
}

static enum label label_of(struct slice text)
{
    bool has_colon = text.data[text.length - 1] == ':';
    text.length -= has_colon;
    const char *space = memchr(text.data, ' ', text.length);
    if (!space)
        return !is_label_word(text)                           ? LABEL_NONE
               : has_colon || csv_is_among(text, SURE_LABELS) ? LABEL_SURE
                                                              : LABEL_ALONE;
    struct slice first = {text.data, space - text.data};
    space = (const char *)memrchr(text.data, ' ', text.length) + 1;
    bool starts_so = is_label_word(first);
    if (!starts_so && !is_label_word((struct slice){space, text.data + text.length - space}))
        return LABEL_NONE;
    bool is_sure = (starts_so && has_colon) || csv_is_among(first, "итого") ||
                   csv_match_word(text, "общий итог") == text.length ||
                   csv_match_word(text, "grand total") == text.length;
    return is_sure ? LABEL_SURE : LABEL_AMONG_WORDS;
}

static enum label find_label(const struct csv_record *record)
{
    enum label label = LABEL_NONE;
    for (size_t i = 0, seen = 0; i < record->count && seen < LABELLED_FIELDS && !label; i++) {
        struct slice text = record->fields[i].text;
        if (text.length && (unsigned char)*text.data >= 'A')
            label = label_of(text);
        /* Further on it may be the value of a column of kinds. */
        label = seen ? MIN(label, LABEL_ALONE) : label;
        seen += text.length > 0;
    }
    return label;
}

/* Returns how many fields hold something else. */
static size_t read_amounts(const struct totals *totals, const struct csv_record *record, amounts *out)
{
    size_t words = 0;
    for (size_t i = 0; i < totals->width; i++) {
        struct slice text = text_at(record, i);
        for (int reading = 0; reading < 2; reading++) {
            struct csv_number number;
            out[i][reading] = csv_read_number(text, reading, &number) ? csv_number_roughly(&number) : NAN;
        }
        words += text.length && isnan(out[i][0]) && isnan(out[i][1]) && !csv_means_missing(text);
    }
    return words;
}

static struct fit fit_since(const struct totals *totals, amounts *values, const struct start *start)
{
    struct fit fit = {.rows = totals->rows - start->rows};
    for (size_t i = 0; i < totals->width; i++) {
        bool matches = false;
        for (int reading = 0; reading < 2; reading++)
            matches |= fabs(values[i][reading]) > 0 &&
                       fabs(totals->profiles[i].sum[reading] - start->sums[i][reading] - values[i][reading]) < 0.011;
        fit.numbers += fabs(values[i][0]) > 0 || fabs(values[i][1]) > 0;
        fit.matching += matches;
    }
    return fit;
}

static struct fit best_fit(const struct totals *totals)
{
    struct fit best = fit_since(totals, totals->values, totals->starts);
    for (size_t i = 1; i <= MIN(totals->total_count, REMEMBERED_STARTS); i++) {
        struct fit fit = fit_since(totals, totals->values, &totals->starts[i]);
        best = fit.matching > best.matching ? fit : best;
    }
    return best;
}

static void mark_start(const struct totals *totals, struct start *start)
{
    start->rows = totals->rows;
    for (size_t i = 0; i < totals->width; i++)
        memcpy(start->sums[i], totals->profiles[i].sum, sizeof(amounts));
}

static struct place place_of(const struct totals *totals, const struct csv_record *record)
{
    return (struct place){record->line, csv_first_words(totals->import, record)};
}

static struct error *doubt(const struct totals *totals, struct place place)
{
    return csv_doubt(totals->import, NULL,
                     "line %u (%s) may be a total of other rows, which would count them twice. If so, delete it and "
                     "those like it, or write Subtotal in its first cell; if not, fill its empty cells, or move it",
                     place.line, place.text);
}

static void point_out(const struct totals *totals, struct place place)
{
    csv_advise(totals->import, "line %u (%s) is kept as data; delete it if it is a total", place.line, place.text);
}

/* Of the columns that every row so far has filled. */
enum gap { GAP_NONE, GAP_LATER, GAP_IN_FIRST };

static enum gap find_gap(const struct totals *totals, const struct csv_record *record)
{
    bool is_first = true;
    for (size_t i = 0; i < totals->width && record->filled < totals->width; i++) {
        if (totals->is_always_filled[i] && !text_at(record, i).length)
            return is_first ? GAP_IN_FIRST : GAP_LATER;
        is_first &= !totals->is_always_filled[i];
    }
    return GAP_NONE;
}

enum verdict { IS_DATA, IS_NOTABLE, IS_DOUBTFUL, IS_TOTAL };

static enum verdict judge_labelled(const struct totals *totals, enum label label, bool has_more_words, bool has_gap,
                                   struct fit fit)
{
    bool sums_all = fit.matching && fit.matching == fit.numbers, sums_several = fit.matching && fit.rows > 1;
    if (label == LABEL_SURE)
        return !has_more_words || sums_several ? IS_TOTAL : IS_DATA;
    if (has_more_words && label == LABEL_AMONG_WORDS)
        return sums_all && sums_several ? IS_DOUBTFUL : IS_DATA;
    if (sums_several && (sums_all || has_gap || (label == LABEL_ALONE && !has_more_words)))
        return IS_TOTAL;
    if (sums_all)
        return has_gap || totals->total_count ? IS_TOTAL : IS_DOUBTFUL;
    if (has_more_words || !fit.numbers)
        return IS_DATA;
    return has_gap ? IS_DOUBTFUL : label == LABEL_ALONE ? IS_NOTABLE : IS_DATA;
}

/* As "North,,30" below the rows of North. */
static bool repeats_group(const struct totals *totals, const struct csv_record *record)
{
    return slice_equal(text_at(record, 0), slice_of(totals->first_word));
}

static enum verdict judge(struct totals *totals, const struct csv_record *record, bool is_last)
{
    enum label label = record->filled > 1 ? find_label(record) : LABEL_NONE;
    enum gap gap = find_gap(totals, record);
    if (!label && !gap && !is_last)
        return IS_DATA;
    size_t words = read_amounts(totals, record, totals->values);
    struct fit fit = best_fit(totals);
    if (label)
        return judge_labelled(totals, label, words > 1, gap, fit);
    if (words || gap != GAP_IN_FIRST)
        return !words || fit.rows < 2 || !fit.matching || fit.matching < fit.numbers ? IS_DATA
               : gap && (totals->total_count || repeats_group(totals, record))       ? IS_DOUBTFUL
                                                                                     : IS_NOTABLE;
    if (fit.matching && (fit.rows > 1 || totals->total_count)) {
        totals->unlabelled = place_of(totals, record);
        return IS_TOTAL;
    }
    if (fit.numbers)
        totals->unexplained = place_of(totals, record);
    return IS_DATA;
}

static void close_heading(struct totals *totals)
{
    struct fit fit = fit_since(totals, totals->heading.values, &totals->heading.start);
    totals->heading.longest_group = MAX(totals->heading.longest_group, fit.rows);
    if (fit.rows && (!fit.matching || fit.matching * 2 < fit.numbers))
        totals->heading.first.line = 0;
}

struct error *totals_judge(struct totals *totals, const struct csv_record *record, bool is_last, bool *is_total)
{
    totals->unexplained.line = 0;
    enum verdict verdict = judge(totals, record, is_last);
    *is_total = verdict == IS_TOTAL;
    if (*is_total) {
        mark_start(totals, &totals->starts[1 + (totals->total_count++ % REMEMBERED_STARTS)]);
        totals->rows_at_last_total = totals->rows;
    } else if (totals->heading.first.line && record->filled <= totals->heading.filled) {
        close_heading(totals);
    }
    if (verdict == IS_NOTABLE)
        point_out(totals, place_of(totals, record));
    return verdict == IS_DOUBTFUL ? doubt(totals, place_of(totals, record)) : NULL;
}

void totals_note_kept(struct totals *totals, const struct csv_record *record)
{
    if (!totals->rows)
        totals->first_word = slice_copy(totals->import->arena, text_at(record, 0));
    if (!totals->rows++ && record->filled < totals->import->header.filled) {
        totals->heading.first = place_of(totals, record);
        totals->heading.filled = record->filled;
    }
    if (totals->heading.first.line && record->filled <= totals->heading.filled) {
        read_amounts(totals, record, totals->heading.values);
        mark_start(totals, &totals->heading.start);
    }
    /* The heading of a section says nothing of what a row has. */
    struct csv_number number;
    if (record->filled == totals->width || (record->filled == 1 && text_at(record, 0).length &&
                                            !csv_read_number(text_at(record, 0), DECIMAL_POINT, &number)))
        return;
    for (size_t i = 0; i < totals->width; i++)
        totals->is_always_filled[i] &= text_at(record, i).length > 0;
}

struct error *totals_finish(struct totals *totals)
{
    if (totals->unexplained.line)
        point_out(totals, totals->unexplained);
    if (totals->unlabelled.line && totals->total_count == 1 && totals->rows > totals->rows_at_last_total)
        return doubt(totals, totals->unlabelled);
    if (totals->heading.first.line)
        close_heading(totals);
    return totals->heading.first.line && totals->heading.longest_group > 1 ? doubt(totals, totals->heading.first)
                                                                           : NULL;
}
