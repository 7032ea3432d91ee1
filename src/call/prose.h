/* Turns markdown that arrives in pieces into the words that a person would read out. */
#pragma once
#include "base/buffer.h"

/* A zeroed one is at the start of a text. */
struct prose {
    struct buffer held; /* what cannot be understood until more has come */
    enum { PROSE_LINE_START, PROSE_WORDS, PROSE_DROPPED_LINE, PROSE_LINK_TARGET, PROSE_HOST, PROSE_PATH } place;
    bool is_in_code_block, is_in_word, is_after_digit, line_has_words, has_new_cell;
    char last_byte;         /* of the markdown that has been read */
    unsigned open_brackets; /* of a link's target */
};

/* Adds plain text to out, with one space between words and a line break after each line. */
void prose_add(struct prose *prose, struct slice markdown, struct buffer *out);

/* Gives the rest, and leaves it zeroed. */
void prose_finish(struct prose *prose, struct buffer *out);
