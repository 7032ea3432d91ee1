/* A PDF file has only letters and their places. pdf.c joins them into runs, and pdf_layout.c finds what those are. */
#pragma once
#include "document/reader/output.h"

/* In points, with y growing upwards. */
struct box {
    float left, top, right, bottom;
};

/* Words on one line, with no wide gap among them. */
struct run {
    const char *text;
    struct box box;
    float size;
    bool is_bold;
    bool ends_in_break;                /* with a hyphen that only breaks a word, and is not in text */
    bool is_under_rule, is_after_rule; /* a table's border parts it from the run before */
    int page;
};

/* In the order in which the file draws them, which is as a rule that of reading. */
struct runs {
    LIST(struct run) list;
};

struct box box_join(struct box one, struct box other);

/* Takes out the lines that stand at the same edge of many pages. Returns one of each, but no page's number. */
struct runs pdf_take_running_heads(struct arena *arena, struct runs *runs, int page_count);

void pdf_layout_output(struct arena *arena, struct runs *runs, int page_count);
