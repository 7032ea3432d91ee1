#include "document/csv/cells.h"
#include "document/csv/profile.h"

#include <ctype.h>
#include <string.h>

enum { NARROW_DECIMAL_DIGITS = 18, INTEGER_DIGITS = 19, MAX_NAME_BYTES = 200, UNSETTLED = -1 };

struct chooser {
    const struct csv_import *import;
    const struct profile *profiles;
    size_t count;
};

static bool fits_all(const struct fitness *fitness, const struct profile *profile, int reading)
{
    return !profile->is_text && profile->values && fitness->fitting[reading] == profile->values;
}

static bool has_one_order(const struct fitness *dates)
{
    return !dates->misfit[DAY_FIRST].line || !dates->misfit[MONTH_FIRST].line;
}

/* The order that these dates prove by themselves. */
static int own_order(const struct fitness *dates)
{
    return dates->misfit[DAY_FIRST].line ? MONTH_FIRST : dates->misfit[MONTH_FIRST].line ? DAY_FIRST : UNSETTLED;
}

static bool holds_dates(const struct profile *profile)
{
    /* No reading has the month first with dots, and the day first with slashes. */
    bool is_crossed = own_order(&profile->dotted) == MONTH_FIRST && own_order(&profile->slashed) == DAY_FIRST;
    return !profile->is_text && profile->values && profile->moments.count == profile->values &&
           has_one_order(&profile->slashed) && has_one_order(&profile->dotted) && !is_crossed;
}

static int stated_reading(const struct csv_import *import, const char *setting, const char *first)
{
    const char *stated = json_get_text(import->settings, setting);
    return stated ? !text_equal(stated, first) : UNSETTLED;
}

/* What the columns that can be read in only one way say, if they agree. */
static int proven_reading(const struct chooser *chooser, bool of_numbers)
{
    bool is_proven[2] = {false, false};
    for (const struct profile *other = chooser->profiles; other < chooser->profiles + chooser->count; other++) {
        for (int reading = 0; reading < 2; reading++)
            is_proven[reading] |=
                of_numbers ? fits_all(&other->numbers, other, reading) && !fits_all(&other->numbers, other, !reading)
                           : holds_dates(other) && own_order(&other->slashed) == reading;
    }
    return is_proven[0] == is_proven[1] ? UNSETTLED : is_proven[1];
}

static bool groups_thousands_elsewhere(const struct chooser *chooser, int reading)
{
    for (const struct profile *other = chooser->profiles; other < chooser->profiles + chooser->count; other++)
        if (other->is_grouped_by_mark[reading] && !fits_all(&other->numbers, other, !reading))
            return true;
    return false;
}

/* 1,234 is a fraction where that is the custom of the file, and a thousand only where the file has proven so. */
static int settle_decimal_mark(const struct chooser *chooser, const struct profile *profile)
{
    int stated = stated_reading(chooser->import, "decimal", "point"), proven = proven_reading(chooser, true);
    if (stated != UNSETTLED)
        return stated;
    if (proven != UNSETTLED)
        return !profile->is_grouped_by_mark[proven] || groups_thousands_elsewhere(chooser, proven) ? proven : UNSETTLED;
    char delimiter = chooser->import->delimiter;
    int custom = delimiter == ';' ? DECIMAL_COMMA : DECIMAL_POINT;
    return profile->is_grouped_by_mark[custom] ? UNSETTLED : custom;
}

static const char code_words[] = "code codes id sku article version ver section clause chapter item no № # number ref "
                                 "код артикул арт версия номер пункт раздел глава шифр оквэд окпд",
                  quantity_words[] =
                      "price cost amount sum total rate fee tax vat discount balance value weight length "
                      "width height volume qty quantity score rating percent salary revenue of "
                      "цена стоимость сумма тариф курс ставка скидка ндс остаток вес масса длина ширина "
                      "высота объем объём площадь количество кол рейтинг оклад выручка руб";

