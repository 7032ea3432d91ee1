#include "project/keys.h"

#include "base/clock.h"
#include "base/token.h"

#include <string.h>

static const struct {
    const char *name, *prefix;
} types[] = {
    [KEY_OWNER] = {"owner", "ok_"}, [KEY_SECRET] = {"secret", "sk_"}, [KEY_PUBLISHABLE] = {"publishable", "pk_"}};

static enum key_type type_of(const json *details)
{
    const char *name = json_get_text(details, "type");
    return text_equal(name, types[KEY_OWNER].name)    ? KEY_OWNER
           : text_equal(name, types[KEY_SECRET].name) ? KEY_SECRET
                                                      : KEY_PUBLISHABLE;
}

const char *keys_generate(struct arena *arena, const json *fields, struct key_row *out)
{
    enum { HINT_CHARACTERS = 4 };
    const char *prefix = types[type_of(fields)].prefix, *key = token_new_secret(arena, prefix);
    json *details = json_new_object(arena);
    out->id = json_text(json_set_text(arena, details, "id", token_new_id(arena, "k_")));
    json_merge(arena, details, fields);
    json_set_text(arena, details, "hint", text_format(arena, "%s…%s", prefix, key + strlen(key) - HINT_CHARACTERS));
    json_set_text(arena, details, "created_at", clock_format_utc(arena, clock_now_ms()));
    /* A key is 256 random bits, so a fast hash is as safe as a slow one. */
    out->digest = token_sha256(arena, slice_of(key));
    out->details = json_print(arena, details);
    return key;
}

void keys_load(struct snapshot *snapshot, const struct key_rows *rows)
{
    struct arena *arena = snapshot->arena;
    LIST_EACH (row, rows->list) {
        struct api_key *key = ARENA_NEW(arena, struct api_key);
        key->id = text_copy(arena, row->id);
        key->details = json_parse_or_null(arena, row->details);
        key->type = type_of(key->details);
        map_put(&snapshot->keys_by_id, key->id, key);
        map_put(&snapshot->keys_by_digest, text_copy(arena, row->digest), key);
    }
}
