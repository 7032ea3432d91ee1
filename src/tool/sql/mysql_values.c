#include "tool/sql/mysql_values.h"

#include "tool/sql/bound.h"
#include "tool/sql/times.h"
#include "tool/table.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { BINARY_CHARSET = 63, CELL_BYTES = 128 };

static MYSQL_BIND bind_value(struct arena *arena, const json *value)
{
    const char *text = sql_value_text(arena, value);
    int64_t *integer = ARENA_NEW(arena, int64_t);
    if (!text)
        return (MYSQL_BIND){.buffer_type = MYSQL_TYPE_NULL};
    *integer = json_is_true(value);
    if (json_type(value) == JSON_BOOLEAN || (json_is_number(value) && text_to_integer(text, integer)))
        return (MYSQL_BIND){.buffer_type = MYSQL_TYPE_LONGLONG, .buffer = integer};
    return (MYSQL_BIND){.buffer_type = json_is_number(value) ? MYSQL_TYPE_NEWDECIMAL : MYSQL_TYPE_STRING,
                        .buffer = (void *)text,
                        .buffer_length = strlen(text)};
}

/* Returns the placeholder. MariaDB reads no zone in a time, so an instant goes as UTC and is converted there. */
static const char *add_value(struct arena *arena, struct mysql_statement *statement, enum sql_type declared,
                             const json *value)
{
    char *utc = declared == SQL_INSTANT && json_is_string(value) ? sql_timestamp_to_iso(arena, json_text(value)) : NULL;
    bool is_instant = utc && text_ends_with(utc, "Z");
    if (is_instant)
        value = json_new_text(arena, slice_copy(arena, (struct slice){utc, strlen(utc) - 1}));
    LIST_PUSH(arena, statement->parameters, bind_value(arena, value));
    return is_instant ? "CONVERT_TZ(?, '+00:00', @@session.time_zone)" : "?";
}

static bool must_be_exact(const struct sql_parameter *parameter, enum sql_type declared, const json *value)
{
    return parameter->is_bound && json_is_string(value) && declared != SQL_INSTANT;
}

/* An exact comparison cannot use the index of a column in another character set, so the loose one stays beside it. */
static const char *add_exact_condition(struct arena *arena, struct mysql_statement *statement,
                                       const struct sql_use *use, const struct sql_parameter *parameter,
                                       const json *value, const char *exact)
{
    const char *column = slice_copy(arena, use->column);
    if (sql_spelling_of(parameter, value) == SQL_ODD_NUMBER)
        column = text_format(arena, "CONCAT(%s)", column);
    LIST_PUSH(arena, statement->parameters, bind_value(arena, value));
    return text_format(arena, "%s = %s", column, exact);
}

static const char *add_use(struct arena *arena, struct mysql_statement *statement, const struct sql_use *use,
                           const struct sql_parameter *parameter, const json *value, const char *exact)
{
    enum sql_type declared = parameter->type == SQL_ARRAY ? parameter->item_type : parameter->type;
    bool is_exact = must_be_exact(parameter, declared, value);
    /* Beside a number, MySQL would compare an exact placeholder as a double. */
    bool is_long_number = sql_spelling_of(parameter, value) == SQL_PLAIN_NUMBER && json_slice(value).length > DBL_DIG;
    const char *condition = NULL;
    if (is_exact && use->match == SQL_MATCHES_COLUMN)
        condition = add_exact_condition(arena, statement, use, parameter, value, exact);
    const char *placeholder = add_value(arena, statement, declared, value);
    return condition ? sql_use_join(arena, use, placeholder, condition)
           : is_exact && use->match == SQL_MATCHES_OTHER && !is_long_number ? exact
                                                                            : placeholder;
}

struct mysql_statement mysql_statement_bind(struct arena *arena, const struct sql_query *query, const json *values,
                                            const char *exact)
{
    struct mysql_statement statement = {0};
    struct buffer sql = {.arena = arena};
    LIST_EACH (use, query->uses) {
        const struct sql_parameter *parameter = &query->parameters.items[use->parameter];
        const json *value = json_get(values, parameter->name);
        struct buffer placeholders = {.arena = arena};
        if (json_is_array(value) && sql_use_is_list(query, use, values))
            JSON_EACH (item, value)
                buffer_join(&placeholders, ",", add_use(arena, &statement, use, parameter, item.value, exact));
        else
            buffer_add_text(&placeholders, add_use(arena, &statement, use, parameter, value, exact));
        sql_use_write(&sql, use, placeholders.length ? buffer_text(&placeholders) : "SELECT NULL FROM DUAL WHERE 0");
    }
    buffer_add(&sql, query->tail);
    statement.sql = buffer_text(&sql);
    return statement;
}

struct mysql_reader mysql_reader_begin(struct arena *arena, MYSQL_STMT *statement, const MYSQL_FIELD *fields)
{
    unsigned count = mysql_stmt_field_count(statement);
    MYSQL_BIND *columns = ARENA_ARRAY(arena, MYSQL_BIND, count);
    for (unsigned i = 0; i < count; i++) {
        /* The connector prints everything exactly but a float, which it would round to six digits. */
        bool is_float = fields[i].type == MYSQL_TYPE_FLOAT || fields[i].type == MYSQL_TYPE_DOUBLE;
        columns[i] = (MYSQL_BIND){.buffer_type = is_float ? fields[i].type : MYSQL_TYPE_STRING,
                                  .buffer = arena_alloc(arena, CELL_BYTES),
                                  .buffer_length = CELL_BYTES,
                                  .length = &columns[i].length_value,
                                  .is_null = &columns[i].is_null_value};
    }
    mysql_stmt_bind_result(statement, columns);
    return (struct mysql_reader){arena, statement, fields, count, columns};
}

