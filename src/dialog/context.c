#include "dialog/context.h"

#include "base/clock.h"

struct caller context_caller(struct arena *arena, const struct settings *settings, const struct conversation_row *row,
                             const json *state)
{
    json *trusted = json_new_object(arena);
    json_set_text(arena, trusted, "conversation_id", row->id);
    json_set_text(arena, trusted, "customer_id", row->customer_id);
    json *context = json_copy(arena, trusted);

    static const char *const claims[] = {"phone_number", "call_parameters"};
    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        json_set(arena, context, claims[i], json_get(state, claims[i]));
        if (!json_get(state, "started_by_guest"))
            json_set(arena, trusted, claims[i], json_get(state, claims[i]));
    }
    json_set(arena, context, "end_reason", json_get(state, "end_reason"));
    struct tm now = clock_local(settings->timezone, clock_now_ms());
    json_set_text(arena, context, "now", clock_format_local(arena, &now));
    return (struct caller){.context = context, .trusted = trusted, .allowed_networks = &settings->allowed_networks};
}
