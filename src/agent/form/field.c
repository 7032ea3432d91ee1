#include "agent/form/field.h"

#include "base/moment.h"
#include "conversation/context.h"
#include "locale/phone.h"
#include "schema/format.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* Every answer is read from text, so that "4" from a call parameter is as good as 4 from a model. */
struct reading {
    struct arena *arena;
    const struct field *field;
    const struct settings *settings;
    int64_t now_ms;

    const json *value;
    double rank; /* what min and max are compared with */
};

struct field_type {
    const char *name, *json_type, *demand;
    bool (*read)(struct reading *reading, const char *text);
    enum { UNLIMITED, BY_LENGTH, BY_VALUE, BY_DATE, BY_MOMENT } limits;
};

static bool give_text(struct reading *reading, const char *text)
{
    reading->value = json_new_text(reading->arena, text);
    return text;
}

static bool read_string(struct reading *reading, const char *text)
{
    reading->rank = (double)text_count_characters(slice_of(text));
    return give_text(reading, text);
}

static bool read_number(struct reading *reading, const char *text)
{
    static const double largest_exact = 9007199254740991.0;
    reading->value = json_parse_or_null(reading->arena, slice_of(text));
    reading->rank = json_number(reading->value);
    return json_is_number(reading->value) && reading->rank >= -largest_exact && reading->rank <= largest_exact;
}

static bool read_integer(struct reading *reading, const char *text)
{
    if (!read_number(reading, text) || !json_is_integer(reading->value))
        return false;
    reading->value = json_new_integer(reading->arena, (int64_t)reading->rank);
    return true;
}

static bool equal_but_for_case(const char *left, const char *right)
{
    char *folded[] = {(char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)left),
                      (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)right)};
    bool is_equal = text_equal(folded[0], folded[1]);
    free(folded[0]);
    free(folded[1]);
    return is_equal;
}

static bool read_boolean(struct reading *reading, const char *text)
{
    static const char *const no_then_yes[] = {"false", "true", "no", "yes", "нет", "да", "0", "1"};
    for (size_t i = 0; !reading->value && i < COUNT_OF(no_then_yes); i++)
        if (equal_but_for_case(text, no_then_yes[i]))
            reading->value = json_new_boolean(reading->arena, i % 2);
    return reading->value;
}

static bool read_enum(struct reading *reading, const char *text)
{
    JSON_EACH (value, json_get(reading->field->config, "values")) {
        const char *spelling = json_to_text(reading->arena, value.value).data;
        if (text_equal(text, spelling) || (!reading->value && equal_but_for_case(text, spelling)))
            reading->value = value.value;
    }
    return reading->value;
}

static bool take_date(struct reading *reading, struct tm date)
{
    reading->rank = (double)timegm(&date);
    return give_text(reading,
                     text_format(reading->arena, "%04d-%02d-%02d", date.tm_year + 1900, date.tm_mon + 1, date.tm_mday));
}

static bool read_date(struct reading *reading, const char *text)
{
    struct tm date = {0};
    return moment_read_date(text, &date) && take_date(reading, date);
}

static bool read_time(struct reading *reading, const char *text)
{
    struct tm time = {0};
    if (!moment_read_time(text, &time))
        return false;
    reading->rank = (time.tm_hour * 60) + time.tm_min;
    return give_text(reading, text_format(reading->arena, "%02d:%02d", time.tm_hour, time.tm_min));
}

static bool take_moment(struct reading *reading, int64_t time_ms)
{
    struct tm local = clock_local(reading->settings->timezone, time_ms);
    reading->rank = (double)time_ms;
    return give_text(reading, clock_format_local(reading->arena, &local));
}

static bool read_datetime(struct reading *reading, const char *text)
{
    int64_t time_ms;
    return moment_read_datetime(text, reading->settings->timezone, &time_ms) && take_moment(reading, time_ms);
}

static bool read_phone(struct reading *reading, const char *text)
{
    return give_text(reading, phone_normalize(reading->arena, text, reading->settings->phone_region));
}

