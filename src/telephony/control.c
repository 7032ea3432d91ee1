#include "telephony/control.h"

#include <string.h>

json *control_message(struct arena *arena, const char *type, const char *id)
{
    json *message = json_new_object(arena);
    json_set_text(arena, message, "type", type);
    json_set_text(arena, message, "id", id);
    return message;
}

json *control_message_of(struct arena *arena, const char *type, const char *id, const char *const *texts)
{
    json *message = control_message(arena, type, id);
    for (; *texts; texts += 2)
        json_set_text(arena, message, texts[0], texts[1]);
    return message;
}

void control_receive(struct buffer *pending, struct slice bytes, void (*on_message)(void *user, const json *message),
                     void *user)
{
    for (const char *end; (end = memchr(bytes.data, '\n', bytes.length));) {
        size_t length = end + 1 - bytes.data;
        buffer_add(pending, (struct slice){bytes.data, length});
        bytes = (struct slice){end + 1, bytes.length - length};
        struct arena *arena = arena_new();
        const json *message = json_parse_or_null(arena, buffer_slice(pending));
        buffer_truncate(pending, 0);
        if (message)
            on_message(user, message);
        arena_free(arena);
    }
    buffer_add(pending, bytes);
}