/* Whether a word of the column's name, as in unit_price or ItemCode, is one of these. */
static bool is_named_by(const struct csv_import *import, const struct csv_column *column, const char *words)
{
    const char *start = import->header.fields[column->field].text.length ? column->name : "";
    for (const char *at = start; *start; at++) {
        bool is_hump = at > start && isupper((unsigned char)*at) && islower((unsigned char)at[-1]);
        if (!is_hump && *at && !strchr(" _-.,/()", *at))
            continue;
        if (csv_is_among((struct slice){start, at - start}, words))
            return true;
        start = at + (*at && !is_hump);
    }
    return false;
}

/* Programs write all of a column's fractions to one length, or none with a last zero. Anything else may be codes. */
static struct error *check_last_zeros(const struct csv_import *import, const struct profile *profile,
                                      const struct csv_column *column)
{
    if (profile->twin.line && !json_get(import->settings, "decimal") && !is_named_by(import, column, quantity_words))
        return csv_refuse(import, "text_columns",
                          "line %u, column \"%s\": %s and an earlier value differ only in their last zeros; add the "
                          "column to text_columns if they are codes, or set decimal to point if they are numbers",
                          profile->twin.line, column->name, profile->twin.text);
    if (profile->padded_scale <= profile->shortest_scale || json_get(import->settings, "decimal") ||
        is_named_by(import, column, quantity_words))
        return NULL;
    return csv_doubt(import, "text_columns",
                     "line %u, column \"%s\": %s may be a code, whose last zero counts; add the column to text_columns "
                     "if it is, or set decimal to point if these are numbers",
                     profile->padded.line, column->name, profile->padded.text);
}

/* 1.10 is then a version or an item of a list, and no fraction. */
static bool holds_dotted_codes(const struct csv_import *import, const struct profile *profile,
                               const struct csv_column *column)
{
    if (!profile->scale[DECIMAL_POINT] || !fits_all(&profile->numbers, profile, DECIMAL_POINT) || profile->unit ||
        is_named_by(import, column, quantity_words))
        return false;
    return is_named_by(import, column, code_words) ||
           (profile->counts_past_nine && !json_get(import->settings, "decimal"));
}

/* A cell that has lost its format is saved as 46387 in place of 2026-12-31. Only the column's name can tell. */
static bool holds_serial_dates(const struct csv_import *import, const struct profile *profile,
                               struct csv_column *column)
{
    if (profile->is_text || !profile->values || profile->serials < profile->values ||
        is_named_by(import, column, quantity_words) || is_named_by(import, column, code_words))
        return false;
    bool is_date = is_named_by(import, column, "date dob birthday birthdate дата");
    if (is_date) {
        csv_advise(import, "column \"%s\" holds a spreadsheet's numbers of days, and is read as dates", column->name);
    } else if (is_named_by(import, column,
                           "at added created updated due expires start end until создан добавлен срок")) {
        csv_advise(import, "column \"%s\" is read as numbers; if they are dates, put \"date\" in its name",
                   column->name);
        column->comment = "if these are dates, they are days since 1899-12-30";
    }
    return is_date;
}

static struct error *choose_number(const struct chooser *chooser, const struct profile *profile,
                                   struct csv_column *column)
{
    const struct fitness *fitness = &profile->numbers;
    if (profile->rounded.line)
        return csv_refuse(chooser->import, "text_columns",
                          "line %u, column \"%s\": %s seems to be a long code that the spreadsheet rounded; format "
                          "the column as text there, or add it to text_columns",
                          profile->rounded.line, column->name, profile->rounded.text);
    column->reading = !fits_all(fitness, profile, DECIMAL_POINT);
    if (fitness->ambiguous.line && fitness->fitting[0] == fitness->fitting[1] &&
        (column->reading = settle_decimal_mark(chooser, profile)) == UNSETTLED)
        return csv_refuse(chooser->import, "decimal",
                          "line %u, column \"%s\": %s may be a fraction or thousands; set decimal to point or comma",
                          fitness->ambiguous.line, column->name, fitness->ambiguous.text);
    column->scale = profile->scale[column->reading];
    int digits = profile->whole_digits[column->reading] + column->scale;
    column->width = digits > NARROW_DECIMAL_DIGITS ? CSV_MAX_DIGITS : NARROW_DECIMAL_DIGITS;
    bool is_integer = !column->scale && digits <= INTEGER_DIGITS; /* one that did not fit would be a code */
    column->type = is_integer ? CSV_INTEGER : digits > CSV_MAX_DIGITS ? CSV_DOUBLE : CSV_DECIMAL;
    if (profile->unit && !text_equal(profile->unit, "?"))
        column->comment = text_format(chooser->import->arena, "in %s", profile->unit);
    return column->reading == DECIMAL_POINT ? check_last_zeros(chooser->import, profile, column) : NULL;
}

