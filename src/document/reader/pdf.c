#include "document/reader/pdf.h"

#include "document/reader/formats.h"

#include <math.h>
#include <string.h>
#include <utf8proc.h>

/* PDFium's build comes without its headers. These are from fpdfview.h, fpdf_edit.h and fpdf_text.h. */
enum { FPDF_ERR_PASSWORD = 4, FPDF_ERR_SECURITY = 5, FPDF_PAGEOBJ_PATH = 2 };
struct pdf_matrix {
    float a, b, c, d, e, f;
};
// NOLINTBEGIN(readability-identifier-naming)
void FPDF_InitLibrary(void);
void *FPDF_LoadMemDocument64(const void *bytes, size_t size, const char *password);
unsigned long FPDF_GetLastError(void);
int FPDF_GetPageCount(void *document);
void *FPDF_LoadPage(void *document, int index);
void FPDF_ClosePage(void *page);
int FPDFPage_CountObjects(void *page);
void *FPDFPage_GetObject(void *page, int index);
int FPDFPageObj_GetType(void *object);
int FPDFPageObj_GetBounds(void *object, float *left, float *bottom, float *right, float *top);
void *FPDFText_LoadPage(void *page);
void FPDFText_ClosePage(void *text);
int FPDFText_CountChars(void *text);
unsigned FPDFText_GetUnicode(void *text, int index);
int FPDFText_IsGenerated(void *text, int index);
int FPDFText_IsHyphen(void *text, int index);
int FPDFText_HasUnicodeMapError(void *text, int index);
void *FPDFText_GetTextObject(void *text, int index);
double FPDFText_GetFontSize(void *text, int index);
unsigned long FPDFText_GetFontInfo(void *text, int index, void *name, unsigned long size, int *flags);
int FPDFText_GetMatrix(void *text, int index, struct pdf_matrix *matrix);
int FPDFText_GetLooseCharBox(void *text, int index, struct box *box);
int FPDFText_GetCharOrigin(void *text, int index, double *x, double *y);
// NOLINTEND(readability-identifier-naming)

enum { MAX_PAGES = 10000, MAX_RULES = 5000, THICKEST_RULE = 3 };

enum space { NO_SPACE, GUESSED_SPACE, WRITTEN_SPACE };

struct page_reader {
    struct arena *arena;
    void *text;
    struct runs *runs;
    size_t letters, unmapped_letters; /* in the whole file */
    LIST(struct box) rules;           /* the page's straight lines */

    struct run run;
    struct buffer words;
    enum space space;
    const void *object; /* that drew the last letter */
    struct pdf_matrix matrix;
    float size;
    bool is_bold;
};

void pdf_prepare(void)
{
    FPDF_InitLibrary();
}

static void end_run(struct page_reader *reader)
{
    reader->run.text = tidy_text(reader->arena, buffer_slice(&reader->words));
    if (*reader->run.text)
        LIST_PUSH(reader->arena, reader->runs->list, reader->run);
    buffer_truncate(&reader->words, 0);
}

static void read_font(struct page_reader *reader, int index)
{
    char name[128] = "";
    FPDFText_GetFontInfo(reader->text, index, name, sizeof name, &(int){0});
    FPDFText_GetMatrix(reader->text, index, &reader->matrix);
    reader->size = fabsf((float)FPDFText_GetFontSize(reader->text, index)) * hypotf(reader->matrix.c, reader->matrix.d);
    reader->is_bold =
        strcasestr(name, "bold") || strcasestr(name, "black") || strstr(name, "BX") || strstr(name, "-Medi");
}

/* Text that runs up or down the page, as on one that is turned, is turned back. */
static struct box letter_box(const struct page_reader *reader, int index)
{
    struct box box = {0};
    double x = 0, y = 0;
    FPDFText_GetLooseCharBox(reader->text, index, &box);
    FPDFText_GetCharOrigin(reader->text, index, &x, &y);
    if (fabsf(reader->matrix.b) > fabsf(reader->matrix.a)) {
        bool goes_up = reader->matrix.b > 0;
        box = (struct box){.left = goes_up ? box.bottom : -box.top, .right = goes_up ? box.top : -box.bottom};
        y = goes_up ? -x : x;
    }
    box.top = (float)y + (0.8F * reader->size);
    box.bottom = (float)y - (0.2F * reader->size);
    return box;
}

static void find_rules(struct page_reader *reader, void *page)
{
    reader->rules.count = 0;
    for (int i = 0, count = FPDFPage_CountObjects(page); i < count && reader->rules.count < MAX_RULES; i++) {
        void *object = FPDFPage_GetObject(page, i);
        struct box box;
        if (FPDFPageObj_GetType(object) == FPDF_PAGEOBJ_PATH &&
            FPDFPageObj_GetBounds(object, &box.left, &box.bottom, &box.right, &box.top) &&
            fminf(box.right - box.left, box.top - box.bottom) < THICKEST_RULE)
            LIST_PUSH(reader->arena, reader->rules, box);
    }
}

/* Whether the middle of a rule crosses this line, which is either level or upright. */
static bool is_crossed(const struct page_reader *reader, struct box line)
{
    LIST_EACH (rule, reader->rules) {
        float x = (rule->left + rule->right) / 2, y = (rule->top + rule->bottom) / 2;
        if (line.top > line.bottom
                ? rule->left < line.left && rule->right > line.left && y > line.bottom && y < line.top
                : rule->bottom < line.top && rule->top > line.top && x > line.left && x < line.right)
            return true;
    }
    return false;
}

