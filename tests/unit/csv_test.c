/* How a CSV file is read: its values, its layout and its columns' types. tests/e2e/duckdb loads such files. */
#include "document/csv/cells.h"
#include "document/csv/columns.h"
#include "support.h"
#include "tool/duckdb/worker/printing.h"

static const char *number_text(struct slice text, int reading)
{
    struct csv_number number;
    if (!csv_read_number(text, reading, &number))
        return NULL;
    if (number.is_code)
        return "code";
    for (; number.scale < 0; number.scale++)
        number.digits *= 10;
    return print_decimal(arena, number.digits < 0 ? -number.digits : number.digits, number.digits < 0, number.scale);
}

static const char *moment_text(struct slice text, int reading)
{
    struct csv_moment moment;
    if (!csv_read_moment(text, reading, &moment))
        return NULL;
    return moment.has_time ? print_timestamp(arena, moment.microseconds, MICROSECONDS, moment.has_zone ? "Z" : "")
                           : print_date(arena, (int32_t)(moment.microseconds / 1000 / DAY_MS));
}

TEST(numbers)
{
    static const struct {
        const char *text, *with_point, *with_comma;
    } cases[] = {
        {"0", "0", "0"},
        {"1990.50", "1990.50", NULL},
        {"1990,50", NULL, "1990.50"},
        {"1,234", "1234", "1.234"},
        {"0,234", NULL, "0.234"},
        {"1 234 567,5", NULL, "1234567.5"},
        {"1.234,5", NULL, "1234.5"},
        {"1,234.5", "1234.5", NULL},
        {"12 34", NULL, NULL},
        {"1,234 567", NULL, NULL},
        {"−5,25", NULL, "-5.25"},
        {"(5.25)", "-5.25", NULL},
        {"5.25-", "-5.25", NULL},
        {"(495)", NULL, NULL},
        {".5", "0.5", NULL},
        {"1.", NULL, NULL},
        {"1.9905E+03", "1990.5", NULL},
        {"1e-3", "0.001", "0.001"},
        {"12E3", NULL, NULL},
        {"$-5.25", "-5.25", NULL},
        {"1 990,50 ₽", NULL, "1990.50"},
        {"12 months", NULL, NULL},
        {"007", "code", "code"},
        {"+79161234567", "code", "code"},
        {"+5", "5", "5"},
        {"-9223372036854775808", "-9223372036854775808", "-9223372036854775808"},
        {"9223372036854775808", "code", "code"},
        {"1234567890123456789012345678901234567890", "code", "code"},
    };
    EACH_ROW (row, cases) {
        expect_text(row->text, number_text(slice_of(row->text), DECIMAL_POINT), row->with_point);
        expect_text(row->text, number_text(slice_of(row->text), DECIMAL_COMMA), row->with_comma);
    }
}

TEST(dates)
{
    static const struct {
        const char *text, *day_first, *month_first;
    } cases[] = {
        {"2026-12-31", "2026-12-31", "2026-12-31"},
        {"31.12.2026", "2026-12-31", NULL},
        {"1/2/2026", "2026-02-01", "2026-01-02"},
        {"29.02.2026", NULL, NULL},
        {"29.02.1960", "1960-02-29", NULL},
        {"31.12.26", "2026-12-31", NULL},
        {"1.2.10", NULL, NULL},
        {"31.12-2026", NULL, NULL},
        {"31 Января 2026 г.", "2026-01-31", "2026-01-31"},
        {"Jan 31, 2026", "2026-01-31", "2026-01-31"},
        {"31.12.2026 9:05", "2026-12-31T09:05:00", NULL},
        {"12/31/2026 12:05 AM", NULL, "2026-12-31T00:05:00"},
        {"2027-01-01T01:30:00.25+03:00", "2026-12-31T22:30:00.25Z", "2026-12-31T22:30:00.25Z"},
        {"2026-12-31 09:30:00.1234567", NULL, NULL},
        {"2026-12-31 24:30", NULL, NULL},
    };
    EACH_ROW (row, cases) {
        expect_text(row->text, moment_text(slice_of(row->text), DAY_FIRST), row->day_first);
        expect_text(row->text, moment_text(slice_of(row->text), MONTH_FIRST), row->month_first);
    }
    for (int32_t days = -40000; days < 60000; days += 1 + (int32_t)random_below(20))
        expect_text("any day", moment_text(slice_of(print_date(arena, days)), DAY_FIRST), print_date(arena, days));
}

