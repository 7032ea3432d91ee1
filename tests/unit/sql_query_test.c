#include "support.h"
#include "tool/sql/mysql_values.h"
#include "tool/sql/postgres_values.h"
#include "tool/sql/times.h"

static const char declared[] = "{\"a\": {}, \"b\": {}, \"ids\": {\"type\": \"array\"}}";
static const char values[] = "{\"a\": 1, \"ids\": [1, 2]}";

static const char *rendered(enum sql_dialect dialect, const char *sql)
{
    struct sql_query query = {0};
    struct error *errors = sql_query_compile(arena, dialect, sql, parsed(declared), &query);
    if (errors)
        return errors->message;
    return dialect == SQL_MYSQL ? mysql_statement_bind(arena, &query, parsed(values), "?").sql
                                : postgres_bind(arena, &query, parsed(values)).sql;
}

/* NULL wants the text unchanged. */
static const struct {
    const char *name;
    enum sql_dialect dialect;
    const char *sql, *want;
} statements[] = {
    {"one number for each name", SQL_POSTGRES, "f(@b,@a,@b::int)", "f( $1, $2, $1::int)"},
    {"IS NULL has its own", SQL_POSTGRES, "(@a is not null,@a)", "( $1 is not null, $2)"},
    {"a list", SQL_POSTGRES, "x IN(@ids),x not /**/ in (@ids)", "x  = ANY($1),x  <> ALL($1)"},
    {"IN of one value", SQL_POSTGRES, "x IN (@a)", "x IN ($1)"},
    {"a string and a quoted name", SQL_POSTGRES, "'it''s @a', \"@a\""},
    {"a backslash escapes nothing", SQL_POSTGRES, "'\\',@a", "'\\', $1"},
    {"but does after E", SQL_POSTGRES, "E'\\'@a'"},
    {"dollar quotes", SQL_POSTGRES, "$$@a$$, $x$ $$ @a; $x$, price$1"},
    {"comments nest", SQL_POSTGRES, "/* /* */ @a */ 1 --@a\r\n+ 2"},
    {"operators", SQL_POSTGRES, "x @> y, x<@y, x@@y, x @? y, @ -1, x ? y"},
    {"an operator beside a parameter", SQL_POSTGRES, "x@>@a,x<@a,x<@@a", "x@> $1,x< $1,x<@ $1"},
    {"a byte order mark, and an ending", SQL_POSTGRES,
     "\xEF\xBB\xBF"
     "SELECT 1;; -- done\r\n",
     "SELECT 1"},
    {"a mark for each use", SQL_MYSQL, "f(@a,@a) LIMIT@a", "f( ?, ?) LIMIT ?"},
    {"a mark for each item", SQL_MYSQL, "x NOT IN (@ids)", "x NOT IN (?,?)"},
    {"system variables", SQL_MYSQL, "@@version, @@session.a"},
    {"MySQL's quotes", SQL_MYSQL, "'\\'@a', \"@a?\", `@a\\`"},
    {"MySQL's comments", SQL_MYSQL, "# @a\n-- @a\n/* /* */ 1--@a", "# @a\n-- @a\n/* /* */ 1-- ?"},
    {"a comment that runs", SQL_MYSQL, "/*!50000 @a */", "/*!50000  ? */"},
    {"a misspelt name", SQL_POSTGRES, "@idz", "@idz is not declared; did you mean @ids?"},
    {"two statements", SQL_MYSQL, "1; 2", "a function is one read-only statement; take out what follows \";\""},
    {"PostgreSQL's own placeholder", SQL_POSTGRES, "x = $1", "write a parameter as @name, not as $1"},
    {"MySQL's own placeholder", SQL_MYSQL, "x = ?", "write a parameter as @name, not as ?"},
    {"an open quote", SQL_POSTGRES, "x = 'abc", "this quote is never closed: 'abc"},
    {"an open comment", SQL_MYSQL, "x /*/", "this comment is never closed: /*/"},
    {"nothing", SQL_POSTGRES, " -- later\n;", "the query is empty; write a SELECT"},
};

TEST(only_real_parameters_are_bound)
{
    EACH_ROW (row, statements)
        expect_text(row->name, rendered(row->dialect, row->sql), row->want ? row->want : row->sql);
}

static const char *random_text(const char *const *pieces, size_t count)
{
    struct buffer text = {.arena = arena};
    for (unsigned left = random_below(10); left; left--)
        buffer_add_text(&text, pieces[random_below(count)]);
    return buffer_text(&text);
}

TEST(any_text_gives_a_statement_or_a_fault)
{
    static const char *const pieces[] = {"@a", "@ids", "@", "<", "'",  "\"", "`", "\\",    "$",    "$x$", "/*", "*/",
                                         "--", "\n",   " ", ";", "in", "(",  ")", " not ", " is ", "E",   "#",  "!"};
    for (unsigned run = 0; run < 5000; run++) {
        const char *sql = random_text(pieces, COUNT_OF(pieces));
        assert_true(*rendered(run % 2 ? SQL_MYSQL : SQL_POSTGRES, sql));
    }
}

TEST(an_array_reads_back_as_it_was_written)
{
    enum { TEXT_OID = 25 };
    static const char *const pieces[] = {"NULL", "{", "}", ",", "\"", "\\", " ", "ё"};
    struct sql_query query = {0};
    expect_success("query", sql_query_compile(arena, SQL_POSTGRES, "@ids", parsed(declared), &query));
    for (unsigned run = 0; run < 1000; run++) {
        json *arguments = json_new_object(arena), *array = json_set_array(arena, arguments, "ids");
        for (unsigned left = random_below(4); left; left--)
            json_push(arena, array,
                      random_below(5) ? json_new_text(arena, random_text(pieces, COUNT_OF(pieces)))
                                      : json_new_null(arena));
        const char *literal = postgres_bind(arena, &query, arguments).values[0];
        expect_text(literal,
                    printed(postgres_read_value(arena, (struct postgres_type){TEXT_OID, ','}, slice_of(literal))),
                    printed(array));
    }
}

TEST(timestamps)
{
    static const char *const cases[][2] = {
        {"2026-12-31 09:30:00.000", "2026-12-31T09:30:00"},
        {"2026-12-31 09:30:10.100", "2026-12-31T09:30:10.1"},
        {"2026-12-31 23:30:00.5-03:30", "2027-01-01T03:00:00.5Z"},
        {"1900-01-01 02:30:17+02:30:17", "1900-01-01T00:00:00Z"},
        {"2026-12-31t09:30:00z", "2026-12-31T09:30:00Z"},
        {"0044-03-15 12:00:00 BC", "0044-03-15 12:00:00 BC"},
        {"-infinity", "-infinity"},
    };
    EACH_ROW (row, cases)
        expect_text((*row)[0], sql_timestamp_to_iso(arena, (*row)[0]), (*row)[1]);
}

RUN_TESTS(cmocka_unit_test(only_real_parameters_are_bound), cmocka_unit_test(any_text_gives_a_statement_or_a_fault),
          cmocka_unit_test(an_array_reads_back_as_it_was_written), cmocka_unit_test(timestamps))
