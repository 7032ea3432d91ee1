/* An owner's SQL, whose text a value never enters; then a column's text from PostgreSQL. */
#include "fuzz.h"

#include "tool/sql/mysql_values.h"
#include "tool/sql/postgres_values.h"

#define CANARY "\xD1\x8F-canary"

void fuzz(struct arena *arena, struct slice input)
{
    const char *sql = next_part(arena, &input).data;
    const json *declared = yaml_parse_embedded(arena, "{a: {}, b: {type: integer}, ids: {type: array}, none: {}}");
    const json *values = yaml_parse_embedded(arena, "{a: " CANARY ", b: 1, ids: [" CANARY ", 2]}");
    struct sql_query postgres = {0}, mysql = {0};
    if (strstr(sql, "canary"))
        return;
    if (!sql_query_compile(arena, SQL_POSTGRES, sql, declared, &postgres))
        assert(!strstr(postgres_bind(arena, &postgres, values).sql, CANARY));
    if (!sql_query_compile(arena, SQL_MYSQL, sql, declared, &mysql))
        assert(!strstr(mysql_statement_bind(arena, &mysql, values, "?").sql, CANARY));

    static const Oid types[] = {16, 17, 20, 25, 701, 1082, 1114, 1184, 1700, 3802};
    for (size_t i = 0; i < 2 * COUNT_OF(types) && input.length == strlen(input.data) && text_is_utf8(input); i++) {
        const json *value = postgres_read_value(arena, (struct postgres_type){types[i / 2], i % 2 ? ',' : 0}, input);
        assert(json_parse_or_null(arena, json_print(arena, value)));
    }
}