static const char *value_text(const struct csv_column *column, struct slice text)
{
    const char *value = column->type == CSV_TEXT   ? text_format(arena, "'%s'", slice_copy(arena, text))
                        : column->type >= CSV_DATE ? moment_text(text, column->reading)
                                                   : number_text(text, column->reading);
    return value && text.length ? value : "null";
}

/* "name|name / value|value / …", with text in quotes. */
static struct error *read_table(struct slice text, const char *settings, const char **out)
{
    struct csv_import import = {arena, settings ? parsed(settings) : NULL, json_new_array(arena), text};
    struct csv_table table;
    struct error *error = csv_find_layout(&import);
    if (error || (error = csv_find_columns(&import, &table)))
        return error;
    struct buffer shown = {.arena = arena};
    LIST_EACH (column, table.columns)
        buffer_join(&shown, "|", column->name);
    struct csv_reader *reader = csv_read_data(&import);
    for (const struct csv_record *record; (record = csv_next(reader));) {
        bool is_skipped = false;
        LIST_EACH (line, table.skipped_lines)
            is_skipped |= *line == record->line;
        for (size_t i = 0; !is_skipped && i < table.columns.count; i++) {
            const struct csv_column *column = &table.columns.items[i];
            struct slice field = column->field < record->count ? record->fields[column->field].text : slice_of("");
            buffer_join(&shown, i ? "|" : " / ", value_text(column, field));
        }
    }
    *out = buffer_text(&shown);
    return NULL;
}

struct file_case {
    const char *name, *text, *want, *settings;
};

static void expect_table(const struct file_case *row, const char *want)
{
    const char *table = NULL;
    expect_success(row->name, read_table(slice_of(row->text), row->settings, &table));
    expect_text(row->name, table, want);
}

TEST(one_table_saved_in_many_ways)
{
    static const struct file_case cases[] = {
        {"clean", "sku,price\n007,1990.50\n12,5.25\n"},
        {"semicolons and decimal commas", "sku;price\r\n007;1990,50\r\n12;5,25"},
        {"tabs, and old Mac line ends", "sku\tprice\r007\t1990.50\r12\t5.25\r"},
        {"every field quoted, with spaces", "\"sku\", \"price\" \n\"007\", \"1,990.50\"\n\"12\", \" 5.25 \"\n"},
        {"no-break spaces in numbers", "sku;price\n007;1\u00A0990,50\u00A0₽\n12;5,25\u00A0₽\n"},
        {"a padded title and empty rows", "Прайс на 31.12.2026;\n;\nsku;price\n007;1990,50\n;\n\n12;5,25\n;\n"},
        {"a title right above", "Прайс\nsku;price\n007;1990,50\n12;5,25\n"},
        {"titles with commas", "Чай, Москва\nТел. 12, 34\nsku;price\n007;1990,50\n12;5,25\n"},
        {"details", "Дата;31.12.2026\nСклад;Главный\n\nsku;price\n007;1990,50\n12;5,25\n"},
        {"a label", "Склад:;Главный\nsku;price\n007;1990,50\n12;5,25\n"},
        {"Excel's sep= line", "sep=;\nsku;price\n007;1990,50\n12;5,25\n"},
        {"empty columns around", ";sku;price;;\n;007;1990,50;;\n;12;5,25\n"},
        {"totals", "sku;price\n007;1990,50\nИтого по складу;1990,50\n12;5,25\nTotal;1995,75\n"},
        {"totals with more words", "sku;price\n007;1990,50\n12;5,25\nИтого с НДС;2394,90\n"},
        {"two exports joined", "sku,price\n007,1990.50\nsku,price\n12,5.25\n"},
        {"two from Excel joined", "sku;price\n007;1990,50\n\uFEFF\"sku\";price\n12;5,25\n\uFEFF"},
        {"codes kept from Excel", "sku,price\n=\"007\",1990.50\n\"=\"\"12\"\"\",5.25\n"},
        {"a stated header", "\"junk\n1,2,3\nsku;price\n007;1990,50\n12;5,25\n", .settings = "{\"header_line\": 3}"},
    };
    EACH_ROW (row, cases)
        expect_table(row, "sku|price / '007'|1990.50 / '12'|5.25");
}

