/* Takes secrets out of what a remote side sent back, in the spellings in which servers echo them. */
#pragma once
#include "base/json.h"

/* A zeroed one knows no secrets. It also applies its parent's. */
struct redactor {
    const struct redactor *parent;
    LIST(struct slice) spellings;
};

/* Copies the secret. Ignores NULL, anything under four bytes, and a number or date of under eleven. */
void redactor_add(struct arena *arena, struct redactor *redactor, const char *secret);

/* Returns text itself when it holds no secret. Redact before shortening, or the start of a secret may stay. */
struct slice redact_text(struct arena *arena, const struct redactor *redactor, struct slice text);

/* Covers strings, keys and numbers. Returns value itself when it holds no secret. */
const json *redact_json(struct arena *arena, const struct redactor *redactor, const json *value);

/* The start of a reply as one line for a message. JSON is read first, so that its escapes hide no secret or letter. */
const char *redact_excerpt(struct arena *arena, const struct redactor *redactor, struct slice reply, size_t max_bytes);

void redact_error(struct arena *arena, const struct redactor *redactor, struct error *errors);