static struct error *choose_moment(const struct chooser *chooser, const struct profile *profile,
                                   struct csv_column *column)
{
    int stated = stated_reading(chooser->import, "date_order", "dmy");
    column->type = profile->has_zone ? CSV_ZONED : profile->has_time ? CSV_TIMESTAMP : CSV_DATE;
    if (profile->short_year.line && stated == UNSETTLED)
        return csv_refuse(chooser->import, "date_order",
                          "line %u, column \"%s\": %s may be a date with a short year; set date_order to dmy or mdy, "
                          "or add the column to text_columns",
                          profile->short_year.line, column->name, profile->short_year.text);
    int slashed = own_order(&profile->slashed), dotted = own_order(&profile->dotted);
    /* Beside dates with slashes, date_order is about those: dots come from somewhere else, and put the day first. */
    if (dotted == UNSETTLED)
        dotted = stated == UNSETTLED || profile->slashed.count ? DAY_FIRST : stated;
    if (slashed == UNSETTLED)
        slashed = stated != UNSETTLED ? stated : proven_reading(chooser, false);
    column->reading = dotted == MONTH_FIRST || slashed != MONTH_FIRST ? dotted : MONTH_FIRST_UNLESS_DOTTED;
    const struct example *ambiguous = &profile->slashed.ambiguous;
    return slashed != UNSETTLED || !ambiguous->line
               ? NULL
               : csv_doubt(
                     chooser->import, "date_order",
                     "line %u, column \"%s\": %s may have the day or the month first; set date_order to dmy or mdy",
                     ambiguous->line, column->name, ambiguous->text);
}

/*
 * As text, prices and dates would sort and compare wrongly, so a stray word among them is a fault. Whole numbers are
 * often mixed with words on purpose, as sizes and articles are.
 */
static struct error *explain_text(const struct csv_import *import, const struct profile *profile,
                                  struct csv_column *column)
{
    bool of_numbers = profile->numbers.count >= profile->moments.count;
    const struct fitness *fitness = of_numbers ? &profile->numbers : &profile->moments;
    int reading = fitness->fitting[1] > fitness->fitting[0];
    const struct example *stray = &fitness->misfit[reading];
    const char *kind = of_numbers ? "numbers" : "dates";
    if (profile->is_text || fitness->count * 2 < profile->values || !stray->line)
        return NULL;
    /* To call such a value missing would lose it. */
    bool is_same_kind = csv_is_typed(slice_of(stray->text));
    bool may_be_debt = *stray->text == '(' || text_ends_with(stray->text, "-");
    if ((!of_numbers || profile->scale[reading] || may_be_debt) && fitness->count * 3 >= profile->values * 2)
        return csv_refuse(
            import, "text_columns",
            "line %u, column \"%s\": \"%s\" is unlike the %s around it; %s, or add the column to text_columns",
            stray->line, column->name, stray->text, kind,
            !is_same_kind ? "correct it, or add it to null_values if it means no value"
            : of_numbers  ? "write them all with one decimal mark and one unit"
                          : "write them all in one way, such as 2026-12-31");
    csv_advise(import,
               "column \"%s\" is text, since line %u has \"%s\" among its %s; if that means no value, add it to "
               "null_values",
               column->name, stray->line, stray->text, kind);
    column->comment = of_numbers ? "numbers and words; use TRY_CAST to compare" : NULL;
    return NULL;
}