TEST(what_only_looks_like_something_else)
{
    static const struct file_case cases[] = {
        {"a comma in every row", "имя;цена, руб\nчай;1,5\n", "имя|цена, руб / 'чай'|1.5"},
        {"a semicolon in every value", "id,tags\n1,a;b\n2,c;d\n", "id|tags / 1|'a;b' / 2|'c;d'"},
        {"one column", "name\nLee, Ann\nBob\nEve\n", "name / 'Lee, Ann' / 'Bob' / 'Eve'"},
        {"quotes in text", "a;b\n\"Уют\" лампа;24\"\n\"x\r\n\"\"y\"\"\";z\n",
         "a|b / '\"Уют\" лампа'|'24\"' / 'x\n\"y\"'|'z'"},
        {"accents typed apart", "a\nча\u0438\u0306\n", "a / 'чай'"},
        {"an unnamed index", ",a\n0,x\n1,y\n", "column1|a / 0|'x' / 1|'y'"},
        {"an unnamed last column", "a,b,\nx,n/a,new\ny,5,\n", "a|b|column3 / 'x'|null|'new' / 'y'|5|null"},
        {"groups above the header", "Goods,,Money\na,b,c\nx,y,1\n", "a|b|c / 'x'|'y'|1"},
        {"a comment above text", "# export\na,b\nx,y\n", "a|b / 'x'|'y'"},
        {"names repeated and broken", "a,A,\"b\n c\"\n1,2,3\n", "a|A_2|b c / 1|2|3"},
        {"numbered columns", "a;b;c\n1;2;3\n7;x;9\n", "a|b|c / 7|'x'|9"},
        {"data that counts", "a,b,c\n1,2,3\n4,5,6\n", "a|b|c / 1|2|3 / 4|5|6"},
        {"notes below", "a;b;c\n1;x;2\n;;\nЦены с НДС;;\nТел. 12-34\n", "a|b|c / 1|'x'|2"},
        {"a section's heading", "a;b;c\nx;y;1\n;;\nЗелёный чай;;\nz;y;2\n",
         "a|b|c / 'x'|'y'|1 / 'Зелёный чай'|null|null / 'z'|'y'|2"},
        {"years as names", "a;2025;2026\nx;1;2\n", "a|2025|2026 / 'x'|1|2"},
        {"an empty row among words", "a,b\nx,XL\n\ny,L\nz,42\nw,44\n",
         "a|b / 'x'|'XL' / 'y'|'L' / 'z'|'42' / 'w'|'44'"},
        {"a brand named Total", "a,b\nx,5\ny,6\nTotal,7\n", "a|b / 'x'|5 / 'y'|6 / 'Total'|7"},
        {"totals with a unit", "a;b;c\nx;шт;2\ny;шт;3\nИтого;шт;5\n", "a|b|c / 'x'|'шт'|2 / 'y'|'шт'|3"},
        {"a book named Итого", "a;b;c\nx;y;2\nz;y;3\nИтого;y;4\n", "a|b|c / 'x'|'y'|2 / 'z'|'y'|3 / 'Итого'|'y'|4"},
        {"prices typed by hand", "UnitPrice\n1.5\n1.50\n2.50\n3.0\n", "UnitPrice / 1.5 / 1.50 / 2.50 / 3.0"},
        {"codes, by their name", "Код товара,b\n1.10,1.10\n2.20,2.20\n", "Код товара|b / '1.10'|1.10 / '2.20'|2.20"},
        {"codes, by their order", "a\n1.1\n1.9\n1.10\n", "a / '1.1' / '1.9' / '1.10'"},
        {"slashes prove nothing of dots", "a\n12/31/2026\n01.02.2026\n1/2/2026\n",
         "a / 2026-12-31 / 2026-02-01 / 2026-01-02"},
        {"dates from two countries", "a\n12/31/2026\n31.12.2026\n", "a / 2026-12-31 / 2026-12-31"},
        {"a stated order is for the slashes", "a\n1/2/2026\n01.02.2026\n", "a / 2026-01-02 / 2026-02-01",
         "{\"date_order\": \"mdy\"}"},
        {"a spreadsheet's days", "Дата,n\n46387,46387\n", "Дата|n / 2026-12-31|46387"},
        {"a product named Total", "a,b\nx,5\nColgate Total,7\n", "a|b / 'x'|5 / 'Colgate Total'|7"},
        {"merged cells", "a,b\nx,10\n,20\n,30\n", "a|b / 'x'|10 / null|20 / null|30"},
        {"a last value that is missing", "a,b\n1,10\n2,20\n3,\n", "a|b / 1|10 / 2|20 / 3|null"},
        {"a doubt about a file in use", "a\n2.5\n1.10\n", "a / 2.5 / 1.10", "{\"is_in_use\": true}"},
        {"twins stated to be numbers", "a\n1.5\n1.50\n", "a / 1.5 / 1.50", "{\"decimal\": \"point\"}"},
        {"a dash is missing only among numbers", "a,b,c\nx,1,z\n-,#DIV/0!,z\n", "a|b|c / 'x'|1|'z' / '-'|null|'z'"},
        {"three decimals, by the file's custom", "a;b\nx;1,250\n", "a|b / 'x'|1.250"},
        {"three decimals in a clean file", "a,b\nx,1.250\n", "a|b / 'x'|1.250"},
        {"thousands, as another column proves", "a;b\n1.500;1.234,5\n", "a|b / 1500|1234.5"},
        {"an order that another column proves", "a,b\n1/2/2026,1/31/2026\n", "a|b / 2026-01-02|2026-01-31"},
        {"dots put the day first", "a\n01.02.2026\n", "a / 2026-02-01"},
        {"two currencies", "a\n5 $\n6 €\n", "a / '5 $' / '6 €'"},
        {"no header", "x;1\ny;2\n", "column1|column2 / 'x'|1 / 'y'|2", "{\"header_line\": 0}"},
        {"a stated delimiter", "a, b\n1,5\n", "a, b / 1.5", "{\"delimiter\": \"semicolon\"}"},
        {"a stated decimal", "a;b\nx;1.250\n", "a|b / 'x'|1250", "{\"decimal\": \"comma\"}"},
        {"a stated order", "a\n1/2/26\n", "a / 2026-01-02", "{\"date_order\": \"mdy\"}"},
        {"stated text", "v\n1.10\n1.2\n", "v / '1.10' / '1.2'", "{\"text_columns\": [\"v\"]}"},
        {"a stated null", "a;b\nx;нет\ny;1,5\n", "a|b / 'x'|null / 'y'|1.5", "{\"null_values\": [\"нет\"]}"},
    };
    EACH_ROW (row, cases)
        expect_table(row, row->want);
}

