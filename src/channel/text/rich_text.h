/* Text with its styles kept beside it, so that it can be cut anywhere and written in any messenger's markup. */
#pragma once
#include "base/json.h"

enum style { STYLE_BOLD, STYLE_ITALIC, STYLE_STRIKE, STYLE_CODE, STYLE_CODE_BLOCK, STYLE_LINK, STYLE_COUNT };

struct mark {
    enum style style;
    size_t from, to; /* bytes */
    const char *url;
};

struct rich_text {
    struct slice text;
    LIST(struct mark) marks; /* properly nested, in the order of their opening */
};

/* A zeroed one writes plain text. Without is_html, a link's address follows its words. */
struct dialect {
    const char *opens[STYLE_COUNT], *closes[STYLE_COUNT];
    bool is_html;
};

struct slice rich_text_write(struct arena *arena, const struct rich_text *text, const struct dialect *dialect);

/* The length as messengers count it, in UTF-16 code units. */
size_t text_count_units(struct slice text);

/*
 * Gives the longest start of at most so many units that ends at a paragraph; or else at a line, a sentence, a word or a
 * character. *rest is what follows.
 */
struct rich_text rich_text_cut(struct arena *arena, const struct rich_text *text, size_t max_units,
                               struct rich_text *rest);
