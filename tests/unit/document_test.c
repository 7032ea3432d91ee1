/* The files in tests/data/documents were saved by LibreOffice, but for the faulty ones and wrapped.pdf (fpdf2). */
#include "base/file.h"
#include "document/document.h"
#include "document/spreadsheet.h"
#include "support.h"

static struct document_source sample(const char *name)
{
    return (struct document_source){.name = name, .path = text_format(arena, "tests/data/documents/%s", name)};
}

static struct document_source typed(const char *name, const char *text)
{
    return (struct document_source){.name = name, .bytes = slice_of(text)};
}

static const char *text_of(struct document_source source)
{
    struct document document;
    expect_success(source.name, document_read(arena, &source, &document));
    return document_text(arena, &document).data;
}

TEST(a_price_keeps_its_name_and_its_section)
{
    static const char *const files[] = {"prices.pdf", "prices.docx"};
    static const char *const parts[] = {
        ("# Диагностика\nЦены действуют с 1 января 2027 года. Детям до семи лет приём врача обходится вдвое дешевле, "
         "если"),
        "\nКод: A-1042; Услуга: МРТ головного мозга с контрастом и описанием врача; Цена, руб.: 7 500; Срок: 2 дня\n",
        "\nКод: A-1043; Услуга: УЗИ сердца; Цена, руб.: 2 400\n",
        "\nЛаборатория\nКод: B-200; Услуга: Анализ 0; Цена, руб.: 100; Срок: 1 день\n",
        "\nЛаборатория\nКод: B-249; Услуга: Анализ 49; Цена, руб.: 149; Срок: 1 день\n",
        "# Can I cancel a visit?\nYes, free of charge",
        "passport.\nКлиника «Здоровье», ул. Ленина, 5",
    };
    EACH_ROW (file, files) {
        const char *text = text_of(sample(*file));
        EACH_ROW (part, parts)
            if (!strstr(text, *part))
                fail_msg("%s lacks [%s]", *file, *part);
    }
}

TEST(a_cell_of_widely_spaced_lines_stays_in_its_row)
{
    const char *text = text_of(sample("wrapped.pdf"));
    static const char *const parts[] = {
        "\nNo: 2; Service: Zirconia crown on an implant, with a custom abutment and screw fixing, and with both "
        "impressions; Price: 420\nNo: 3; Service: Whitening; Price: 299\n",
        "\nService: Zirconia crown on an implant, with a custom abutment; Price: 410\nService: Veneer; Price: 270",
    };
    EACH_ROW (part, parts)
        if (!strstr(text, *part))
            fail_msg("[%s] lacks [%s]", text, *part);
}

TEST(hidden_columns_and_struck_out_words_are_left_out)
{
    static const char *const files[] = {"hidden_columns.xlsx", "hidden_columns.xls", "hidden_columns.ods"};
    EACH_ROW (file, files)
        expect_text(*file, text_of(sample(*file)), "Teeth\nService: Filling; Price: 45");
    expect_text("docx", text_of(sample("struck.docx")), "Cleaning 39");
}

TEST(kinds_of_text_are_read_as_people_write_them)
{
    static const struct {
        const char *name, *content, *want;
    } rows[] = {
        {"a.md", "---\ntitle: Help\nslug: x\n---\n## Prices\n\n| Item | Price |\n|---|---|\n| Tea | 5 |\n",
         "# Help\n## Prices\nItem: Tea; Price: 5"},
        {"a.txt", "\uFEFFOne\r\ntwo\r\n\r\nTea.............5\u00A0$", "One\ntwo\nTea … 5 $"},
        {"a.csv", "Вопрос;Ответ\nГде вы?;\"В Казани; у вокзала\"\n", "Вопрос: Где вы?; Ответ: В Казани; у вокзала"},
        {"a.csv", "Do you deliver?,Yes\nWhen?,Daily\n", "Do you deliver? — Yes\nWhen? — Daily"},
        {"a.csv", "What,Terms,\nItem,Price,Days\nTea,5,2\n", "What, Item: Tea; Terms, Price: 5; Days: 2"},
        {"page", "<!DOCTYPE html><title>Shop</title><nav>Menu</nav><script>x()</script><p>Open <b>daily</b>",
         "# Shop\nOpen daily"},
        {"a.html", "<p>Tea <s>9</s><span style='text-decoration: line-through'>7</span>5", "Tea 5"},
        {"a.md", "Tea ~~9~~ 5", "Tea 5"},
        {"a.html", "<meta charset=windows-1251><p>\xD6\xE5\xED\xFB", "Цены"},
        {"a.html",
         "<table><tr><th rowspan=2>Visit<th colspan=2>Price<tr><th>Adult<th>Child<tr><td>First<td>40<td>20</table>",
         "Visit: First; Price, Adult: 40; Price, Child: 20"},
    };
    EACH_ROW (row, rows)
        expect_text(row->content, text_of(typed(row->name, row->content)), row->want);
}