static struct error *choose_type(const struct chooser *chooser, const struct profile *profile,
                                 struct csv_column *column)
{
    struct error *error = NULL;
    if (holds_dotted_codes(chooser->import, profile, column)) {
        csv_advise(chooser->import,
                   "column \"%s\" is text, since it seems to hold codes such as 1.10; if they are numbers, name it as "
                   "an amount",
                   column->name);
        return NULL;
    }
    if (holds_serial_dates(chooser->import, profile, column)) {
        column->type = CSV_DATE;
        column->reading = SERIAL_DAYS;
    } else if (fits_all(&profile->numbers, profile, 0) || fits_all(&profile->numbers, profile, 1)) {
        error = choose_number(chooser, profile, column);
    } else if (holds_dates(profile)) {
        error = choose_moment(chooser, profile, column);
    } else if (!profile->is_text && profile->values && profile->booleans == profile->values) {
        column->type = CSV_BOOLEAN;
    } else {
        return explain_text(chooser->import, profile, column);
    }
    if (profile->missing)
        csv_advise(chooser->import, "column \"%s\" has NULL for %zu such as \"%s\" in line %u", column->name,
                   profile->missing, profile->first_missing.text, profile->first_missing.line);
    return error;
}

/* On one line, with single spaces. */
static const char *plain_name(struct arena *arena, struct slice written)
{
    char *name = text_excerpt(arena, written, MAX_NAME_BYTES), *to = name;
    for (const char *from = name; *from; from++)
        if (*from != ' ' || from[1] != ' ')
            *to++ = *from;
    *to = '\0';
    return name;
}

static bool is_taken(const struct csv_table *table, const char *name)
{
    LIST_EACH (column, table->columns)
        if (!strcasecmp(column->name, name))
            return true;
    return false;
}

static void name_columns(const struct csv_import *import, struct csv_table *table)
{
    struct arena *arena = import->arena;
    for (size_t i = 0; i < import->header.count; i++) {
        const char *name = plain_name(arena, import->header.fields[i].text);
        name = *name ? name : text_format(arena, "column%zu", i + 1);
        while (is_taken(table, name))
            name = text_format(arena, "%s_%zu", name, i + 1);
        LIST_PUSH(arena, table->columns, (struct csv_column){name, i});
    }
}

static struct error *mark_text_columns(const struct csv_import *import, const struct csv_table *table,
                                       struct profile *profiles)
{
    JSON_EACH (wanted, json_get(import->settings, "text_columns")) {
        struct suggestion suggestion = {.typed = json_text(wanted.value)};
        if (is_taken(table, suggestion.typed)) {
            LIST_EACH (column, table->columns)
                profiles[column->field].is_text = column->is_stated_text |= !strcasecmp(column->name, suggestion.typed);
            continue;
        }
        LIST_EACH (column, table->columns)
            suggestion_offer(&suggestion, column->name);
        return csv_refuse(import, "text_columns", "there is no column \"%s\"%s", suggestion.typed,
                          suggestion.best ? text_format(import->arena, "; did you mean \"%s\"?", suggestion.best) : "");
    }
    return NULL;
}

struct error *csv_find_columns(const struct csv_import *import, struct csv_table *out)
{
    struct profile *profiles = ARENA_ARRAY(import->arena, struct profile, import->header.count);
    struct chooser chooser = {import, profiles, import->header.count};
    *out = (struct csv_table){0};
    name_columns(import, out);
    struct error *error = mark_text_columns(import, out, profiles);
    if (error || (error = csv_profile(import, profiles, out)))
        return error;
    size_t kept = 0;
    LIST_EACH (column, out->columns) {
        const struct profile *profile = &profiles[column->field];
        if ((error = choose_type(&chooser, profile, column)))
            return error;
        if (profile->values || profile->missing || import->header.fields[column->field].text.length)
            out->columns.items[kept++] = *column;
    }
    out->columns.count = kept;
    return kept ? NULL : csv_refuse(import, NULL, "it is empty");
}