/* The format allows a bare host, as in anna@gmail, which in a form is always a slip; and no .рф. */
static bool read_email(struct reading *reading, const char *text)
{
    char *ascii = text_copy(reading->arena, text);
    for (char *byte = ascii; *byte; byte++)
        *byte = (char)(*byte & 0x80 ? 'x' : *byte);
    return format_find("email")->accepts(ascii) && strchr(strrchr(ascii, '@'), '.') && give_text(reading, text);
}

static const struct field_type types[] = {
    {"string", "string", "text", read_string, BY_LENGTH},
    {"integer", "integer", "a whole number", read_integer, BY_VALUE},
    {"number", "number", "a number, written as 1500.5", read_number, BY_VALUE},
    {"boolean", "boolean", "true or false", read_boolean},
    {"enum", "string", NULL, read_enum},
    {"date", "string", "a real date, written as YYYY-MM-DD", read_date, BY_DATE},
    {"time", "string", "a time of day, written as HH:MM", read_time, BY_VALUE},
    {"datetime", "string", "a real local date and time, written as YYYY-MM-DDTHH:MM", read_datetime, BY_MOMENT},
    {"phone", "string", "a phone number", read_phone},
    {"email", "string", "an email address", read_email},
};

/* today, today+30 or today-1 */
static bool read_days_from_today(struct reading *reading, const char *text, struct tm *out)
{
    enum { MAX_DAYS = 100000 };
    int64_t days = 0;
    if (!text_starts_with(text, "today"))
        return false;
    const char *sign = text + strlen("today");
    if (*sign && (!strchr("+-", *sign) || !text_to_integer(sign + 1, &days) || days < 0 || days > MAX_DAYS))
        return false;
    struct tm today = clock_local(reading->settings->timezone, reading->now_ms);
    *out = (struct tm){.tm_year = today.tm_year,
                       .tm_mon = today.tm_mon,
                       .tm_mday = today.tm_mday + (int)(*sign == '-' ? -days : days)};
    return true;
}

static bool read_limit(struct reading *limit, const char *key)
{
    const struct field_type *type = limit->field->type;
    const char *text = json_to_text(limit->arena, json_get(limit->field->config, key)).data;
    struct tm day;
    if (!text || !*text || type->limits == UNLIMITED)
        return false;
    if (type->limits == BY_LENGTH)
        return read_integer(limit, text);
    if (type->limits == BY_DATE && read_days_from_today(limit, text, &day))
        return take_date(limit, day);
    if (type->limits == BY_MOMENT && text_equal(text, "now"))
        return take_moment(limit, limit->now_ms - (limit->now_ms % MINUTE_MS));
    if (type->limits == BY_MOMENT && read_days_from_today(limit, text, &day)) {
        day.tm_sec = text_equal(key, "max") ? (DAY_MS / SECOND_MS) - 1 : 0;
        timegm(&day);
        return take_moment(limit, clock_from_local(limit->settings->timezone, day));
    }
    return type->read(limit, text);
}

static const char *demand_of(struct arena *arena, const struct field *field)
{
    return field->type->demand
               ? field->type->demand
               : text_format(arena, "one of %s", json_print(arena, json_get(field->config, "values")).data);
}

static const char *describe_limit(const struct reading *limit, const char *for_amounts, const char *for_times)
{
    bool is_length = limit->field->type->limits == BY_LENGTH;
    return text_format(limit->arena, "must be %s %s%s", json_is_number(limit->value) ? for_amounts : for_times,
                       json_to_text(limit->arena, limit->value).data, is_length ? " characters long" : "");
}

const char *field_read(struct arena *arena, const struct field *field, const struct settings *settings, int64_t now_ms,
                       const json *answer, const json **out)
{
    struct reading reading = {arena, field, settings, now_ms}, min = reading, max = reading;
    struct slice text = slice_trim(json_to_text(arena, answer));
    if (text_count_characters(text) > FIELD_MAX_CHARACTERS)
        return text_format(arena, "must be at most %d characters long", FIELD_MAX_CHARACTERS);
    if (json_is_object(answer) || json_is_array(answer) || !text.length ||
        !field->type->read(&reading, slice_copy(arena, text)))
        return field->type->read == read_phone ? phone_demand(settings->phone_region)
                                               : text_format(arena, "must be %s", demand_of(arena, field));
    if (read_limit(&min, "min") && reading.rank < min.rank)
        return describe_limit(&min, "at least", "no earlier than");
    if (read_limit(&max, "max") && reading.rank > max.rank)
        return describe_limit(&max, "at most", "no later than");
    *out = reading.value;
    return NULL;
}

