/* OpenAPI's styles: how one value is written into a path, a query, a header, a cookie or a form. */
#pragma once
#include "base/json.h"

enum location { IN_PATH, IN_QUERY, IN_HEADER, IN_COOKIE, IN_QUERYSTRING, IN_BODY };

struct style {
    const struct style_marks *marks;
    enum location location;
    bool explodes, allows_reserved;
    bool is_json; /* the whole value is written as JSON first */
};

/* description is a parameter or an encoding: whatever has style, explode and allowReserved. It may be NULL. */
[[nodiscard]] struct error *style_compile(struct arena *arena, enum location location, const json *description,
                                          struct style *out);

struct style style_of_plain_field(void);

/* Empty for null, and for a list or an object with nothing in it. */
struct slice style_write(struct arena *arena, const struct style *style, const char *name, const json *value);

/* Whether an object's members go out under their own names, as if they were parameters. */
bool style_spreads_members(const struct style *style);

/* Percent-encodes all but the unreserved characters, those given, and what is already encoded. */
void style_encode_except(struct buffer *out, struct slice text, const char *kept);
