/* Queries and application/x-www-form-urlencoded bodies. */
#pragma once
#include "base/json.h"

/*
 * Adds name=value, after an & unless the buffer is empty. Null adds nothing, a list of plain values repeats the name,
 * and deeper values get brackets, as in fields[PHONE][0][VALUE].
 */
void form_add(struct arena *arena, struct buffer *form, const char *name, const json *value);

/* The address with an object's members in its query, in place of any parameters of the same names. */
char *form_set_query(struct arena *arena, const char *url, const json *parameters);