TEST(a_file_that_cannot_be_read_is_refused_with_the_cause)
{
    struct slice whole;
    expect_success("read", file_read(arena, sample("prices.docx").path, SIZE_MAX / 2, &whole));
    const struct {
        struct document_source source;
        const char *cause;
    } rows[] = {
        {sample("scan.pdf"), "it is a scan"},
        {sample("locked.pdf"), "locked with a password"},
        {sample("locked.xlsx"), "locked with a password"},
        {sample("bomb.xlsx"), "more than 300 times its size"},
        {{.name = "half.docx", .bytes = {whole.data, whole.length / 2}}, "damaged or incomplete"},
        {typed("a.pdf", "%PDF-1.7 and no more"), "damaged or incomplete"},
        {typed("a.xlsx", "words"), "not the xlsx file"},
        {typed("a.txt", "\xD6\xE5\xED\xFB"), "not UTF-8"},
        {typed("a.png", "\x89PNG"), "its format is not read"},
        {typed("a.md", ""), "it is empty"},
    };
    EACH_ROW (row, rows)
        expect_error(row->source.name, document_read(arena, &row->source, &(struct document){0}), row->cause);
}

static void note_sheet(void *lines, const char *name)
{
    buffer_join(lines, "\n", name);
}

static void note_row(void *lines, int64_t number, const json *cells)
{
    buffer_join(lines, "\n", text_format(arena, "%d %s", (int)number, printed(cells)));
}

TEST(the_three_formats_of_spreadsheets_give_the_same_rows)
{
    static const char *const files[] = {"goods.xlsx", "goods.xls", "goods.ods"};
    static const char want[] =
        "Товары\n"
        "1 [\"Прайс-лист на 2027 год\",\"\",\"\",\"\",\"\",\"\",\"\"]\n"
        "3 [\"Группа\",\"Код\",\"Название\",\"Цена\",\"Со скидкой\",\"Скидка\",\"Поступление\"]\n"
        "4 [\"Кухня\",\"00007\",\"Чайник \\\"Утро\\\"\",1990.5,1791.45,\"10%\",\"2027-01-31\"]\n"
        "5 [\"Кухня\",\"00012\",\"Кружка\",250,212.5,\"15%\",\"2027-02-01\"]\n"
        "6 [\"Дом\",\"01042\",\"Лампа\",1.234,1.234,\"0%\",\"2026-12-05\"]\n"
        "the sheet Закупка is hidden, and is left out\n"
        "Shops\n";
    EACH_ROW (file, files) {
        struct buffer lines = {.arena = arena};
        struct document_source source = sample(*file);
        struct sheet_listener listener = {
            .on_sheet = note_sheet, .on_row = note_row, .on_note = note_sheet, .user = &lines};
        expect_success(*file, spreadsheet_read(arena, &source, &listener));
        expect_text(*file, slice_copy(arena, text_shorten(buffer_slice(&lines), strlen(want))), want);
    }
}

RUN_TESTS(cmocka_unit_test(a_price_keeps_its_name_and_its_section),
          cmocka_unit_test(a_cell_of_widely_spaced_lines_stays_in_its_row),
          cmocka_unit_test(hidden_columns_and_struck_out_words_are_left_out),
          cmocka_unit_test(kinds_of_text_are_read_as_people_write_them),
          cmocka_unit_test(a_file_that_cannot_be_read_is_refused_with_the_cause),
          cmocka_unit_test(the_three_formats_of_spreadsheets_give_the_same_rows))
