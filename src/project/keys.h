/* API keys. Only a digest of each is stored, and a snapshot holds them all. */
#pragma once
#include "project/snapshot.h"
#include "store/rows/resources.h"

enum key_type { KEY_OWNER, KEY_SECRET, KEY_PUBLISHABLE };

struct api_key {
    const char *id;
    enum key_type type;
    const json *details; /* {id, type, name?, agents?, origins?, scopes?, hint, created_at}: safe to show */
};

/* Makes a key from the fields that its details take. Returns the key itself, which is stored nowhere. */
const char *keys_generate(struct arena *arena, const json *fields, struct key_row *out);

/* For a snapshot that nobody else has yet. */
void keys_load(struct snapshot *snapshot, const struct key_rows *rows);