static bool is_after_rule(const struct page_reader *reader, struct box box)
{
    float middle = (box.top + box.bottom) / 2, left = reader->run.box.right;
    return box.left - left > 0.15F * reader->size &&
           is_crossed(reader, (struct box){.left = left, .top = middle, .right = box.left, .bottom = middle});
}

static bool is_under_rule(const struct page_reader *reader, struct box box)
{
    float middle = (box.top + box.bottom) / 2, top = reader->run.box.bottom;
    return top > middle &&
           is_crossed(reader, (struct box){.left = box.right, .top = top, .right = box.right, .bottom = middle});
}

/* Justified text has wide gaps too, but with spaces in them. A cell is drawn apart from its neighbour. */
static bool continues_run(const struct page_reader *reader, struct box box, bool is_same_object)
{
    const struct run *run = &reader->run;
    float size = fmaxf(run->size, reader->size), gap = box.left - run->box.right;
    float widest = reader->space == WRITTEN_SPACE ? (is_same_object ? 3 : 1.2F) : (is_same_object ? 1.5F : 0.5F);
    return reader->words.length && fabsf(box.bottom - run->box.bottom) < 0.6F * size && gap > -2 * size &&
           gap < widest * size;
}

static void add_letter(struct page_reader *reader, int index, int32_t character)
{
    const void *object = FPDFText_GetTextObject(reader->text, index);
    if (object != reader->object)
        read_font(reader, index);
    struct box box = letter_box(reader, index);
    if (!continues_run(reader, box, object == reader->object) || is_after_rule(reader, box)) {
        end_run(reader);
        reader->run = (struct run){.box = box,
                                   .size = reader->size,
                                   .is_bold = true,
                                   .is_under_rule = is_under_rule(reader, box),
                                   .is_after_rule = is_after_rule(reader, box),
                                   .page = reader->run.page};
    } else if (reader->space != NO_SPACE) {
        buffer_add_byte(&reader->words, ' ');
    }
    struct run *run = &reader->run;
    run->ends_in_break = FPDFText_IsHyphen(reader->text, index) == 1;
    char bytes[4];
    if (!run->ends_in_break)
        buffer_add(&reader->words, (struct slice){bytes, utf8proc_encode_char(character, (uint8_t *)bytes)});
    run->box.right = fmaxf(run->box.right, box.right);
    run->size = reader->words.length < 4 ? reader->size : run->size; /* not that of a bullet */
    run->is_bold &= reader->is_bold;
    reader->object = object;
    reader->space = NO_SPACE;
    reader->letters++;
    reader->unmapped_letters += FPDFText_HasUnicodeMapError(reader->text, index) == 1;
}

/* Returns whether the page shows something and has no text. */
static bool read_page(struct page_reader *reader, void *document, int number)
{
    void *page = FPDF_LoadPage(document, number - 1);
    if (!page || !(reader->text = FPDFText_LoadPage(page)))
        output_failure("it is damaged: page %d cannot be read", number);
    size_t earlier_runs = reader->runs->list.count;
    reader->run.page = number;
    reader->object = NULL;
    find_rules(reader, page);
    for (int i = 0, count = FPDFText_CountChars(reader->text); i < count; i++) {
        int32_t character = (int32_t)FPDFText_GetUnicode(reader->text, i);
        if (FPDFText_IsGenerated(reader->text, i) == 1)
            reader->space = reader->space == NO_SPACE ? GUESSED_SPACE : reader->space;
        else if (character == ' ' || character == '\t' || character == 0xA0)
            reader->space = WRITTEN_SPACE;
        else
            add_letter(reader, i, character);
    }
    end_run(reader);
    bool is_picture = reader->runs->list.count == earlier_runs && FPDFPage_CountObjects(page) > 0;
    FPDFText_ClosePage(reader->text);
    FPDF_ClosePage(page);
    return is_picture;
}

void pdf_read(struct arena *arena, struct slice bytes)
{
    void *document = FPDF_LoadMemDocument64(bytes.data, bytes.length, NULL);
    if (!document && (FPDF_GetLastError() == FPDF_ERR_PASSWORD || FPDF_GetLastError() == FPDF_ERR_SECURITY))
        output_failure("it is locked with a password; save a copy without one");
    if (!document)
        output_failure("it is damaged or incomplete; save or upload it again");
    int page_count = FPDF_GetPageCount(document);
    if (page_count > MAX_PAGES)
        output_failure("it has more than %d pages; divide it into smaller files", MAX_PAGES);
    struct runs runs = {0};
    struct page_reader reader = {.arena = arena, .runs = &runs};
    struct buffer pictures = {.arena = arena};
    for (int number = 1; number <= page_count; number++)
        if (read_page(&reader, document, number))
            buffer_join(&pictures, ", ", text_format(arena, "%d", number));
    if (reader.unmapped_letters * 2 > reader.letters)
        output_failure("its fonts do not say which letters they show; run it through text recognition (OCR) first");
    if (pictures.length)
        output_note("these pages are pictures, and are left out: %s",
                    text_excerpt(arena, buffer_slice(&pictures), 200));
    pdf_layout_output(arena, &runs, page_count);
}
