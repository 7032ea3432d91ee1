#include "tool/duckdb/worker/describe.h"

#include "tool/duckdb/worker/query.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_DESCRIPTION_BYTES = 6000,
    SAMPLED_ROWS = 10000,
    EXAMPLES = 2,
    MAX_CHOICES = 12,
    MAX_VALUE_BYTES = 60,
    MAX_COMMENT_BYTES = 200,
    MAX_TYPE_BYTES = 300,
    MAX_TABLES = 10000,
    MAX_LISTING_BYTES = 16 * 1024 * 1024,
};

struct describer {
    struct arena *arena;
    struct duck_connection *connection;
    json *keywords;
    /* Three descriptions, of which the fullest that fits is used. */
    struct buffer with_values, with_columns, names;
};

static struct error *select_rows(const struct describer *describer, const char *sql, const json **rows)
{
    struct table table = table_begin(describer->arena, MAX_TABLES, MAX_LISTING_BYTES);
    struct error *error = query_run(describer->connection, sql, &table);
    *rows = table.rows;
    return error;
}

/* As the model must write it. */
static const char *name_in_sql(const struct describer *describer, const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    bool is_plain = !name[strspn(name, plain)] && !strchr("0123456789", *name);
    JSON_EACH (keyword, describer->keywords)
        is_plain = is_plain && strcasecmp(name, json_text(keyword.value)) != 0;
    return is_plain ? name : duck_quote(describer->arena, name, '"');
}

static const char *remark(struct arena *arena, const json *comment)
{
    struct slice text = json_slice(comment);
    return text.length ? text_format(arena, " (%s)", text_excerpt(arena, text, MAX_COMMENT_BYTES)) : "";
}

static const json *commonest_values(const struct describer *describer, const char *table, const char *column,
                                    int64_t row_count)
{
    const json *rows;
    const char *sql = text_format(describer->arena,
                                  "SELECT v FROM (SELECT left(%s::VARCHAR, %d) AS v FROM %s WHERE %s IS NOT NULL "
                                  "LIMIT %" PRId64 ") GROUP BY v ORDER BY count(*) DESC, v LIMIT %d",
                                  column, MAX_VALUE_BYTES + 1, table, column, row_count, MAX_CHOICES + 1);
    return select_rows(describer, sql, &rows) ? NULL : rows;
}

/* All the values of a column of categories, since the model cannot guess their spelling; a few of any other. */
static void add_values(struct describer *describer, const char *table, const char *column, const char *type,
                       int64_t row_count)
{
    struct arena *arena = describer->arena;
    const json *values = commonest_values(describer, table, column, SAMPLED_ROWS), *all = values;
    bool is_text = text_equal(type, "VARCHAR");
    if (is_text && json_count(values) <= MAX_CHOICES && row_count > SAMPLED_ROWS)
        all = commonest_values(describer, table, column, row_count);
    bool lists_all = is_text && all && json_count(all) <= MAX_CHOICES && (int64_t)json_count(all) * 2 <= row_count;
    bool is_number = strstr(type, "INT") || strstr(type, "DECIMAL") || strstr(type, "DOUBLE") || strstr(type, "FLOAT");
    JSON_EACH (row, lists_all ? all : values) {
        if (!lists_all && row.index == EXAMPLES)
            break;
        const char *value = text_excerpt(arena, json_slice(json_at(row.value, 0)), MAX_VALUE_BYTES);
        buffer_format(&describer->with_values, "%s%s",
                      row.index   ? ", "
                      : lists_all ? ", one of "
                                  : ", e.g. ",
                      is_number && !text_starts_with(type, "INTERVAL") ? value : duck_quote(arena, value, '\''));
    }
}

static void add_to_both(struct describer *describer, const char *text)
{
    buffer_add_text(&describer->with_values, text);
    buffer_add_text(&describer->with_columns, text);
}