TEST(totals_are_left_out)
{
    static const struct file_case cases[] = {
        {"no label", "r,p,n\nNorth,a,10\nNorth,b,20\nSouth,c,5\n,,35\n"},
        {"no labels at all", "r,p,n\nNorth,a,10\nNorth,b,20\n,,30\nSouth,c,5\n,,5\n,,35\n"},
        {"Excel's", "r,p,n\nNorth,a,10\nNorth,b,20\nNorth Total,,30\nSouth,c,5\nSouth Total,,5\nGrand Total,,35\n"},
        {"in Russian", "r;p;n\nNorth;a;10\nNorth;b;20\nNorth Итог;;30\nSouth;c;5\nВсего по югу;;5\nОбщий итог;;35\n"},
        {"a pivot table's", "r,p,n\nNorth,a,10\nNorth,b,20\nNorth,Total,30\nSouth,c,5\nSouth,Total,5\n,TOTAL,35\n"},
        {"only for some groups", "r,p,n\nNorth,a,10\nNorth,b,20\nTotal for North,,30\nSouth,c,5\nSum,,35\n"},
        {"as the message advises", "r,p,n\nSubtotal,,30\nNorth,a,10\nNorth,b,20\nSubtotal,,5\nSouth,c,5\n"},
    };
    EACH_ROW (row, cases)
        expect_table(row, "r|p|n / 'North'|'a'|10 / 'North'|'b'|20 / 'South'|'c'|5");
    expect_table(&(struct file_case){"two columns", "a,b\nx,10\ny,25\n,35\n"}, "a|b / 'x'|10 / 'y'|25");
}

