#include "tool/sql/bound.h"

#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

static bool is_plain_number(const char *text)
{
    const char *whole = text + (*text == '-'), *end = whole + strspn(whole, digits);
    if (end == whole || (*whole == '0' && end > whole + 1) || text_equal(text, "-0"))
        return false;
    size_t fraction = *end == '.' ? strspn(end + 1, digits) : 0;
    return fraction ? !end[1 + fraction] && end[fraction] != '0' : !*end;
}

enum sql_spelling sql_spelling_of(const struct sql_parameter *parameter, const json *value)
{
    const char *text = json_text(value);
    if (!text)
        return json_is_number(value) ? SQL_PLAIN_NUMBER : SQL_WORDS;
    /* Every number that we vouch for has the plus, so leaving it out joins no two of them. */
    if (is_plain_number(text + (parameter->is_phone_number && *text == '+')))
        return SQL_PLAIN_NUMBER;
    char *end;
    (void)strtod(text, &end);
    /* PostgreSQL 16 also reads 1_000, 0o7 and 0b111. */
    bool is_other_base = end > text && end[-1] == '0' && *end && strchr("oObB", *end);
    return end > text && !end[is_other_base + strspn(end + is_other_base, "0123456789_ \t\r\n\v\f")] ? SQL_ODD_NUMBER
                                                                                                     : SQL_WORDS;
}

bool sql_has_odd_number(const struct sql_query *query, const struct sql_parameter *parameter, const json *value)
{
    bool is_odd = sql_spelling_of(parameter, value) == SQL_ODD_NUMBER;
    JSON_EACH (item, value)
        is_odd |= sql_spelling_of(parameter, item.value) == SQL_ODD_NUMBER;
    LIST_EACH (use, query->uses)
        if (is_odd && parameter->is_bound && &query->parameters.items[use->parameter] == parameter &&
            use->match == SQL_MATCHES_OTHER)
            return true;
    return false;
}

const char *sql_odd_number_reason(struct arena *arena, const struct sql_parameter *parameter)
{
    return text_format(arena,
                       "@%s may be compared with numbers, and its value is not written as one, so it could match "
                       "another's rows; write the comparison as column = @%s",
                       parameter->name, parameter->name);
}
