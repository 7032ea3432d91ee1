/* Markdown gives the same words wherever it breaks, and its clauses are short and hold every letter of them. */
#include "fuzz.h"

#include "call/clauses.h"

#include <ctype.h>
#include <sys/param.h>

static void add_letters(struct buffer *letters, struct slice text)
{
    for (size_t i = 0; i < text.length; i++)
        if (isalnum((unsigned char)text.data[i]))
            buffer_add_byte(letters, text.data[i]);
}

static void note(void *letters, struct slice clause)
{
    assert(clause.length && text_is_utf8(clause) && text_count_characters(clause) <= CLAUSE_MAX_CHARACTERS);
    add_letters(letters, clause);
}

static struct slice read_in_pieces(struct arena *arena, struct slice input, size_t piece_bytes, bool pauses)
{
    struct buffer words = {.arena = arena}, said = {.arena = arena}, written = {.arena = arena};
    struct prose prose = {0};
    struct clauses clauses = {note, &said};
    for (size_t at = 0; at < input.length; at += piece_bytes) {
        struct slice piece = {input.data + at, MIN(piece_bytes, input.length - at)};
        prose_add(&prose, piece, &words);
        clauses_add(&clauses, piece);
        if (pauses && clauses_may_be_complete(&clauses))
            clauses_pause(&clauses);
    }
    prose_finish(&prose, &words);
    clauses_finish(&clauses);
    add_letters(&written, buffer_slice(&words));
    assert(slice_equal(buffer_slice(&said), buffer_slice(&written)));
    return buffer_slice(&words);
}

void fuzz(struct arena *arena, struct slice input)
{
    struct slice whole = read_in_pieces(arena, input, input.length, false);
    assert(slice_equal(whole, read_in_pieces(arena, input, 1, false)));
    assert(slice_equal(whole, read_in_pieces(arena, input, 7, true)));
}
