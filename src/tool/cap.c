#include "tool/cap.h"

#include <stdlib.h>
#include <sys/param.h>

static const json *shorten_string(struct arena *arena, struct slice text, size_t room)
{
    /* Escapes make text longer when it is written, so the length is corrected until it fits. */
    for (size_t kept = room;;) {
        struct slice start = text_shorten(text, kept);
        const json *shortened = json_new_slice(arena, (struct slice){slice_copy(arena, start), start.length});
        size_t bytes = json_written_bytes(shortened);
        if (bytes <= room || !start.length)
            return start.length ? shortened : NULL;
        kept = MIN(start.length - 1, start.length * room / bytes);
    }
}

struct measured {
    size_t index, bytes;
};

static int compare_sizes(const void *left, const void *right)
{
    const struct measured *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes > b->bytes) - (a->bytes < b->bytes)
                                : (a->index > b->index) - (a->index < b->index);
}

static const json *shorten(struct arena *arena, const json *value, size_t room);

/* Small members come first in the sharing out, so that a "total" or "next_page" after a long list survives. */
static const json *shorten_object(struct arena *arena, const json *object, size_t room)
{
    size_t count = json_count(object);
    struct measured *members = ARENA_ARRAY(arena, struct measured, count);
    size_t *rooms = ARENA_ARRAY(arena, size_t, count);
    JSON_EACH (member, object)
        members[member.index] =
            (struct measured){member.index, member.key_length + 4 + json_written_bytes(member.value)};
    qsort(members, count, sizeof *members, compare_sizes);
    for (size_t i = 0; i < count; i++) {
        rooms[members[i].index] = MIN(members[i].bytes, room);
        room -= rooms[members[i].index];
    }
    json *shortened = json_new_object(arena);
    JSON_EACH (member, object)
        if (rooms[member.index] > member.key_length + 4)
            json_add(arena, shortened, (struct slice){member.key, member.key_length},
                     shorten(arena, member.value, rooms[member.index] - member.key_length - 4));
    return shortened;
}

/* Items stay whole, since half a record misleads, unless not even the first one fits. */
static const json *shorten_array(struct arena *arena, const json *array, size_t room)
{
    json *shortened = json_new_array(arena);
    JSON_EACH (item, array) {
        size_t bytes = json_written_bytes(item.value) + 1;
        if (bytes > room) {
            json_push(arena, shortened, item.index ? NULL : shorten(arena, item.value, room));
            break;
        }
        json_push(arena, shortened, item.value);
        room -= bytes;
    }
    return shortened;
}

/* NULL where nothing of the value fits. */
static const json *shorten(struct arena *arena, const json *value, size_t room)
{
    if (json_written_bytes(value) <= room)
        return value;
    if (json_is_string(value))
        return shorten_string(arena, json_slice(value), room);
    if (!json_count(value) || room < 2)
        return NULL;
    return json_is_object(value) ? shorten_object(arena, value, room - 2) : shorten_array(arena, value, room - 2);
}

const json *cap_result(struct arena *arena, const json *result, size_t max_bytes)
{
    size_t bytes = json_is_string(result) ? json_slice(result).length : json_written_bytes(result);
    if (bytes <= max_bytes)
        return result;
    json *marked = json_new_object(arena);
    json_set_boolean(arena, marked, "truncated", true);
    json_set_integer(arena, marked, "original_bytes", (int64_t)bytes);
    size_t mark_bytes = json_written_bytes(marked) + sizeof ",\"start\":" - 1;
    json_set(arena, marked, "start",
             shorten(arena, result, max_bytes > 2 * mark_bytes ? max_bytes - mark_bytes : max_bytes));
    return marked;
}