/* A view has a row_count of -1, and is not run: it may be slow. */
static struct error *add_columns(struct describer *describer, const char *table, int64_t oid, int64_t row_count)
{
    struct arena *arena = describer->arena;
    const json *columns;
    struct error *error = select_rows(describer,
                                      text_format(arena,
                                                  "SELECT column_name, data_type, comment FROM duckdb_columns() "
                                                  "WHERE table_oid = %" PRId64 " ORDER BY column_index",
                                                  oid),
                                      &columns);
    JSON_EACH (column, columns) {
        const char *name = name_in_sql(describer, json_text(json_at(column.value, 0)));
        const char *type = text_excerpt(arena, json_slice(json_at(column.value, 1)), MAX_TYPE_BYTES);
        add_to_both(describer, text_format(arena, "\n- %s %s%s", name, type, remark(arena, json_at(column.value, 2))));
        bool speaks_for_itself = text_equal(type, "BOOLEAN") || text_equal(type, "BLOB") || strstr(type, "ENUM(");
        if (row_count > 0 && !speaks_for_itself && describer->with_values.length <= MAX_DESCRIPTION_BYTES)
            add_values(describer, table, name, type, row_count);
    }
    return error;
}

/* entry is [schema, name, comment, oid, is a view]. */
static struct error *add_table(struct describer *describer, const json *entry, bool reads_all, json *advice)
{
    struct arena *arena = describer->arena;
    const char *schema = json_text(json_at(entry, 0)), *name = name_in_sql(describer, json_text(json_at(entry, 1)));
    if (!text_equal(schema, "main"))
        name = text_format(arena, "%s.%s", name_in_sql(describer, schema), name);
    bool is_view = json_is_true(json_at(entry, 4));
    const json *counted;
    struct error *error = select_rows(
        describer,
        is_view ? text_format(arena, "DESCRIBE FROM %s", name)
                : text_format(arena, "SELECT count(*)%s FROM %s", reads_all ? ", max(hash(COLUMNS(*)))" : "", name),
        &counted);
    if (error && !is_view)
        return error_prefix(arena, error, "the table %s cannot be read", name);
    if (error) {
        json_push(arena, advice,
                  json_new_text(arena, text_format(arena, "the view %s is left out: %s", name, error->message)));
        return NULL;
    }
    buffer_join(&describer->names, ", ", name);
    if (describer->with_columns.length > MAX_DESCRIPTION_BYTES)
        return NULL;
    int64_t row_count = is_view ? -1 : json_integer(json_at(json_at(counted, 0), 0));
    add_to_both(
        describer,
        text_format(arena, "%s%s %s%s%s:", describer->with_columns.length ? "\n" : "", is_view ? "View" : "Table", name,
                    remark(arena, json_at(entry, 2)),
                    is_view ? "" : text_format(arena, ", %" PRId64 " row%s", row_count, row_count == 1 ? "" : "s")));
    return add_columns(describer, name, json_integer(json_at(entry, 3)), row_count);
}

static const char *fullest_that_fits(const struct describer *describer)
{
    struct arena *arena = describer->arena;
    if (describer->with_values.length <= MAX_DESCRIPTION_BYTES)
        return buffer_text(&describer->with_values);
    if (describer->with_columns.length <= MAX_DESCRIPTION_BYTES)
        return buffer_text(&describer->with_columns);
    return text_format(arena, "See a table's columns with DESCRIBE name first. Tables: %s",
                       text_excerpt(arena, buffer_slice(&describer->names), MAX_DESCRIPTION_BYTES));
}

struct error *describe_database(struct arena *arena, struct duck_connection *connection, bool reads_all, json *answer)
{
    static const char keywords_sql[] =
        "SELECT list(keyword_name) FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')";
    static const char tables_sql[] =
        "SELECT schema_name, table_name, comment, table_oid, false AS is_view FROM duckdb_tables() UNION ALL "
        "SELECT schema_name, view_name, comment, view_oid, true FROM duckdb_views() WHERE NOT internal "
        "ORDER BY is_view, 1, 2";
    struct describer describer = {arena, connection, NULL, {arena}, {arena}, {arena}};
    const json *keywords, *tables;
    struct error *error = select_rows(&describer, keywords_sql, &keywords);
    if (error || (error = select_rows(&describer, tables_sql, &tables)))
        return error;
    describer.keywords = json_at(json_at(keywords, 0), 0);
    JSON_EACH (table, tables)
        if ((error = add_table(&describer, table.value, reads_all, json_get(answer, "advice"))))
            return error;
    if (!describer.names.length)
        return error_new(arena, ERROR_INVALID,
                         "it has no tables; if a .wal file lies beside it, run CHECKPOINT in DuckDB first");
    json_set_text(arena, answer, "tables", fullest_that_fits(&describer));
    return NULL;
}
