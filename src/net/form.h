/* Queries, and application/x-www-form-urlencoded and multipart/form-data bodies. */
#pragma once
#include "base/json.h"

/*
 * Adds name=value, after an & unless the buffer is empty. Null adds nothing, a list of plain values repeats the name,
 * and deeper values get brackets, as in fields[PHONE][0][VALUE].
 */
void form_add(struct arena *arena, struct buffer *form, const char *name, const json *value);

/* The address with an object's members in its query, in place of any parameters of the same names. */
char *form_set_query(struct arena *arena, const char *url, const json *parameters);

struct form_part {
    const char *name, *filename, *media_type; /* the last two may be NULL */
    struct slice bytes;
};

/* Others choose the parts' bytes, so the boundary must be unguessable. */
void form_add_part(struct buffer *body, const char *boundary, const struct form_part *part);
void form_end_parts(struct buffer *body, const char *boundary);