json *field_schema(struct arena *arena, const struct field *field)
{
    json *schema = json_new_object(arena);
    struct buffer description = {.arena = arena};
    buffer_add_text(&description, demand_of(arena, field));
    static const char *const limits[] = {"min", "max"};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (json_get(field->config, limits[i]))
            buffer_format(&description, "; %s%s %s", limits[i], field->type->limits == BY_LENGTH ? " length" : "",
                          json_to_text(arena, json_get(field->config, limits[i])).data);
    json_set_text(arena, schema, "type", field->type->json_type);
    json_set_text(arena, schema, "description", buffer_text(&description));
    json *values = field->type->read == read_enum ? json_set_array(arena, schema, "enum") : NULL;
    JSON_EACH (value, values ? json_get(field->config, "values") : NULL)
        json_push(arena, values, json_new_slice(arena, json_to_text(arena, value.value)));
    return schema;
}

static struct error *check_limit(struct reading *limit, const char *key)
{
    static const char *const also[] = {
        [BY_DATE] = "; or today, today+N or today-N", [BY_MOMENT] = "; or now, today, today+N or today-N"};
    const struct field_type *type = limit->field->type;
    if (!json_get(limit->field->config, key) || read_limit(limit, key))
        return NULL;
    limit->value = NULL;
    struct error *error =
        type->limits == UNLIMITED
            ? error_new(limit->arena, ERROR_INVALID, "a field of the type %s has no %s", type->name, key)
            : error_new(limit->arena, ERROR_INVALID, "must be %s%s",
                        type->limits == BY_LENGTH ? "a count of characters" : type->demand,
                        also[type->limits] ? also[type->limits] : "");
    return error_at(limit->arena, error, key);
}

static struct error *check_type(struct arena *arena, const struct field *field, const struct settings *settings)
{
    struct reading min = {arena, field, settings, clock_now_ms()}, max = min;
    struct error *errors = check_limit(&min, "min");
    error_append(&errors, check_limit(&max, "max"));
    /* A fixed last day comes to lie before today in time, and must not break the agent when it does. */
    bool moves =
        field->type->limits >= BY_DATE && (text_starts_with(json_get_text(field->config, "min"), "today") !=
                                               text_starts_with(json_get_text(field->config, "max"), "today") ||
                                           text_equal(json_get_text(field->config, "min"), "now"));
    if (min.value && max.value && min.rank > max.rank && !moves)
        error_append(&errors, error_at(arena, error_new(arena, ERROR_INVALID, "must not be less than min"), "max"));
    bool is_enum = field->type->read == read_enum;
    if (is_enum && !json_get(field->config, "values"))
        error_append(&errors, error_new(arena, ERROR_INVALID, "an enum needs its values"));
    if (!is_enum && json_get(field->config, "values"))
        error_append(
            &errors,
            error_at(arena, error_new(arena, ERROR_INVALID, "only an enum has values; write type: enum"), "values"));
    if (field->type->read == read_phone)
        error_append(&errors, error_at(arena, phone_prepare(arena, settings->phone_region), "type"));
    return errors;
}

struct error *field_compile(struct arena *arena, const json *config, const struct settings *settings, const json *names,
                            struct field *out)
{
    *out = (struct field){json_get_text(config, "name"), types, config, json_is_true(json_get(config, "required"))};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (text_equal(types[i].name, json_get_text(config, "type")))
            out->type = &types[i];
    struct error *errors = check_type(arena, out, settings);
    error_append(&errors,
                 context_compile_condition(arena, config, "from", expression_conversation_names(arena), &out->source));
    error_append(&errors, context_compile_condition(arena, config, "skip_if", names, &out->skip_if));
    return errors;
}
