#include "telephony/control.h"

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