/* A NUL follows them. */
static struct slice cell_bytes(const struct mysql_reader *reader, unsigned column)
{
    struct slice bytes = {reader->columns[column].buffer, reader->columns[column].length_value};
    if (bytes.length < CELL_BYTES)
        return (struct slice){slice_copy(reader->arena, bytes), bytes.length};
    MYSQL_BIND whole = {.buffer_type = MYSQL_TYPE_STRING,
                        .buffer = arena_alloc(reader->arena, bytes.length + 1),
                        .buffer_length = bytes.length + 1};
    mysql_stmt_fetch_column(reader->statement, &whole, column, 0);
    return (struct slice){whole.buffer, bytes.length};
}

static json *read_float(struct arena *arena, const MYSQL_BIND *column)
{
    bool is_single = column->buffer_type == MYSQL_TYPE_FLOAT;
    double value = is_single ? *(const float *)column->buffer : *(const double *)column->buffer;
    return table_number(arena, slice_of(text_of_real(arena, value, is_single)));
}

static json *read_number(struct arena *arena, const MYSQL_FIELD *field, struct slice digits)
{
    while (digits.length > 1 && digits.data[0] == '0' && digits.data[1] != '.') /* ZEROFILL */
        digits = (struct slice){digits.data + 1, digits.length - 1};
    /* BOOLEAN is another name for TINYINT(1). */
    if (field->type == MYSQL_TYPE_TINY && field->length == 1 && digits.length == 1 && *digits.data <= '1')
        return json_new_boolean(arena, *digits.data == '1');
    return table_number(arena, digits);
}

static json *read_bits(struct arena *arena, const MYSQL_FIELD *field, struct slice bytes)
{
    /* MariaDB sends a computed value, such as a MAX or a subquery's, in decimal digits, and marks it so. */
    bool is_in_digits = field->flags & BINARY_FLAG;
    uint64_t value = is_in_digits ? strtoull(bytes.data, NULL, 10) : 0;
    for (size_t i = 0; !is_in_digits && i < bytes.length; i++)
        value = value << 8 | (unsigned char)bytes.data[i];
    struct buffer bits = {.arena = arena};
    for (size_t left = MIN(field->length, 64); left; left--)
        buffer_add_byte(&bits, '0' + (value >> (left - 1) & 1));
    return bits.length == 1 ? json_new_boolean(arena, *bits.data == '1') : json_new_text(arena, buffer_text(&bits));
}

static json *read_timestamp(struct mysql_reader *reader, const MYSQL_FIELD *field, const char *printed)
{
    char *text = sql_timestamp_to_iso(reader->arena, printed);
    if (field->type == MYSQL_TYPE_TIMESTAMP && !text_starts_with(text, "0000")) {
        text = text_format(reader->arena, "%sZ", text);
        LIST_PUSH(reader->arena, reader->instants, (struct mysql_instant){.text = text});
    }
    return json_new_text(reader->arena, text);
}

/* MariaDB sends JSON as text, with a mark. */
static bool holds_json(const MYSQL_FIELD *field)
{
    MARIADB_CONST_STRING format = {0};
    mariadb_field_attr(&format, field, MARIADB_FIELD_ATTR_FORMAT_NAME);
    return field->type == MYSQL_TYPE_JSON || slice_equal((struct slice){format.str, format.length}, slice_of("json"));
}

static json *read_cell(struct mysql_reader *reader, unsigned column)
{
    struct arena *arena = reader->arena;
    const MYSQL_FIELD *field = &reader->fields[column];
    if (reader->columns[column].is_null_value)
        return json_new_null(arena);
    if (reader->columns[column].buffer_type != MYSQL_TYPE_STRING)
        return read_float(arena, &reader->columns[column]);
    struct slice bytes = cell_bytes(reader, column);
    switch (field->type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_LONGLONG:
    case MYSQL_TYPE_YEAR:
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL:
        return read_number(arena, field, bytes);
    case MYSQL_TYPE_BIT:
        return read_bits(arena, field, bytes);
    case MYSQL_TYPE_DATE:
        return json_new_slice(arena, bytes);
    case MYSQL_TYPE_TIME:
        return json_new_text(arena, sql_time_to_iso(arena, bytes.data));
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP:
        return read_timestamp(reader, field, bytes.data);
    default:
        if (holds_json(field))
            return table_json(arena, bytes);
        return field->charsetnr == BINARY_CHARSET ? table_binary(arena, bytes) : json_new_slice(arena, bytes);
    }
}

json *mysql_reader_row(struct mysql_reader *reader)
{
    json *row = json_new_array(reader->arena);
    for (unsigned column = 0; column < reader->count; column++) {
        size_t known = reader->instants.count;
        json *cell = json_push(reader->arena, row, read_cell(reader, column));
        if (reader->instants.count > known)
            reader->instants.items[known].cell = cell;
    }
    return row;
}
