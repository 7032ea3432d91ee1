#include "document/reader/output.h"

#include "process/parent.h"

#include <string.h>
#include <unistd.h>
#include <utf8proc.h>

enum { BATCH_BYTES = 64 * 1024, MAX_NOTES = 20, MAX_HEADING_CHARACTERS = 300 };

static struct buffer batch;
static size_t block_count, note_count;

static void send_batch(bool is_last, const char *failure)
{
    struct arena *arena = arena_new();
    json *message = json_new_object(arena);
    json_set(arena, message, "items", json_new_raw(arena, slice_of(text_format(arena, "[%s]", buffer_text(&batch)))));
    json_set_boolean(arena, message, "is_last", is_last);
    json_set_text(arena, message, "error", failure);
    parent_send(message);
    buffer_truncate(&batch, 0);
    arena_free(arena);
}

void output_failure(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct arena *arena = arena_new();
    buffer_truncate(&batch, 0);
    send_batch(true, tidy_text(arena, slice_of(text_vformat(arena, format, arguments))));
    va_end(arguments);
    _exit(0);
}

void output_end(void)
{
    send_batch(true, NULL);
    _exit(0);
}

void output_item(const json *item)
{
    buffer_join(&batch, ",", "");
    json_write(&batch, item);
    if (batch.length > BATCH_BYTES)
        send_batch(false, NULL);
}

static void output_text(const char *key, const char *text)
{
    struct arena *arena = arena_new();
    json *item = json_new_object(arena);
    json_set_text(arena, item, key, tidy_text(arena, slice_of(text)));
    output_item(item);
    arena_free(arena);
}

void output_note(const char *format, ...)
{
    if (++note_count > MAX_NOTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    struct arena *arena = arena_new();
    output_text("note", text_vformat(arena, format, arguments));
    arena_free(arena);
    va_end(arguments);
}

void output_link(const char *address)
{
    output_text("link", address);
}

/* The dots that lead the eye from a name to its price would take up most of a passage. */
static char *shorten_leaders(char *text)
{
    enum { SHORTEST_LEADER = 8 };
    char *end = text;
    for (const char *at = text; *at;) {
        size_t length = *at == '.' || *at == '_' ? strspn(at, "._ ") : 0;
        if (length >= SHORTEST_LEADER) {
            end = mempcpy(end, " … ", strlen(" … "));
            at += length;
        } else {
            *end++ = *at++;
        }
    }
    *end = '\0';
    return text;
}

void output_block(struct document_block block)
{
    struct arena *arena = arena_new();
    const char *text = tidy_text(arena, slice_of(shorten_leaders(slice_copy(arena, slice_of(block.text)))));
    if (block.kind == BLOCK_HEADING && text_count_characters(slice_of(text)) > MAX_HEADING_CHARACTERS)
        block.kind = BLOCK_PARAGRAPH;
    if (*text) {
        json *item = json_new_object(arena);
        json_set_text(arena, item, "text", text);
        json_set_integer(arena, item, "kind", block.kind);
        json_set_integer(arena, item, "level", block.level);
        json_set_integer(arena, item, "page", block.page);
        output_item(item);
        block_count++;
    }
    arena_free(arena);
}

size_t output_block_count(void)
{
    return block_count;
}

char *tidy_text(struct arena *arena, struct slice text)
{
    char *tidy = arena_reserve(arena, text.length + 1), gap = '\0';
    size_t length = 0;
    bool has_marks = false;
    for (size_t offset = 0; offset < text.length;) {
        int32_t character = text_take_character(text, &offset);
        utf8proc_category_t category = character < 0 ? UTF8PROC_CATEGORY_CF : utf8proc_category(character);
        if (character == '\n' || character == '\r') {
            gap = '\n';
        } else if (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CC) {
            gap = gap == '\n' ? '\n' : ' ';
        } else if (category < UTF8PROC_CATEGORY_CF) { /* past it are the private signs, such as Word's bullets */
            if (gap && length)
                tidy[length++] = gap;
            gap = '\0';
            has_marks |= category == UTF8PROC_CATEGORY_MN;
            length += utf8proc_encode_char(character, (uint8_t *)tidy + length);
        }
    }
    tidy[length] = '\0';
    return has_marks ? (char *)text_compose(arena, (struct slice){tidy, length}).data : tidy;
}
