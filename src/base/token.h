/* Identifiers, random keys and digests, as text. */
#pragma once
#include "base/text.h"

/* The prefix, then 32 hex digits that sort by time. Unique, but no secret. */
char *token_new_id(struct arena *arena, const char *prefix);

/* The prefix, then 256 random bits. */
char *token_new_secret(struct arena *arena, const char *prefix);

char *token_sha256(struct arena *arena, struct slice bytes);
struct slice token_hmac_sha256(struct arena *arena, struct slice key, struct slice bytes); /* 32 raw bytes */
/* In a time that does not show where they differ. NULL equals nothing. */
bool token_equal(const char *left, const char *right);
char *token_hex(struct arena *arena, struct slice bytes);

enum base64_alphabet { BASE64_STANDARD, BASE64_URL /* without padding */ };
char *base64_encode(struct arena *arena, struct slice bytes, enum base64_alphabet alphabet);
bool base64_decode(struct arena *arena, struct slice text, enum base64_alphabet alphabet, struct slice *out);