TEST(refusals_name_the_line_and_the_fix)
{
    static const struct file_case cases[] = {
        {"nothing", " \n;;\n", "it is empty"},
        {"no header", "x;1\ny;2\n", "/header_line: line 1 (x | 1) looks like data"},
        {"a title, or one column", "name\nLee, Ann\nRay, Bob\n", "/header_line: cannot tell whether line 2"},
        {"units", "a,b\n,kg\nx,1\n", "/header_line: line 2 (kg) has words where"},
        {"two full headers", "A,B\na,b\nx,1\n", "/header_line: line 2 (a | b) has words where"},
        {"a long row", "a,b\n1,2\nx,y,z\n3,4\n", "line 3 (x) has 3 fields where line 1 has 2; put a value"},
        {"a cut row, and decimal commas", "a;b, c\nx;1,5\ny;2,5\nz,5\n", "line 4 (z,5) has 1 field"},
        {"lines are counted inside quotes", "a,b\n\"x\ny\",1\nz\n", "line 4 (z) has 1 field"},
        {"an open quote", "a;b\n1;\"x\n2;y\n", "line 2 has a quote that is never closed"},
        {"an open quote in the header", "a;\"b\n1;2\n", "line 1 has a quote that is never closed"},
        {"an inner quote", "a;b\n1;\"ООО \"Уют\"\"\n", "line 2 has a quote inside"},
        {"rows inside a quote", "a;b;c\n1;\"x;5\n2;24\";6\n", "line 2, column \"b\": a quote seems left open"},
        {"1,234", "a,b\nx,\"1,234\"\n", "/decimal: line 2, column \"b\": 1,234 may be"},
        {"1.250 beside decimal commas", "a;b\n1.250;2,5\n", "/decimal: line 2, column \"a\""},
        {"1/2/2026", "a\n1/2/2026\n", "/date_order: line 2, column \"a\": 1/2/2026 may have"},
        {"a short year, or a code", "a\n01.11.11\n", "/date_order: line 2, column \"a\": 01.11.11 may be"},
        {"a word among prices", "a;b\nx;1,5\ny;2\nz;около 3\n",
         "line 4, column \"b\": \"около 3\" is unlike the numbers"},
        {"both decimal marks", "a;b\nx;1,5\ny;2,5\nz;3.5\n", "line 4, column \"b\": \"3.5\" is unlike"},
        {"a debt, or a code", "a\n1\n2\n(30)\n", "line 4, column \"a\": \"(30)\" is unlike"},
        {"no such day", "a\n30.01.2026\n30.02.2026\n30.03.2026\n", "\"30.02.2026\" is unlike the dates"},
        {"a rounded bar code", "a;b\n4,60123E+12;1\n", "4,60123E+12 seems to be a long code"},
        {"1.1 and 1.10", "a\n1.1\n1.2\n1.10\n", "/text_columns: line 4, column \"a\": 1.10 and an earlier value"},
        {"1.10 beside 2.5", "a\n2.5\n1.10\n", "/text_columns: line 3, column \"a\": 1.10 may be a code"},
        {"dots prove nothing of slashes", "a\n31.12.2026\n1/2/2026\n", "/date_order: line 3"},
        {"a total that is no sum", "a,b,c\nN,x,1\nN,y,5\nN Total,,9\n", "line 4 (N Total | 9) may be a total"},
        {"a group's name for a label", "a,b,c\nN,x,1\nN,y,5\nN,,6\n", "line 4 (N | 6) may be a total"},
        {"a lone sum in mid-table", "a,b\nx,1\ny,5\n,6\nz,2\n", "line 4 (6) may be a total"},
        {"sums above their rows", "a,b,c\nN,,6\nx,u,1\ny,u,5\nS,,2\nz,u,2\n", "line 2 (N | 6) may be a total"},
        {"two tables", "a,b\nx,1\ny,2\n\nc,d\nz,5\n", "line 5 (c | d) seems to start another table"},
        {"two orders", "a\n12/31/2026\n31/12/2026\n1/1/2026\n", "write them all in one way"},
        {"a mistyped column", "price\n1\n", "did you mean \"price\"?", "{\"text_columns\": [\"prise\"]}"},
        {"a header past the end", "a\n1\n", "/header_line: line 9 is empty", "{\"header_line\": 9}"},
    };
    const char *table;
    EACH_ROW (row, cases)
        expect_error(row->name, read_table(slice_of(row->text), row->settings, &table), row->want);

    struct buffer wide = {.arena = arena};
    for (int i = 0; i <= CSV_MAX_COLUMNS; i++)
        buffer_join(&wide, ",", "a");
    expect_error("wide", read_table(buffer_slice(&wide), NULL, &table), "limit of 1000 columns");
}

