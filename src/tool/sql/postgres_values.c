#include "tool/sql/postgres_values.h"

#include "tool/sql/bound.h"
#include "tool/sql/times.h"
#include "tool/table.h"

#include <string.h>

/* These are fixed in pg_type.dat, whose header only the server's package has. */
enum {
    INFERRED = 0,
    BOOL = 16,
    BYTEA = 17,
    NAME = 19,
    INT8 = 20,
    INT2 = 21,
    INT4 = 23,
    TEXT = 25,
    OID = 26,
    JSON = 114,
    FLOAT4 = 700,
    FLOAT8 = 701,
    INT2_ARRAY = 1005,
    INT4_ARRAY = 1007,
    INT8_ARRAY = 1016,
    BPCHAR = 1042,
    VARCHAR = 1043,
    DATE = 1082,
    TIME = 1083,
    TIMESTAMP = 1114,
    TIMESTAMPTZ = 1184,
    TIMESTAMPTZ_ARRAY = 1185,
    INTERVAL = 1186,
    NUMERIC_ARRAY = 1231,
    TIMETZ = 1266,
    NUMERIC = 1700,
    UUID = 2950,
    JSONB = 3802,
};

bool postgres_type_is_plain(Oid oid)
{
    static const Oid plain[] = {BOOL,        BYTEA,    NAME,   INT8,    INT2,    INT4, TEXT, OID,
                                JSON,        FLOAT4,   FLOAT8, BPCHAR,  VARCHAR, DATE, TIME, TIMESTAMP,
                                TIMESTAMPTZ, INTERVAL, TIMETZ, NUMERIC, UUID,    JSONB};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (plain[i] == oid)
            return true;
    return false;
}

/* A NUL follows the text. */
static json *read_scalar(struct arena *arena, Oid type, struct slice text)
{
    switch (type) {
    case BOOL:
        return json_new_boolean(arena, *text.data == 't');
    case INT2:
    case INT4:
    case INT8:
    case OID:
    case FLOAT4:
    case FLOAT8:
    case NUMERIC:
        return table_number(arena, text);
    case JSON:
    case JSONB:
        return table_json(arena, text);
    case TIME:
    case TIMETZ:
        return json_new_text(arena, sql_time_to_iso(arena, text.data));
    case TIMESTAMP:
    case TIMESTAMPTZ:
        return json_new_text(arena, sql_timestamp_to_iso(arena, text.data));
    default:
        return table_text(arena, text);
    }
}

static json *read_item(struct arena *arena, struct postgres_type type, const char **at)
{
    struct buffer item = {.arena = arena};
    bool is_quoted = **at == '"';
    for (*at += is_quoted; **at && (is_quoted ? **at != '"' : **at != type.delimiter && **at != '}'); ++*at) {
        *at += **at == '\\' && (*at)[1];
        buffer_add_byte(&item, **at);
    }
    *at += is_quoted && **at;
    return !is_quoted && text_equal(buffer_text(&item), "NULL") ? json_new_null(arena)
                                                                : read_scalar(arena, type.oid, buffer_slice(&item));
}

/* *at is at the opening brace. */
static json *read_array(struct arena *arena, struct postgres_type type, const char **at, unsigned depth)
{
    enum { MAX_DIMENSIONS = 6 };
    json *array = json_new_array(arena);
    for (++*at; **at && **at != '}'; *at += **at == type.delimiter)
        json_push(arena, array,
                  **at == '{' && depth < MAX_DIMENSIONS ? read_array(arena, type, at, depth + 1)
                                                        : read_item(arena, type, at));
    *at += **at == '}';
    return array;
}

json *postgres_read_value(struct arena *arena, struct postgres_type type, struct slice text)
{
    /* Bounds, as in [0:1]={7,8}, may come first. */
    const char *start = type.delimiter ? strchr(text.data, '{') : NULL;
    return start ? read_array(arena, type, &start, 1) : read_scalar(arena, type.oid, text);
}

static void write_array(struct buffer *literal, const json *array)
{
    buffer_add_byte(literal, '{');
    JSON_EACH (item, array) {
        buffer_add_text(literal, item.index ? "," : "");
        if (json_is_array(item.value)) {
            write_array(literal, item.value);
        } else if (json_is_nothing(item.value)) {
            buffer_add_text(literal, "NULL");
        } else {
            buffer_add_byte(literal, '"');
            for (const char *at = sql_value_text(literal->arena, item.value); *at; at++) {
                buffer_add_text(literal, *at == '"' || *at == '\\' ? "\\" : "");
                buffer_add_byte(literal, *at);
            }
            buffer_add_byte(literal, '"');
        }
    }
    buffer_add_byte(literal, '}');
}

static const char *parameter_text(struct arena *arena, const json *value)
{
    if (!json_is_array(value))
        return sql_value_text(arena, value);
    struct buffer literal = {.arena = arena};
    write_array(&literal, value);
    return buffer_text(&literal);
}

