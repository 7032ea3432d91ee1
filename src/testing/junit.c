#include "testing/junit.h"

#include <string.h>

static void add_escaped(struct buffer *xml, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"", *text))
            buffer_format(xml, "&#%d;", *text);
        else if ((unsigned char)*text >= ' ' || *text == '\n')
            buffer_add_byte(xml, *text);
    }
}

void junit_add(struct junit *junit, const char *name, const char *failure)
{
    junit->passed += !failure;
    junit->failed += failure != NULL;
    buffer_add_text(&junit->cases, "  <testcase classname=\"beseda\" name=\"");
    add_escaped(&junit->cases, name);
    buffer_add_text(&junit->cases, failure ? "\"><failure>" : "\"/>\n");
    add_escaped(&junit->cases, failure ? failure : "");
    buffer_add_text(&junit->cases, failure ? "</failure></testcase>\n" : "");
}

struct slice junit_finish(const struct junit *junit)
{
    return slice_of(text_format(junit->cases.arena,
                                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                "<testsuite name=\"beseda\" tests=\"%zu\" failures=\"%zu\">\n%s</testsuite>\n",
                                junit->passed + junit->failed, junit->failed, buffer_text(&junit->cases)));
}
