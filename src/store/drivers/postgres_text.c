/* Our SQL, in PostgreSQL's spelling. */
#include "base/buffer.h"
#include "store/drivers/postgres.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A NULL has no type to declare, and PostgreSQL cannot always infer one. */
char *postgres_statement(struct arena *arena, const char *sql, const struct sql_value *values)
{
    struct buffer text = {.arena = arena};
    for (bool is_quoted = false; *sql;) {
        is_quoted ^= *sql == '\'';
        if (is_quoted || *sql != '?' || !isdigit((unsigned char)sql[1])) {
            buffer_add_byte(&text, *sql++);
            continue;
        }
        char *end;
        long number = strtol(sql + 1, &end, 10);
        sql = end;
        if (values[number - 1].type == SQL_NULL)
            buffer_add_text(&text, "NULL");
        else
            buffer_format(&text, "$%ld", number);
    }
    return buffer_text(&text);
}

/* Text sorts by its bytes, as on SQLite, whatever the database's locale. */
char *postgres_script(struct arena *arena, const char *script)
{
    struct buffer text = {.arena = arena};
    while (*script) {
        struct slice word = {script, strcspn(script, " ,;()\n")};
        word.length += !word.length;
        script += word.length;
        buffer_add(&text, slice_equal(word, slice_of("TEXT"))   ? slice_of("TEXT COLLATE \"C\"")
                          : slice_equal(word, slice_of("BLOB")) ? slice_of("BYTEA")
                                                                : word);
    }
    return buffer_text(&text);
}