/* The type that the value would have as a literal in SQL, so that a query means what it does in psql. */
static Oid parameter_type(const struct sql_parameter *parameter, const json *value, const char *text)
{
    enum sql_type declared = parameter->type;
    int64_t integer;
    /* Left to be inferred beside a timestamp without a zone, an instant would silently lose its offset. */
    if (declared == SQL_INSTANT || parameter->item_type == SQL_INSTANT)
        return declared == SQL_INSTANT ? TIMESTAMPTZ : TIMESTAMPTZ_ARRAY;
    if (json_type(value) == JSON_BOOLEAN || (!text && declared == SQL_BOOLEAN))
        return BOOL;
    if (!text)
        return declared == SQL_INTEGER ? INT4 : declared == SQL_NUMBER ? NUMERIC : INFERRED;
    if (!json_is_number(value))
        return INFERRED;
    if (declared == SQL_NUMBER || !text_to_integer(text, &integer))
        return NUMERIC;
    return integer >= INT32_MIN && integer <= INT32_MAX ? INT4 : INT8;
}

/* Returns its number. */
static int add_parameter(struct arena *arena, struct postgres_statement *statement, const struct sql_query *query,
                         const struct sql_use *use, const json *values)
{
    const struct sql_parameter *parameter = &query->parameters.items[use->parameter];
    const json *value = json_get(values, parameter->name);
    const char *text = statement->values[statement->count] = parameter_text(arena, value);
    statement->types[statement->count] = use->role == SQL_NULL_TEST ? TEXT : parameter_type(parameter, value, text);
    if (use->role == SQL_VALUE && json_is_array(value)) {
        statement->arrays[statement->count] = value;
        statement->needs_describing = true;
    }
    if (use->role != SQL_NULL_TEST && sql_has_odd_number(query, parameter, value)) {
        statement->odd_numbers[statement->count] = parameter;
        statement->needs_describing = true;
    }
    return ++statement->count;
}

/* citext, char(n) and some collations match text loosely. A UUID or a date may be spelt in any of its ways. */
static const char *add_exact_condition(struct arena *arena, struct postgres_statement *statement,
                                       const struct sql_use *use, const struct sql_parameter *parameter,
                                       const json *value)
{
    enum sql_spelling spelling = sql_spelling_of(parameter, value);
    if (!parameter->is_bound || use->match != SQL_MATCHES_COLUMN || !json_is_string(value) ||
        spelling == SQL_PLAIN_NUMBER)
        return NULL;
    const char *column = slice_copy(arena, use->column);
    statement->types[statement->count] = TEXT;
    statement->values[statement->count++] = json_text(value);
    const char *same = text_format(arena, "%s::text COLLATE \"C\" = $%d", column, statement->count);
    return spelling == SQL_ODD_NUMBER
               ? same
               : text_format(arena, "(%s OR pg_typeof(COALESCE(%s, NULL))::text !~ '(text|character|varying)$')", same,
                             column);
}

struct postgres_statement postgres_bind(struct arena *arena, const struct sql_query *query, const json *values)
{
    size_t most = 2 * query->uses.count;
    struct postgres_statement statement = {.types = ARENA_ARRAY(arena, Oid, most),
                                           .values = ARENA_ARRAY(arena, const char *, most),
                                           .arrays = ARENA_ARRAY(arena, const json *, most),
                                           .odd_numbers = ARENA_ARRAY(arena, const struct sql_parameter *, most)};
    /* Uses share a number, or GROUP BY would not match its column. IS NULL gives no type, so it has its own. */
    int *numbers = ARENA_ARRAY(arena, int, 2 * query->parameters.count);
    struct buffer sql = {.arena = arena};
    LIST_EACH (use, query->uses) {
        int *number = &numbers[2 * use->parameter + (use->role == SQL_NULL_TEST)];
        if (!*number)
            *number = add_parameter(arena, &statement, query, use, values);
        if (sql_use_is_list(query, use, values)) {
            buffer_add(&sql, use->text_before);
            buffer_format(&sql, use->role == SQL_IN ? " = ANY($%d)" : " <> ALL($%d)", *number);
        } else {
            const struct sql_parameter *parameter = &query->parameters.items[use->parameter];
            const char *placeholder = text_format(arena, "$%d", *number);
            const char *condition =
                add_exact_condition(arena, &statement, use, parameter, json_get(values, parameter->name));
            sql_use_write(&sql, use, condition ? sql_use_join(arena, use, placeholder, condition) : placeholder);
        }
    }
    buffer_add(&sql, query->tail);
    statement.sql = buffer_text(&sql);
    return statement;
}

void postgres_adapt(struct arena *arena, struct postgres_statement *statement, int index, Oid inferred)
{
    static const Oid numeric[] = {INT2,    INT4,       INT8,       OID,        FLOAT4,       FLOAT8,
                                  NUMERIC, INT2_ARRAY, INT4_ARRAY, INT8_ARRAY, NUMERIC_ARRAY};
    for (size_t i = 0; i < COUNT_OF(numeric); i++)
        if (inferred == numeric[i] && statement->odd_numbers[index])
            statement->misread = statement->odd_numbers[index];
    if (statement->arrays[index] && postgres_type_is_plain(inferred))
        statement->values[index] = json_print(arena, statement->arrays[index]).data;
}