TEST(the_last_row_counts_as_much_as_the_first)
{
    struct buffer text = {.arena = arena};
    buffer_add_text(&text, "code,price\n");
    for (int i = 0; i < 3000; i++)
        buffer_add_text(&text, "1,2\n");
    buffer_add_text(&text, "007,0.125\n");
    const char *table = NULL;
    expect_success("late", read_table(buffer_slice(&text), NULL, &table));
    assert_true(text_ends_with(table, " / '1'|2 / '007'|0.125"));
}

/* Each file is in memory of its own length, so that the sanitizer sees a read past its end. */
TEST(any_text_gives_a_table_or_a_message)
{
    static const char *const pieces[] = {",", ",",  ";",    ";",     "\n",         "\n",     "\r", "\"", "\t",
                                         " ", "1",  "234",  "0",     ".",          "-",      "a",  "я",  ":",
                                         "=", "e+", "sep=", "Итого", "31.12.2026", "\u00A0", "/"};
    for (int round = 0; round < 1500; round++) {
        struct arena *outer = arena;
        arena = arena_new();
        struct buffer text = {.arena = arena};
        for (unsigned count = random_below(24); count; count--)
            buffer_add_text(&text, pieces[random_below(COUNT_OF(pieces))]);
        struct slice exact = {memcpy(arena_reserve(arena, text.length), buffer_text(&text), text.length), text.length};
        const char *table = NULL;
        const struct error *error = read_table(exact, round % 4 ? NULL : "{\"header_line\": 0}", &table);
        if (!*(error ? error->message : table))
            fail_msg("nothing came of [%s]", buffer_text(&text));
        arena_free(arena);
        arena = outer;
    }
}

RUN_TESTS(cmocka_unit_test(numbers), cmocka_unit_test(dates), cmocka_unit_test(one_table_saved_in_many_ways),
          cmocka_unit_test(what_only_looks_like_something_else), cmocka_unit_test(totals_are_left_out),
          cmocka_unit_test(refusals_name_the_line_and_the_fix),
          cmocka_unit_test(the_last_row_counts_as_much_as_the_first),
          cmocka_unit_test(any_text_gives_a_table_or_a_message))
